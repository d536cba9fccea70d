#include "report/excerpts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "metrics/chrf.hpp"
#include "report/heat_map.hpp"
#include "translate/alignment.hpp"

namespace heed {
namespace {

constexpr int longest_excerpt = 600;

std::vector<TextTable> contested_sentences(const Comparison& comparison) {
  const Chrf chrf;
  std::vector<const ComparedSystem*> systems;
  std::vector<std::vector<double>> scores(comparison.references[0].size());
  for (const ComparedSystem& system : comparison.systems) {
    if (system.runs.empty()) continue;
    systems.push_back(&system);
    const std::vector<Statistics> counts = chrf.statistics(system.runs[0].translations, comparison.references);
    for (size_t sentence = 0; sentence < counts.size(); ++sentence)
      scores[sentence].push_back(chrf.score(counts[sentence]));
  }
  std::vector<std::pair<double, size_t>> ranges;
  for (size_t sentence = 0; sentence < scores.size(); ++sentence) {
    const auto [least, most] = std::ranges::minmax(scores[sentence]);
    if (most > least) ranges.emplace_back(least - most, sentence);
  }
  std::ranges::sort(ranges);
  ranges.resize(std::min<size_t>(ranges.size(), 6));

  std::vector<TextTable> tables;
  for (const auto& [range, sentence] : ranges) {
    TextTable& table =
        tables.emplace_back(TextTable{{{fmt::format("Sentence {}", sentence + 1)}, {""}, {"chrF", true}}});
    if (!comparison.sources.empty())
      table.add_row({"Source", abridged(comparison.sources[sentence], longest_excerpt), ""});
    for (const auto& reference : comparison.references)
      table.add_row({"Reference", abridged(reference[sentence], longest_excerpt), ""});
    for (size_t index = 0; index < systems.size(); ++index) {
      table.add_row({systems[index]->name, abridged(systems[index]->runs[0].translations[sentence], longest_excerpt),
                     fmt::format("{:.0f}", scores[sentence][index])});
    }
  }
  return tables;
}

std::vector<NamedFigure> attention_figures(const Comparison& comparison, size_t shown) {
  std::vector<NamedFigure> figures;
  for (size_t index = 0; index < comparison.systems.size(); ++index) {
    const ComparedSystem& system = comparison.systems[index];
    const AttentionMap* map = system.attention.empty() ? nullptr : aligning_layer(system.attention[shown].maps);
    if (map == nullptr) continue;
    std::vector<HeatMap> row{weights_of(system.attention[shown], *map, {})};
    row[0].title = abridged(system.name, 40);
    if (!map->mixture.empty()) row.push_back(mixture_of(system.attention[shown], *map, {}));
    figures.push_back({fmt::format("attention-{}-system-{}", shown + 1, index + 1), heat_map_figure({&row, 1})});
  }
  return figures;
}

}  // namespace

Excerpts excerpts_of(const Comparison& comparison) {
  Excerpts excerpts{contested_sentences(comparison)};
  for (size_t shown = 0; shown < comparison.attended.size(); ++shown) {
    std::vector<NamedFigure> figures = attention_figures(comparison, shown);
    if (figures.empty()) continue;
    excerpts.attended.push_back(
        {abridged(comparison.sources[comparison.attended[shown]], longest_excerpt), std::move(figures)});
  }
  return excerpts;
}

}  // namespace heed
