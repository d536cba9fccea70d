#include "report/results.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/json.hpp"
#include "report/findings.hpp"

namespace heed {
namespace {

using Figure = std::optional<double>;
using Figures = std::vector<std::pair<std::string, Figure>>;

void add_metric(Figures& figures, const std::string& name, const MetricResult& result) {
  const Estimate& estimate = result.estimate;
  const auto known = [&](double value) { return result.scores.empty() ? Figure() : value; };
  const auto tested = [&](double Difference::*field) {
    return result.difference ? (*result.difference).*field : Figure();
  };
  // BLEU's test is the main one, so its names are plain.
  const std::string test = name == "bleu" ? "" : name + "_";
  figures.insert(figures.end(), {{name, known(estimate.mean)},
                                 {name + "_sd", result.scores.size() > 1 ? estimate.spread : Figure()},
                                 {name + "_low", known(estimate.low)},
                                 {name + "_high", known(estimate.high)},
                                 {test + "difference", tested(&Difference::value)},
                                 {test + "difference_low", tested(&Difference::low)},
                                 {test + "difference_high", tested(&Difference::high)},
                                 {test + "p_value", tested(&Difference::p_value)},
                                 {test + "p_value_holm", result.difference ? result.holm_p_value : Figure()},
                                 {test + "detectable_difference", tested(&Difference::detectable)}});
}

Figures figures_of(const ComparedSystem& system, const std::optional<SystemResult>& found) {
  const SystemResult result = found.value_or(SystemResult());
  Figures figures{{"finished_runs", system.runs.size()}, {"failed_runs", system.failures.size()}};
  add_metric(figures, "bleu", result.bleu);
  add_metric(figures, "chrf", result.chrf);
  add_metric(figures, "ter", result.ter);
  figures.insert(figures.end(), {{"perplexity", result.perplexity},
                                 {"parameters", system.parameters},
                                 {"training_tokens_per_second", result.training_speed},
                                 {"training_minutes", result.training_minutes},
                                 {"decoding_tokens_per_second", result.decoding_speed},
                                 {"attention_entropy", result.entropy}});
  return figures;
}

OrderedJson run_objects(const ComparedSystem& system, const std::optional<SystemResult>& result) {
  OrderedJson objects = OrderedJson::array();
  for (size_t index = 0; index < system.runs.size(); ++index) {
    const SystemRun& run = system.runs[index];
    objects.push_back({{"label", run.label},
                       {"origin", run.origin},
                       {"bleu", result->bleu.scores[index]},
                       {"chrf", result->chrf.scores[index]},
                       {"ter", result->ter.scores[index]}});
    if (!run.curves.valid.empty()) objects.back()["converged"] = std::ranges::count(result->unconverged, index) == 0;
  }
  return objects;
}

class TableBuilder {
 public:
  TableBuilder(const Comparison& comparison, const Analysis& analysis) : comparison_(comparison), analysis_(analysis) {
    add("System", false, [&](size_t system) { return comparison.systems[system].name; });
  }

  void add(std::string heading, bool holds_numbers, const std::function<std::string(size_t)>& cell) {
    TableColumn column{std::move(heading), holds_numbers, {}};
    for (size_t system = 0; system < comparison_.systems.size(); ++system) column.cells.push_back(cell(system));
    if (!std::ranges::all_of(column.cells, &std::string::empty)) table.columns.push_back(std::move(column));
  }

  void add_result(std::string heading, const std::function<std::string(const SystemResult&)>& cell) {
    add(std::move(heading), true,
        [&](size_t system) { return analysis_.results[system] ? cell(*analysis_.results[system]) : ""; });
  }

  void add_figure(std::string heading, Figure SystemResult::*field, int decimals) {
    add_result(std::move(heading), [&](const SystemResult& result) {
      return result.*field ? fmt::format("{:.{}f}", *(result.*field), decimals) : "";
    });
  }

  TextTable table;

