#include "report/report.hpp"

#include <map>

#include "base/log.hpp"
#include "metrics/pitfalls.hpp"
#include "report/findings.hpp"
#include "report/report_page.hpp"
#include "report/results.hpp"

namespace heed {
namespace {

void write_figures(const ComparisonFigures& figures, const Path& folder) {
  std::vector<std::vector<NamedFigure>> groups = figures.attention;
  groups.insert(groups.end(), {figures.ranking, figures.learning, figures.length, figures.cost});
  make_folders(folder);
  for (const std::vector<NamedFigure>& group : groups) {
    for (const NamedFigure& figure : group) write_file(folder / (figure.name + ".svg"), figure.svg);
  }
}

std::string in_one_form(const std::vector<TextTable>& tables, std::string (TextTable::*form)() const) {
  std::string text;
  for (const TextTable& table : tables) text += (text.empty() ? "" : "\n") + (table.*form)();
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

}  // namespace

std::string write_report(const Comparison& comparison, const HeldFolder& out) {
  warn_of_pitfalls(comparison);
  const Analysis analysis = analyse(comparison);
  const ComparisonFigures figures = figures_for(comparison, analysis);
  std::vector<TextTable> tables{quality_table(comparison, analysis)};
  if (std::optional<TextTable> costs = cost_table(comparison, analysis)) tables.push_back(std::move(*costs));

  const Path& folder = out.path();
  write_figures(figures, folder / "figures");
  write_file(folder / "results.json", results_json(comparison, analysis));
  write_file(folder / "results.csv", results_csv(comparison, analysis));
  write_file(folder / "results.md", in_one_form(tables, &TextTable::markdown));
  write_file(folder / "results.tex", "% Needs \\usepackage{booktabs}.\n" + in_one_form(tables, &TextTable::latex));
  write_file(folder / "report.html", report_page(comparison, analysis, figures));

  log::info("the report is {}", (out.name() / "report.html").string());

  std::string text = in_one_form(tables, &TextTable::plain) + '\n';
  for (const std::string& finding : findings_of(comparison, analysis)) text += "- " + finding + '\n';
  return text;
}

}  // namespace heed
