#include "report/report.hpp"

#include "base/log.hpp"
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

}  // namespace

std::string write_report(const Comparison& comparison, const HeldFolder& out) {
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
