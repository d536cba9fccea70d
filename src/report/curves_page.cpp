#include "report/curves_page.hpp"

#include <fmt/format.h>

#include "base/progress_bar.hpp"
#include "report/markup.hpp"

namespace heed {

std::vector<Point> curve_of(std::span<const LoggedPoint> points, double LoggedPoint::*x, double LoggedPoint::*y) {
  const size_t stride = points.size() / 400 + 1;
  std::vector<Point> curve;
  for (size_t index = 0; index < points.size(); ++index) {
    if (index % stride == 0 || index + 1 == points.size()) curve.push_back({points[index].*x, points[index].*y});
  }
  return curve;
}

std::string curves_page(const LearningCurves& curves, bool training) {
  const auto by_step = [](std::span<const LoggedPoint> points, double LoggedPoint::*field) {
    return std::vector<std::vector<Point>>{curve_of(points, &LoggedPoint::step, field)};
  };
  const Chart loss{"Loss",
                   "Step",
                   "Nats for a piece",
                   {{"training, with label smoothing", 0, by_step(curves.train, &LoggedPoint::loss)},
                    {"validation", 1, by_step(curves.valid, &LoggedPoint::loss)}}};
  const Chart scores{
      "Validation scores",
      "Step",
      "Score",
      {{"BLEU", 2, by_step(curves.valid, &LoggedPoint::bleu)}, {"chrF", 3, by_step(curves.valid, &LoggedPoint::chrf)}}};

  std::string body = "<p>";
  if (!curves.train.empty()) {
    body += fmt::format("Step {:.0f}, after {} of training. ", curves.train.back().step,
                        format_duration(curves.train.back().seconds));
  }
  if (!curves.valid.empty()) {
    const LoggedPoint& last = curves.valid.back();
    body += fmt::format("The validation at step {:.0f} gave BLEU {:.2f}, chrF {:.2f} and a loss of {:.3f}. ", last.step,
                        last.bleu, last.chrf, last.loss);
  }
  body += fmt::format("</p>\n<div class=\"row\">\n<figure>{}</figure>\n<figure>{}</figure>\n</div>\n", line_chart(loss),
                      line_chart(scores));
  if (training) {
    body +=
        "<p class=\"note\">The run has not finished, and this page reloads itself.</p>\n"
        "<script>setTimeout(() => location.reload(), 30000);</script>\n";
  }
  return html_page("Learning curves", body);
}

}  // namespace heed
