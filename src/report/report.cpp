#include "report/report.hpp"

#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "metrics/pitfalls.hpp"
#include "report/analysis.hpp"
#include "report/figure_files.hpp"
#include "report/findings.hpp"
#include "report/latex.hpp"
#include "report/method.hpp"
#include "report/report_page.hpp"
#include "report/result_tables.hpp"
#include "report/results_file.hpp"

namespace heed {
namespace {

void write_figures(const ComparisonFigures& figures, const Excerpts& excerpts, const Path& folder) {
  std::vector<NamedFigure> all;
  for (const auto* group : {&figures.ranking, &figures.learning, &figures.length, &figures.words, &figures.cost})
    all.insert(all.end(), group->begin(), group->end());
  for (const Excerpts::Attended& sentence : excerpts.attended)
    all.insert(all.end(), sentence.figures.begin(), sentence.figures.end());
  save_figures(
      all, folder,
      R"(ranking|differences|attention-\d+-system-\d+|[\w-]+-by-(step|time|length|frequency|training-time|decoding-speed))");
}

std::string in_one_form(const std::vector<TextTable>& tables, std::string (TextTable::*form)() const) {
  std::string text;
  for (const TextTable& table : tables) {
    if (!table.columns.empty()) text += (text.empty() ? "" : "\n") + (table.*form)();
  }
  return text;
}

/// A warning that holds for several systems is given once.
void warn_of_pitfalls(const Comparison& comparison) {
  std::map<std::string, std::string> systems_with;
  for (const ComparedSystem& system : comparison.systems) {
    if (system.runs.empty()) continue;
    for (const std::string& pitfall :
         scoring_pitfalls(system.runs[0].translations, comparison.references, comparison.tokenizer)) {
      std::string& names = systems_with[pitfall];
      names += (names.empty() ? "" : ", ") + system.name;
    }
  }
  for (const auto& [pitfall, names] : systems_with) log::warn("{}: {}", names, pitfall);
}

std::string write_files(const Results& results, const Excerpts& excerpts, const HeldFolder& out) {
  const ComparisonFigures figures = figures_for(results);
  const std::vector<TextTable> tables{settings_table(results), quality_table(results), verdict_table(results),
                                      pair_table(results), cost_table(results)};
  const Path& folder = out.path();
  write_figures(figures, excerpts, folder / "figures");
  write_file(folder / "results.json", results_json(results));
  write_file(folder / "results.csv", results_csv(results));
  write_file(folder / "results.md", in_one_form(tables, &TextTable::markdown));
  write_file(folder / "results.tex", latex_tables(results));
  write_file(folder / "method.tex", "{\\sloppy " + latex_text(method_of(results)) + "\\par}\n");
  write_file(folder / "report.html", report_page(results, figures, excerpts));
  log::info("the report is {}", (out.name() / "report.html").string());

  std::string text = in_one_form(tables, &TextTable::plain) + '\n';
  for (const std::string& finding : findings_of(results)) text += "- " + finding + '\n';
  return text;
}

}  // namespace

void refuse_others_method(const Path& out) {
  std::error_code absent;
  if (std::filesystem::exists(out / "method.tex", absent) && !std::filesystem::exists(out / "results.json", absent))
    refuse("{} is not from a report, and would be overwritten; choose another --out", (out / "method.tex").string());
}

std::string write_report(const Comparison& comparison, const HeldFolder& out) {
  warn_of_pitfalls(comparison);
  return write_files(analyse(comparison), excerpts_of(comparison), out);
}

std::string redraw_report(const Path& results, const Path& out) {
  std::error_code absent;
  if (std::filesystem::equivalent(results, out / "results.json", absent)) {
    refuse("{} already holds that report, which has sentences that a new drawing would lack; choose another --out",
           out.string());
  }
  refuse_others_method(out);
  const Results read = read_results(results);
  return write_files(read, {}, HeldFolder(out));
}

}  // namespace heed
