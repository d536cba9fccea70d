#include "report/report_page.hpp"

#include <fmt/format.h>

#include "report/findings.hpp"
#include "report/method.hpp"
#include "report/result_tables.hpp"

namespace heed {

std::string report_page(const Results& results, const ComparisonFigures& figures, const Excerpts& excerpts) {
  std::string contested;
  for (const TextTable& table : excerpts.contested) contested += table.html("sentence");
  std::string attended;
  for (const Excerpts::Attended& sentence : excerpts.attended)
    attended += fmt::format("<p dir=\"auto\">{}</p>\n{}", escaped(sentence.source), figure_row(sentence.figures));

  std::string body =
      fmt::format("<p class=\"note\">{} sentences of {}</p>\n", results.sentences, escaped(results.test_name));
  body += html_section("What differs", "", settings_table(results).html("settings"));
  body += html_section("Findings", "", html_list(findings_of(results)));
  body += html_section(
      "Ranking",
      "Two systems' intervals may overlap although they differ, because both are scored on the same "
      "sentences: judge by the difference. Ticks mark single seeds, and ± is the standard deviation between them.",
      figure_row(figures.ranking) + verdict_table(results).html() + quality_table(results).html());
  body += html_section("All pairs",
                       "A star marks a real difference. The correction here is for all pairs, and so is stricter than "
                       "that of the tests against the baseline.",
                       pair_table(results).html());
  body += html_section("Learning curves", "A line for each run.", figure_row(figures.learning));
  body += html_section("Sentence length",
                       "Each group is a small test set, so its scores are noisier than the whole's. The table has the "
                       "difference from the baseline, and a star marks one that is real after correcting for its row.",
                       figure_row(figures.length) + length_table(results).html());
  body += html_section("Rare and common words", "How well the output's words match those of the first reference.",
                       figure_row(figures.words));
  body += html_section("Quality against cost", "", figure_row(figures.cost) + cost_table(results).html());
  body += html_section("Where the systems differ most",
                       "By the range of chrF on a sentence, in each system's first run.", contested);
  body += html_section(
      "Attention",
      "Each system's first run, as it is made to write the reference. Each row attends to the source pieces "
      "above; darker is more. The mean of the heads, in the last layer but one if there are several.",
      attended);
  body += html_section("Method", "", "<p>" + escaped(method_of(results)) + "</p>\n");
  return html_page(fmt::format("Comparison of {} systems", results.systems.size()), body + std::string(saving_script));
}

}  // namespace heed
