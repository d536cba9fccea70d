#include "report/results_file.hpp"

#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "io/json.hpp"
#include "io/lines.hpp"
#include "report/findings.hpp"
#include "report/method.hpp"
#include "report/table.hpp"

namespace heed {
namespace {

/// Binds values to the fields of a JSON object, so that one list of names serves both writing and reading.
class Fields {
 public:
  Fields(OrderedJson& object, bool reading) : object_(object), reading_(reading) {}

  template <typename Value>
  void operator()(const std::string& name, Value& value) const {
    reading_ ? void(object_.at(name).get_to(value)) : void(object_[name] = value);
  }

  template <typename Value>
  void operator()(const std::string& name, std::optional<Value>& value) const {
    if (holds(name, value.has_value())) (*this)(name, value ? *value : value.emplace());
  }

  /// The field is null unless `is_known`.
  template <typename Value>
  void operator()(const std::string& name, Value& value, bool is_known) const {
    is_known ? (*this)(name, value) : void(holds(name, false));
  }

  template <typename Item, typename Bind>
  void list(const std::string& name, std::vector<Item>& items, const Bind& bind) const {
    OrderedJson& array = reading_ ? object_.at(name) : object_[name] = OrderedJson(items.size(), OrderedJson::object());
    items.resize(array.size());
    for (size_t index = 0; index < items.size(); ++index) bind(Fields(array.at(index), reading_), items[index]);
  }

  /// Tells whether the field is other than null. In writing, it is if `is_known`.
  bool holds(const std::string& name, bool is_known) const {
    if (reading_) return !object_.at(name).is_null();
    if (!is_known) object_[name] = nullptr;
    return is_known;
  }