 private:
  const Comparison& comparison_;
  const Analysis& analysis_;
};

std::string mean_and_spread(const MetricResult& result) {
  const std::string mean = fmt::format("{:.2f}", result.estimate.mean);
  return result.scores.size() > 1 ? fmt::format("{} ± {:.2f}", mean, result.estimate.spread) : mean;
}

}  // namespace

TextTable quality_table(const Comparison& comparison, const Analysis& analysis) {
  TableBuilder builder(comparison, analysis);
  builder.add_result("BLEU", [](const SystemResult& result) { return mean_and_spread(result.bleu); });
  builder.add_result("95% interval", [](const SystemResult& result) {
    return fmt::format("{:.1f} to {:.1f}", result.bleu.estimate.low, result.bleu.estimate.high);
  });
  builder.add_result("chrF", [](const SystemResult& result) { return mean_and_spread(result.chrf); });
  builder.add_result("TER", [](const SystemResult& result) { return mean_and_spread(result.ter); });
  builder.add_figure("Perplexity", &SystemResult::perplexity, 2);
  builder.add_result("BLEU gain", [](const SystemResult& result) {
    return result.bleu.difference ? fmt::format("{:+.2f}", result.bleu.difference->value) : "";
  });
  builder.add_result("p", [](const SystemResult& result) {
    return result.bleu.difference ? format_p_value(result.bleu.difference->p_value) : "";
  });
  builder.add_result("Holm p", [](const SystemResult& result) {
    return result.bleu.difference ? format_p_value(result.bleu.holm_p_value) : "";
  });
  builder.add("Verdict", false, [&](size_t system) { return verdict_on(system, analysis); });
  return builder.table;
}

std::optional<TextTable> cost_table(const Comparison& comparison, const Analysis& analysis) {
  if (std::ranges::none_of(comparison.systems,
                           [](const ComparedSystem& system) { return system.parameters.has_value(); })) {
    return {};
  }
  TableBuilder builder(comparison, analysis);
  builder.add("Runs", true, [&](size_t system) { return std::to_string(comparison.systems[system].runs.size()); });
  builder.add("Parameters", true, [&](size_t system) {
    const std::optional<int64_t>& parameters = comparison.systems[system].parameters;
    return parameters ? std::to_string(*parameters) : "";
  });
  builder.add_figure(comparison.time_by_thread ? "Training tokens/s/thread" : "Training tokens/s",
                     &SystemResult::training_speed, 0);
  builder.add_figure("Decoding tokens/s", &SystemResult::decoding_speed, 0);
  builder.add_figure("Attention entropy, bits", &SystemResult::entropy, 2);
  builder.add("Tuned", false, [&](size_t system) { return comparison.systems[system].tuned; });
  return builder.table;
}

std::string results_csv(const Comparison& comparison, const Analysis& analysis) {
  TextTable table{{{"name"}, {"verdict"}, {"tuned"}}};
  const size_t words = table.columns.size();
  for (size_t index = 0; index < comparison.systems.size(); ++index) {
    const ComparedSystem& system = comparison.systems[index];
    table.columns[0].cells.push_back(system.name);
    table.columns[1].cells.push_back(verdict_on(index, analysis));
    table.columns[2].cells.push_back(system.tuned);
    size_t column = words;
    for (const auto& [name, figure] : figures_of(system, analysis.results[index])) {
      if (index == 0) table.columns.push_back({name, true, {}});
      table.columns[column++].cells.push_back(figure ? fmt::format("{}", *figure) : "");
    }
  }
  return table.csv();
}

std::string results_json(const Comparison& comparison, const Analysis& analysis) {
  OrderedJson systems = OrderedJson::array();
  for (size_t index = 0; index < comparison.systems.size(); ++index) {
    const ComparedSystem& system = comparison.systems[index];
    const std::optional<SystemResult>& result = analysis.results[index];
    OrderedJson object{{"name", system.name}, {"verdict", verdict_on(index, analysis)}, {"tuned", system.tuned}};
    for (const auto& [name, figure] : figures_of(system, result)) {
      const bool is_count = name == "parameters" || name.ends_with("_runs");
      object[name] = figure && is_count ? OrderedJson(std::llround(*figure)) : OrderedJson(figure.value_or(NAN));
    }
    if (result) object["bleu_by_length"] = result->bleu_by_length;
    object["runs"] = run_objects(system, result);
    object["failures"] = system.failures;
    systems.push_back(std::move(object));
  }
  OrderedJson groups = OrderedJson::array();
  for (const LengthGroup& group : analysis.length_groups) {
    groups.push_back({{"shortest", group.shortest}, {"longest", group.longest}, {"sentences", group.sentences.size()}});
  }
  const OrderedJson all{{"systems", systems},
                        {"findings", findings_of(comparison, analysis)},
                        {"test_set", comparison.test_name},
                        {"sentences", comparison.references[0].size()},
                        {"length_groups", groups},
                        {"training_time_by_thread", comparison.time_by_thread},
                        {"bleu_signature", analysis.bleu_signature},
                        {"chrf_signature", analysis.chrf_signature},
                        {"ter_signature", analysis.ter_signature}};
  return json_text(all, /*indented=*/true) + '\n';
}

}  // namespace heed
