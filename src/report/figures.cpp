#include "report/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "report/charts.hpp"
#include "report/curves_page.hpp"
#include "report/result_tables.hpp"

namespace heed {
namespace {

using Lines = std::vector<std::vector<Point>>;

void keep_drawn(std::vector<NamedFigure>& figures, std::string name, std::string svg) {
  if (!svg.empty()) figures.push_back({std::move(name), std::move(svg)});
}

std::vector<std::string> categories_of(std::span<const Group> groups) {
  std::vector<std::string> names;
  for (const Group& group : groups) names.push_back(fmt::format("{} ({})", range_of(group), group.members));
  return names;
}

Lines across_categories(std::span<const double> values) {
  Lines lines(1);
  for (const double value : values) lines[0].push_back({static_cast<double>(lines[0].size()), value});
  return lines;
}

class FigureMaker {
 public:
  explicit FigureMaker(const Results& results)
      : results_(results),
        main_(results.main_metric()),
        minutes_(results.time_by_thread ? "Minutes of training, times threads" : "Minutes of training") {}

  std::vector<NamedFigure> ranking() const {
    std::vector<RankedValue> scores;
    std::vector<RankedValue> gains;
    each_system([&](size_t look, const SystemResult& system) {
      const MetricResult& result = system.metrics[results_.main];
      scores.push_back({system.name, look, result.estimate.mean, result.estimate.low, result.estimate.high});
      for (const RunResult& run : system.runs) {
        if (system.runs.size() > 1) scores.back().singles.push_back(run.scores[results_.main]);
      }
      if (const auto& gain = result.contrast) gains.push_back({system.name, look, gain->value, gain->low, gain->high});
    });
    if (scores.empty()) return {};
    const double first = scores[0].value;
    const auto rank = [&](const RankedValue& row) { return main_.lower_is_better ? row.value : -row.value; };
    for (auto* rows : {&scores, &gains}) std::ranges::stable_sort(*rows, {}, rank);
    const std::string label = main_.name + (main_.lower_is_better ? " (lower is better)" : "");
    std::vector<NamedFigure> figures;
    keep_drawn(figures, "ranking",
               interval_chart(main_.name + ", with 95% intervals", label, scores, first, main_.decimals));
    keep_drawn(figures, "differences",
               interval_chart("Difference from " + abridged(results_.systems[0].name, 40),
                              label + ", with 95% intervals", gains, 0, main_.decimals));
    return figures;
  }

  std::vector<NamedFigure> learning() const {
    std::vector<NamedFigure> figures;
    for (const bool is_loss : {false, true}) {
      for (const bool by_time : {false, true}) {
        const auto curves = [&](const SystemResult& system) {
          Lines lines;
          for (const RunResult& run : system.runs) {
            lines.push_back(curve_of(run.validations, by_time ? &LoggedPoint::seconds : &LoggedPoint::step,
                                     is_loss ? &LoggedPoint::loss : &LoggedPoint::bleu));
            for (Point& point : lines.back()) point.x /= by_time ? 60 : 1;
          }
          return lines;
        };
        const char* what = is_loss ? "loss" : "BLEU";
        const char* over = by_time ? "time" : "step";
        keep_drawn(figures, fmt::format("{}-by-{}", is_loss ? "loss" : "bleu", over),
                   chart({fmt::format("Validation {} by {}", what, over), by_time ? minutes_ : "Step",
                          is_loss ? "Nats for a piece" : "BLEU"},
                         curves));
      }
    }
    return figures;
  }

  // The loss is drawn too, because a model that stops early does not lose by it.
  std::vector<NamedFigure> length() const {
    std::vector<NamedFigure> figures;
    for (size_t index = 0; index < results_.metrics.size(); ++index) {
      const JudgingMetric& metric = results_.metrics[index];
      if (index != results_.main && metric.key != "loss") continue;
      keep_drawn(figures, metric.key + "-by-length",
                 chart({fmt::format("{} by {} length", metric.name, results_.length_side),
                        fmt::format("Words in the {} (sentences)", results_.length_side),
                        metric.name,
                        {},
                        categories_of(results_.length_groups)},
                       [&](const SystemResult& system) { return across_categories(system.metrics[index].by_length); }));
    }
    return figures;
  }

  std::vector<NamedFigure> words() const {
    std::vector<std::string> ranges(results_.word_groups.size());
    std::ranges::transform(results_.word_groups, ranges.begin(), range_of);
    std::vector<NamedFigure> figures;
    keep_drawn(figures, "words-by-frequency",
               chart({"Word accuracy by frequency",
                      "Times that the word is in the " + results_.frequency_text,
                      "F-measure",
                      {},
                      ranges},
                     [](const SystemResult& system) { return across_categories(system.word_accuracy); }));
    return figures;
  }

  std::vector<NamedFigure> cost() const {
    const auto against = [this](std::optional<double> SystemResult::*field) {
      return [this, field](const SystemResult& system) {
        return system.*field ? Lines{{Point{*(system.*field), system.metrics[results_.main].estimate.mean}}} : Lines();
      };
    };
    std::vector<NamedFigure> figures;
    keep_drawn(
        figures, main_.key + "-by-training-time",
        chart({main_.name + " against training time", minutes_, main_.name}, against(&SystemResult::training_minutes)));
    keep_drawn(figures, main_.key + "-by-decoding-speed",
               chart({main_.name + " against decoding speed", "Output tokens a second", main_.name},
                     against(&SystemResult::decoding_speed)));
    return figures;
  }

 private:
  void each_system(const std::function<void(size_t, const SystemResult&)>& visit) const {
    for (size_t index = 0; index < results_.systems.size(); ++index) {
      if (!results_.systems[index].runs.empty()) visit(index, results_.systems[index]);
    }
  }

  std::string chart(Chart frame, const std::function<Lines(const SystemResult&)>& lines) const {
    each_system([&](size_t look, const SystemResult& system) {
      frame.series.push_back({system.name, look, lines(system)});
    });
    return line_chart(frame);
  }

  const Results& results_;
  const JudgingMetric& main_;
  std::string minutes_;
};

}  // namespace

ComparisonFigures figures_for(const Results& results) {
  const FigureMaker maker(results);
  return {maker.ranking(), maker.learning(), maker.length(), maker.words(), maker.cost()};
}

}  // namespace heed