 private:
  OrderedJson& object_;
  bool reading_;
};

void bind_contrast(const Fields& field, const std::string& prefix, Contrast& contrast, bool is_known = true) {
  field(prefix + "difference", contrast.value, is_known);
  field(prefix + "difference_low", contrast.low, is_known);
  field(prefix + "difference_high", contrast.high, is_known);
  field(prefix + "p_value", contrast.p_value, is_known);
  field(prefix + "p_value_holm", contrast.holm_p_value, is_known);
  field(prefix + "detectable_difference", contrast.detectable, is_known);
  field(prefix + "p_value_sacrebleu", contrast.sacrebleu_p_value);
  field(prefix + "more_seeds", contrast.more_seeds);
  field(prefix + "paired", contrast.paired, is_known);
}

void bind_contrast(const Fields& field, const std::string& prefix, std::optional<Contrast>& contrast) {
  const bool is_known = field.holds(prefix + "difference", contrast.has_value());
  Contrast value = contrast.value_or(Contrast());
  bind_contrast(field, prefix, value, is_known);
  if (is_known) contrast = value;
}

void bind_run(const Fields& field, RunResult& run, std::span<const JudgingMetric> metrics) {
  field("label", run.label);
  field("origin", run.origin);
  run.scores.resize(metrics.size());
  for (size_t metric = 0; metric < metrics.size(); ++metric) field(metrics[metric].key, run.scores[metric]);
  field("seed", run.seed);
  field("best_step", run.best_step);
  field("converged", run.converged);
  field.list("validations", run.validations, [](const Fields& inner, LoggedPoint& point) {
    inner("step", point.step);
    inner("seconds", point.seconds);
    inner("loss", point.loss);
    inner("bleu", point.bleu);
  });
}

void bind_system(const Fields& field, SystemResult& system, const Results& results) {
  field("name", system.name);
  field("tuned", system.tuned);
  field("failures", system.failures);
  field.list("runs", system.runs, [&](const Fields& inner, RunResult& run) { bind_run(inner, run, results.metrics); });
  const bool has_runs = !system.runs.empty();
  system.metrics.resize(results.metrics.size());
  for (size_t metric = 0; metric < results.metrics.size(); ++metric) {
    const std::string& key = results.metrics[metric].key;
    MetricResult& result = system.metrics[metric];
    field(key, result.estimate.mean, has_runs);
    field(key + "_sd", result.estimate.spread, system.runs.size() > 1);
    field(key + "_low", result.estimate.low, has_runs);
    field(key + "_high", result.estimate.high, has_runs);
    field(key + "_by_length", result.by_length);
    bind_contrast(field, key + "_", result.contrast);
  }
  bind_contrast(field, "", system.metrics.at(results.main).contrast);
  field.list("tests_by_length", system.contrasts_by_length,
             [](const Fields& inner, Contrast& contrast) { bind_contrast(inner, "", contrast); });
  field("word_accuracy", system.word_accuracy);
  field("length_ratio", system.length_ratio);
  field("best_step", system.best_step);
  field("perplexity", system.perplexity);
  field("parameters", system.parameters);
  field("training_tokens_per_second", system.training_speed);
  field("training_minutes", system.training_minutes);
  field("decoding_tokens_per_second", system.decoding_speed);
  field("attention_entropy", system.entropy);
}

void bind_results(const Fields& field, Results& results) {
  field("version", results.version);
  field("test_set", results.test_name);
  field("sentences", results.sentences);
  field.list("metrics", results.metrics, [](const Fields& inner, JudgingMetric& metric) {
    inner("key", metric.key);
    inner("name", metric.name);
    inner("signature", metric.signature);
    inner("lower_is_better", metric.lower_is_better);
    inner("decimals", metric.decimals);
  });
  std::string main = results.metrics.at(results.main).key;
  field("metric", main);
  results.main = std::ranges::find(results.metrics, main, &JudgingMetric::key) - results.metrics.begin();
  field.list("systems", results.systems,
             [&](const Fields& inner, SystemResult& system) { bind_system(inner, system, results); });
  field.list("pairs", results.pairs, [](const Fields& inner, PairResult& pair) {
    inner("first", pair.first);
    inner("second", pair.second);
    bind_contrast(inner, "", pair.contrast);
  });
  field.list("settings", results.settings, [](const Fields& inner, Setting& setting) {
    inner("key", setting.key);
    inner("values", setting.values);
    inner("remarks", setting.remarks);
  });
  field("length_side", results.length_side);
  field.list("length_groups", results.length_groups, [](const Fields& inner, Group& group) {
    inner("shortest", group.least);
    inner("longest", group.most);
    inner("sentences", group.members);
  });
  field("frequency_text", results.frequency_text);
  field.list("word_groups", results.word_groups, [](const Fields& inner, Group& group) {
    inner("least", group.least);
    inner("most", group.most);
    inner("words", group.members);
  });
  field("training_time_by_thread", results.time_by_thread);
  field("training", results.training);
  field("notes", results.notes);
}

/// These fields follow from the others, so they are only written.
void add_derived(const Results& results, size_t index, OrderedJson& object) {
  const SystemResult& system = results.systems[index];
  object["verdict"] = verdict_on(results, index, results.main);
  for (size_t metric = 0; metric < results.metrics.size(); ++metric)
    object[results.metrics[metric].key + "_verdict"] = verdict_on(results, index, metric);
  object["finished_runs"] = system.runs.size();
  object["failed_runs"] = system.failures.size();
  object["differences"] = OrderedJson::object();
  for (const Setting& setting : results.settings) {
    const std::string& value = setting.values[index];
    if (value.empty() || value == setting.values[0]) continue;
    object["differences"][setting.key] = OrderedJson::parse(value);
  }
}

OrderedJson object_of(Results results) {
  OrderedJson all;
  bind_results({all, /*reading=*/false}, results);
  for (size_t index = 0; index < results.systems.size(); ++index) add_derived(results, index, all["systems"][index]);
  for (size_t index = 0; index < results.pairs.size(); ++index)
    all["pairs"][index]["verdict"] = verdict_on(results.pairs[index].contrast, results.main_metric());
  for (const JudgingMetric& metric : results.metrics) all[metric.key + "_signature"] = metric.signature;
  return all;
}

bool is_consistent(const Results& results) {
  const size_t count = results.systems.size();
  const auto fits_groups = [&](const SystemResult& system) {
    const size_t groups = system.runs.empty() ? 0 : results.length_groups.size();
    return system.contrasts_by_length.size() <= groups &&
           system.word_accuracy.size() == (system.runs.empty() ? 0 : results.word_groups.size()) &&
           std::ranges::all_of(system.metrics, [&](const MetricResult& own) { return own.by_length.size() == groups; });
  };
  const auto fits_systems = [&](const Setting& setting) {
    const auto is_value = [](const std::string& text) { return text.empty() || OrderedJson::accept(text); };
    return setting.values.size() == count && setting.remarks.size() == count &&
           std::ranges::all_of(setting.values, is_value);
  };
  const auto is_pair = [&](const PairResult& pair) { return pair.second < pair.first && pair.first < count; };
  const auto is_shown = [](const JudgingMetric& metric) {
    return metric.decimals > 0 && metric.decimals < 10 && is_metric_key(metric.key);
  };
  return count > 0 && std::ranges::all_of(results.systems, fits_groups) &&
         std::ranges::all_of(results.settings, fits_systems) && std::ranges::all_of(results.pairs, is_pair) &&
         std::ranges::all_of(results.metrics, is_shown);
}

/// Readers may count on the places of these columns, so others come after them.
std::vector<std::string> first_columns() {
  std::vector<std::string> names{"name", "verdict", "tuned", "finished_runs", "failed_runs"};
  for (const std::string metric : {"bleu", "chrf", "ter"}) {
    for (const char* suffix : {"", "_sd", "_low", "_high"}) names.push_back(metric + suffix);
    for (const char* test :
         {"difference", "difference_low", "difference_high", "p_value", "p_value_holm", "detectable_difference"})
      names.push_back((metric == "bleu" ? "" : metric + "_") + test);
  }
  names.insert(names.end(), {"perplexity", "parameters", "training_tokens_per_second", "training_minutes",
                             "decoding_tokens_per_second", "attention_entropy"});
  return names;
}

std::string cell_of(const OrderedJson& value) {
  if (value.is_number_float()) return std::isfinite(value.get<double>()) ? fmt::format("{}", value.get<double>()) : "";
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() ? "" : value.dump();
}

}  // namespace

std::string results_json(const Results& results) {
  OrderedJson all = object_of(results);
  all["findings"] = findings_of(results);
  all["method"] = method_of(results);
  return json_text(all, /*indented=*/true) + '\n';
}

std::string results_csv(const Results& results) {
  const OrderedJson systems = object_of(results)["systems"];
  std::vector<std::string> names = first_columns();
  for (const auto& member : systems[0].items()) {
    if (member.value().is_primitive() && std::ranges::count(names, member.key()) == 0) names.push_back(member.key());
  }
  TextTable table;
  for (const std::string& name : names) {
    table.columns.push_back({name, !systems[0][name].is_string(), {}});
    for (const OrderedJson& system : systems) table.columns.back().cells.push_back(cell_of(system[name]));
  }
  return table.csv();
}

Results read_results(const Path& file) {
  OrderedJson all = parse_json(read_text(file), file.string());
  Results results;
  std::string fault = "its lists do not fit each other";
  try {
    bind_results({all, /*reading=*/true}, results);
    if (is_consistent(results)) return results;
  } catch (const std::exception& error) {
    fault = error.what();
  }
  refuse("{} is not a whole results.json of this version ({}); run its comparison again", file.string(), fault);
}

bool is_metric_key(const std::string& key) { return RE2::FullMatch(key, R"(\w[\w-]{0,39})"); }

bool is_taken_in_results(const std::string& key, const std::string& other) {
  const auto fields_with = [](const std::string& one, const std::string& two) {
    const OrderedJson system = object_of({.metrics = {{one}, {two}}, .systems = {{.runs = {{}}}}})["systems"][0];
    return system.size() + system["runs"][0].size();
  };
  return fields_with(key, other) != fields_with("#1", "#2");
}

}  // namespace heed
