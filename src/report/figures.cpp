#include "report/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "report/charts.hpp"
#include "report/curves_page.hpp"
#include "report/heat_map.hpp"
#include "report/markup.hpp"
#include "translate/alignment.hpp"

namespace heed {
namespace {

using Lines = std::vector<std::vector<Point>>;

void keep_drawn(std::vector<NamedFigure>& figures, std::string name, std::string svg) {
  if (!svg.empty()) figures.push_back({std::move(name), std::move(svg)});
}

class FigureMaker {
 public:
  FigureMaker(const Comparison& comparison, const Analysis& analysis)
      : comparison_(comparison),
        analysis_(analysis),
        minutes_(comparison.time_by_thread ? "Minutes of training, times threads" : "Minutes of training") {}

  std::vector<NamedFigure> ranking() const {
    std::vector<RankedValue> scores;
    std::vector<RankedValue> gains;
    each_system([&](size_t look, const ComparedSystem& system, const SystemResult& result) {
      const MetricResult& bleu = result.bleu;
      scores.push_back({system.name, look, bleu.estimate.mean, bleu.estimate.low, bleu.estimate.high,
                        bleu.scores.size() > 1 ? bleu.scores : std::vector<double>()});
      if (const auto& gain = bleu.difference) gains.push_back({system.name, look, gain->value, gain->low, gain->high});
    });
    if (scores.empty()) return {};
    const double first = scores[0].value;
    for (auto* rows : {&scores, &gains}) std::ranges::stable_sort(*rows, std::greater(), &RankedValue::value);
    std::vector<NamedFigure> figures;
    keep_drawn(figures, "ranking", interval_chart("BLEU, with 95% intervals", "BLEU", scores, first));
    keep_drawn(figures, "differences",
               interval_chart("Difference from " + abridged(comparison_.systems[0].name, 40),
                              "BLEU, with 95% intervals", gains, 0));
    return figures;
  }

  std::vector<NamedFigure> learning() const {
    std::vector<NamedFigure> figures;
    for (const bool is_loss : {false, true}) {
      for (const bool by_time : {false, true}) {
        const auto curves = [&](const ComparedSystem& system, const SystemResult&) {
          Lines lines;
          for (const SystemRun& run : system.runs) {
            lines.push_back(curve_of(run.curves.valid, by_time ? &LoggedPoint::seconds : &LoggedPoint::step,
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

  std::vector<NamedFigure> length() const {
    const char* side = comparison_.sources.empty() ? "reference" : "source";
    Chart frame{fmt::format("BLEU by {} length", side), fmt::format("Words in the {} (sentences)", side), "BLEU"};
    for (const LengthGroup& group : analysis_.length_groups) {
      const std::string upper = group.longest > group.shortest ? fmt::format("-{}", group.longest) : "";
      frame.categories.push_back(fmt::format("{}{} ({})", group.shortest, upper, group.sentences.size()));
    }
    std::vector<NamedFigure> figures;
    keep_drawn(figures, "bleu-by-length", chart(frame, [](const ComparedSystem&, const SystemResult& result) {
                 Lines lines(1);
                 for (const double bleu : result.bleu_by_length)
                   lines[0].push_back({static_cast<double>(lines[0].size()), bleu});
                 return lines;
               }));
    return figures;
  }

  std::vector<NamedFigure> cost() const {
    const auto against = [](std::optional<double> SystemResult::*field) {
      return [field](const ComparedSystem&, const SystemResult& result) {
        return result.*field ? Lines{{Point{*(result.*field), result.bleu.estimate.mean}}} : Lines();
      };
    };
    std::vector<NamedFigure> figures;
    keep_drawn(figures, "bleu-by-training-time",
               chart({"BLEU against training time", minutes_, "BLEU"}, against(&SystemResult::training_minutes)));
    keep_drawn(figures, "bleu-by-decoding-speed",
               chart({"BLEU against decoding speed", "Output tokens a second", "BLEU"},
                     against(&SystemResult::decoding_speed)));
    return figures;
  }

  std::vector<NamedFigure> attention(size_t shown) const {
    std::vector<NamedFigure> figures;
    each_system([&](size_t look, const ComparedSystem& system, const SystemResult&) {
      const AttentionMap* map = system.attention.empty() ? nullptr : aligning_layer(system.attention[shown].maps);
      if (map == nullptr) return;
      std::vector<HeatMap> row{weights_of(system.attention[shown], *map, {})};
      row[0].title = abridged(system.name, 40);
      if (!map->mixture.empty()) row.push_back(mixture_of(system.attention[shown], *map, {}));
      figures.push_back({fmt::format("attention-{}-system-{}", shown + 1, look + 1), heat_map_figure({&row, 1})});
    });
    return figures;
  }

 private:
  void each_system(const std::function<void(size_t, const ComparedSystem&, const SystemResult&)>& visit) const {
    for (size_t index = 0; index < comparison_.systems.size(); ++index) {
      if (analysis_.results[index]) visit(index, comparison_.systems[index], *analysis_.results[index]);
    }
  }

  std::string chart(Chart frame, const std::function<Lines(const ComparedSystem&, const SystemResult&)>& lines) const {
    each_system([&](size_t look, const ComparedSystem& system, const SystemResult& result) {
      frame.series.push_back({system.name, look, lines(system, result)});
    });
    return line_chart(frame);
  }

  const Comparison& comparison_;
  const Analysis& analysis_;
  std::string minutes_;
};

}  // namespace

ComparisonFigures figures_for(const Comparison& comparison, const Analysis& analysis) {
  const FigureMaker maker(comparison, analysis);
  ComparisonFigures figures{maker.ranking(), maker.learning(), maker.length(), maker.cost(), {}};
  for (size_t shown = 0; shown < comparison.attended.size(); ++shown)
    figures.attention.push_back(maker.attention(shown));
  return figures;
}

}  // namespace heed
