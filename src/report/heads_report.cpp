#include "report/heads_report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/log.hpp"
#include "io/json.hpp"
#include "report/charts.hpp"
#include "report/figure_files.hpp"
#include "report/table.hpp"

namespace heed {
namespace {

/// Voita et al. (2019) call a head positional from this share on.
constexpr double positional_share = 0.9;

std::string name_of(const Head& head) {
  return fmt::format("{} layer {}, head {}", kind_name(head.kind), head.layer + 1, head.head + 1);
}

double best_aer(const HeadFacts& head) {
  return std::min(head.aer_writing.value_or(NAN), head.aer_reading.value_or(NAN));
}

std::string percent(std::optional<double> value) { return value ? fmt::format("{:.1f}", *value) : ""; }

TextTable head_table(const HeadStudy& study) {
  std::vector<HeadFacts> ranked = study.heads;
  std::ranges::stable_sort(ranked, std::greater(), &HeadFacts::loss_increase);
  TextTable table{
      {{"Head"}, {"Loss increase", true}, {"Entropy, bits", true}, {"Positional, %", true}, {"At offset", true}}};
  if (study.aer) table.columns.insert(table.columns.end(), {{"AER writing", true}, {"AER reading", true}});
  for (const HeadFacts& head : ranked) {
    table.add_row({name_of(head), fmt::format("{:+.4f}", head.loss_increase), fmt::format("{:.2f}", head.entropy),
                   percent(100 * head.positional), fmt::format("{:+}", head.offset), percent(head.aer_writing),
                   percent(head.aer_reading)});
  }
  return table;
}

TextTable pruning_table(const HeadStudy& study) {
  TextTable table{{{"Heads removed", true}, {"BLEU", true}, {"Loss", true}}};
  for (const PrunedScore& stage : study.pruning)
    table.add_row(
        {std::to_string(stage.removed), fmt::format("{:.2f}", stage.bleu), fmt::format("{:.3f}", stage.loss)});
  return table;
}

/// The curve is noisy, so this goes by the most heads that could go, and not by its first dip.
std::string finding_on_pruning(const HeadStudy& study) {
  const double whole = study.pruning[0].bleu;
  const auto unharmed = std::find_if(study.pruning.rbegin(), study.pruning.rend(),
                                     [&](const PrunedScore& stage) { return stage.bleu >= whole - 1; });
  if (unharmed == study.pruning.rbegin()) {
    return fmt::format(
        "BLEU is {:.1f}, and removing every head costs less than 1. The model may have learnt too little to tell.",
        whole);
  }
  const PrunedScore& harmed = *std::prev(unharmed);
  if (unharmed->removed == 0) {
    return fmt::format("Removing just {} of the {} heads lowers BLEU from {:.1f} to {:.1f}.", harmed.removed,
                       study.heads.size(), whole, harmed.bleu);
  }
  return fmt::format("BLEU is within 1 of its {:.1f} with {} of the {} heads removed, but not with {}.", whole,
                     unharmed->removed, study.heads.size(), harmed.removed);
}

std::vector<std::string> findings_on_heads(const HeadStudy& study) {
  const size_t count = study.heads.size();
  const HeadFacts dearest = std::ranges::max(study.heads, {}, &HeadFacts::loss_increase);
  std::vector<std::string> findings{fmt::format("Masking {} costs the most: the loss rises from {:.3f} by {:.3f}.",
                                                name_of(dearest), study.pruning[0].loss, dearest.loss_increase)};
  findings.push_back(finding_on_pruning(study));
  findings.push_back(fmt::format(
      "Heads that are positional, since {:.0f}% of their queries look most at one offset: {} of {}.",
      100 * positional_share,
      std::ranges::count_if(study.heads, [](const HeadFacts& head) { return head.positional >= positional_share; }),
      count));
  if (study.aer) {
    const HeadFacts best = std::ranges::min(
        study.heads, {}, [](const HeadFacts& head) { return head.aer_writing ? best_aer(head) : INFINITY; });
    findings.push_back(
        fmt::format("The head that aligns best is {}, with an error rate of {:.1f}%. All together have {:.1f}%.",
                    name_of(best), best_aer(best), *study.aer));
  }
  return findings;
}

/// The grid has a row for each layer of each kind. A head whose value is NaN is left out.
NamedFigure head_grid(const HeadStudy& study, std::string name, const std::string& title, int decimals,
                      const std::function<double(const HeadFacts&)>& value_of) {
  std::vector<GridRow> rows;
  for (const HeadFacts& head : study.heads) {
    if (std::isnan(value_of(head))) continue;
    if (head.head == 0) rows.push_back({fmt::format("{} {}", kind_name(head.kind), head.layer + 1)});
    rows.back().values.push_back(value_of(head));
  }
  return {std::move(name), grid_chart(title, "Head", rows, decimals)};
}

std::vector<NamedFigure> head_figures(const HeadStudy& study) {
  std::vector<NamedFigure> figures{
      head_grid(study, "heads-loss", "Loss increase when masked", 3, &HeadFacts::loss_increase),
      head_grid(study, "heads-entropy", "Entropy, bits", 2, &HeadFacts::entropy),
      head_grid(study, "heads-positional", "Positional, %", 0,
                [](const HeadFacts& head) { return 100 * head.positional; })};
  if (study.aer) figures.push_back(head_grid(study, "heads-aer", "Alignment error rate, %", 0, best_aer));
  return figures;
}

NamedFigure pruning_figure(const HeadStudy& study) {
  std::vector<Point> line;
  line.reserve(study.pruning.size());
  for (const PrunedScore& stage : study.pruning)
    line.push_back({100.0 * static_cast<double>(stage.removed) / static_cast<double>(study.heads.size()), stage.bleu});
  return {
      "heads-removed",
      line_chart({"BLEU as heads are removed", "Heads removed, %", "BLEU", {{"least important first", 0, {line}}}})};
}

std::string study_json(const HeadStudy& study) {
  OrderedJson heads = OrderedJson::array();
  for (const HeadFacts& head : study.heads) {
    heads.push_back({{"kind", kind_name(head.kind)},
                     {"layer", head.layer + 1},
                     {"head", head.head + 1},
                     {"loss_increase", head.loss_increase},
                     {"entropy", head.entropy},
                     {"positional", head.positional},
                     {"offset", head.offset},
                     {"aer", best_aer(head)},
                     {"aer_writing", head.aer_writing.value_or(NAN)},
                     {"aer_reading", head.aer_reading.value_or(NAN)}});
  }
  OrderedJson pruning = OrderedJson::array();
  for (const PrunedScore& stage : study.pruning)
    pruning.push_back({{"removed", stage.removed}, {"bleu", stage.bleu}, {"loss", stage.loss}});
  const OrderedJson all{{"version", HEED_VERSION},
                        {"model", study.model},
                        {"test_set", study.test_name},
                        {"sentences", study.sentences},
                        {"loss", study.pruning[0].loss},
                        {"bleu", study.pruning[0].bleu},
                        {"bleu_signature", study.bleu_signature},
                        {"aer", study.aer.value_or(NAN)},
                        {"heads", heads},
                        {"pruning", pruning},
                        {"findings", findings_on_heads(study)}};
  return json_text(all, /*indented=*/true) + '\n';
}

}  // namespace

std::string write_heads_report(const HeadStudy& study, const HeldFolder& out) {
  const std::vector<std::string> findings = findings_on_heads(study);
  std::vector<NamedFigure> figures = head_figures(study);
  std::string body = fmt::format("<p class=\"note\">{}, on {} sentences of {}</p>\n", escaped(study.model),
                                 study.sentences, escaped(study.test_name));
  body += html_section("Findings", "", html_list(findings));
  body +=
      html_section("Each head",
                   "A row is a layer of the encoder's self-attention, the decoder's, or the attention across to the "
                   "source. Darker is more. The loss is in nats for a piece, and a low entropy is a sharp head.",
                   figure_row(figures));
  figures.push_back(pruning_figure(study));
  body +=
      html_section("Removing heads",
                   "Heads go in the order of their loss increase, with no training afterwards. That order comes from "
                   "these same sentences, which flatters the curve a little. BLEU: " +
                       escaped(study.bleu_signature),
                   figure_row({&figures.back(), 1}) + pruning_table(study).html());
  body += html_section("Heads by importance",
                       "The offset is the position of the key that gets most weight, less that of the query.",
                       head_table(study).html());

  save_figures(figures, out.path() / "figures", "heads-[a-z]+");
  write_file(out.path() / "results.json", study_json(study));
  write_file(out.path() / "report.html", html_page("The heads of a model", body + std::string(saving_script)));
  log::info("the report is {}", (out.name() / "report.html").string());

  std::string text = head_table(study).plain() + '\n' + pruning_table(study).plain() + '\n';
  for (const std::string& finding : findings) text += "- " + finding + '\n';
  return text;
}

}  // namespace heed
