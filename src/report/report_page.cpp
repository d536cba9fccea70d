#include "report/report_page.hpp"

#include <fmt/core.h>

#include "report/findings.hpp"
#include "report/markup.hpp"
#include "report/results.hpp"

namespace heed {
namespace {

constexpr std::string_view saving_script = R"(<script>
for (const link of document.querySelectorAll("a[download]")) {
  const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
}
</script>
)";

std::string figure_row(const std::vector<NamedFigure>& figures) {
  std::string html;
  for (const NamedFigure& figure : figures) {
    html += fmt::format("<figure>{}<figcaption><a download=\"{}.svg\">Save as SVG</a></figcaption></figure>\n",
                        figure.svg, figure.name);
  }
  return html.empty() ? "" : "<div class=\"row\">\n" + html + "</div>\n";
}

/// `content` is HTML. A section with no content is left out.
std::string section(std::string_view title, std::string_view note, const std::string& content) {
  if (content.empty()) return {};
  return fmt::format("<h2>{}</h2>\n{}{}", title, note.empty() ? "" : fmt::format("<p class=\"note\">{}</p>\n", note),
                     content);
}

std::string table_element(const TextTable& table, std::string_view style) {
  return fmt::format("<div class=\"scrolls\"><table class=\"{}\">\n{}</table></div>\n", style, table.html());
}

std::string contested_sentences(const Comparison& comparison, const Analysis& analysis) {
  constexpr int longest = 600;
  std::string html;
  for (const size_t sentence : analysis.contested) {
    TextTable table{{{fmt::format("Sentence {}", sentence + 1)}, {""}, {"chrF", true}}};
    const auto add_row = [&](const std::string& name, const std::string& text, std::string score) {
      table.columns[0].cells.push_back(name);
      table.columns[1].cells.push_back(abridged(text, longest));
      table.columns[2].cells.push_back(std::move(score));
    };
    if (!comparison.sources.empty()) add_row("Source", comparison.sources[sentence], "");
    for (const auto& reference : comparison.references) add_row("Reference", reference[sentence], "");
    for (size_t index = 0; index < comparison.systems.size(); ++index) {
      if (!analysis.results[index]) continue;
      add_row(comparison.systems[index].name, comparison.systems[index].runs[0].translations[sentence],
              fmt::format("{:.0f}", analysis.results[index]->sentence_scores[sentence]));
    }
    html += table_element(table, "sentence");
  }
  return html;
}

std::string attended_sentences(const Comparison& comparison, const ComparisonFigures& figures) {
  std::string html;
  for (size_t shown = 0; shown < figures.attention.size(); ++shown) {
    if (figures.attention[shown].empty()) continue;
    html += fmt::format("<p dir=\"auto\">{}</p>\n{}",
                        escaped(abridged(comparison.sources[comparison.attended[shown]], 600)),
                        figure_row(figures.attention[shown]));
  }
  return html;
}

}  // namespace

std::string report_page(const Comparison& comparison, const Analysis& analysis, const ComparisonFigures& figures) {
  std::string findings;
  for (const std::string& finding : findings_of(comparison, analysis))
    findings += "<li>" + escaped(finding) + "</li>\n";
  const std::optional<TextTable> costs = cost_table(comparison, analysis);

  std::string body = fmt::format("<p class=\"note\">{} sentences of {}</p>\n", comparison.references[0].size(),
                                 escaped(comparison.test_name));
  body += section("Findings", "", findings.empty() ? "" : "<ul>\n" + findings + "</ul>\n");
  body += section(
      "Ranking",
      "Two systems' intervals may overlap although they differ, because both are scored on the same "
      "sentences: judge by the difference. Ticks mark single seeds, and ± is the standard deviation between them.",
      figure_row(figures.ranking) + table_element(quality_table(comparison, analysis), "results"));
  body += section("Learning curves", "A line for each run.", figure_row(figures.learning));
  body += section("Sentence length", "Each group is a small test set, so its scores are noisier than the whole's.",
                  figure_row(figures.length));
  body +=
      section("Quality against cost", "", figure_row(figures.cost) + (costs ? table_element(*costs, "results") : ""));
  body += section("Where the systems differ most", "By the range of chrF on a sentence, in each system's first run.",
                  contested_sentences(comparison, analysis));
  body +=
      section("Attention",
              "Each system's first run, as it is made to write the reference. Each row attends to the source pieces "
              "above; darker is more. The mean of the heads, in the last layer but one if there are several.",
              attended_sentences(comparison, figures));
  body += section("Signatures", "",
                  fmt::format("<p class=\"note\">BLEU {}<br>chrF {}<br>TER {}</p>\n", escaped(analysis.bleu_signature),
                              escaped(analysis.chrf_signature), escaped(analysis.ter_signature)));
  return html_page(fmt::format("Comparison of {} systems", comparison.systems.size()),
                   body + std::string(saving_script));
}

}  // namespace heed
