#include "report/result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "io/json.hpp"
#include "report/findings.hpp"
#include "report/markup.hpp"

namespace heed {
namespace {

class TableBuilder {
 public:
  explicit TableBuilder(const Results& results) : results_(results) {
    add("System", false, [&](size_t system) { return results.systems[system].name; });
  }

  void add(std::string heading, bool holds_numbers, const std::function<std::string(size_t)>& cell) {
    TableColumn column{std::move(heading), holds_numbers, {}};
    for (size_t system = 0; system < results_.systems.size(); ++system) column.cells.push_back(cell(system));
    if (!std::ranges::all_of(column.cells, &std::string::empty)) table_.columns.push_back(std::move(column));
  }

  void add_result(std::string heading, const std::function<std::string(const SystemResult&)>& cell) {
    add(std::move(heading), true,
        [&](size_t system) { return results_.systems[system].runs.empty() ? "" : cell(results_.systems[system]); });
  }

  void add_figure(std::string heading, std::optional<double> SystemResult::*field, int decimals) {
    add_result(std::move(heading), [&](const SystemResult& system) {
      return system.*field ? fmt::format("{:.{}f}", *(system.*field), decimals) : "";
    });
  }

  void add_test(std::string heading, const std::function<std::string(const Contrast&)>& cell) {
    add_result(std::move(heading), [&](const SystemResult& system) {
      const std::optional<Contrast>& contrast = system.metrics[results_.main].contrast;
      return contrast ? cell(*contrast) : "";
    });
  }

  TextTable finish() const { return table_.columns.size() > 1 ? table_ : TextTable(); }

 private:
  const Results& results_;
  TextTable table_;
};

std::string starred(const Contrast& contrast, const JudgingMetric& metric) {
  return fmt::format("{}{:+.{}f}", contrast.is_real() ? "*" : "", contrast.value, metric.decimals);
}

std::string remark_on(const std::string& remark) {
  if (remark == "followed") return "a default that moved";
  return remark == "unused" ? "has no effect there" : "";
}

}  // namespace

std::string range_of(const Group& group) {
  if (!group.most) return fmt::format("{}+", group.least);
  return *group.most > group.least ? fmt::format("{}-{}", group.least, *group.most) : std::to_string(group.least);
}

TextTable settings_table(const Results& results) {
  TextTable table{{{"Setting that differs"}, {"Value"}, {"Systems"}, {"Remark"}}};
  for (const Setting& setting : results.settings) {
    const auto alike = [&](size_t one, size_t other) {
      return setting.values[one] == setting.values[other] && setting.remarks[one] == setting.remarks[other];
    };
    std::vector<size_t> shown;
    for (size_t first = 0; first < setting.values.size(); ++first) {
      const std::string& value = setting.values[first];
      if (value.empty() || std::ranges::any_of(shown, [&](size_t other) { return alike(first, other); })) continue;
      std::string names = results.systems[first].name;
      for (size_t other = first + 1; other < setting.values.size(); ++other) {
        if (alike(first, other)) names += "; " + results.systems[other].name;
      }
      table.add_row({shown.empty() ? setting.key : "", value.starts_with('"') ? json_unquoted(value) : value,
                     abridged(names, 100), remark_on(setting.remarks[first])});
      shown.push_back(first);
    }
  }
  std::erase_if(table.columns,
                [](const TableColumn& column) { return std::ranges::all_of(column.cells, &std::string::empty); });
  return table;
}

TextTable quality_table(const Results& results) {
  TableBuilder builder(results);
  for (size_t index = 0; index < results.metrics.size(); ++index) {
    const int decimals = results.metrics[index].decimals;
    builder.add_result(results.metrics[index].name, [&](const SystemResult& system) {
      const Estimate& estimate = system.metrics[index].estimate;
      const std::string mean = fmt::format("{:.{}f}", estimate.mean, decimals);
      return system.runs.size() > 1 ? fmt::format("{} ± {:.{}f}", mean, estimate.spread, decimals) : mean;
    });
    if (index != results.main) continue;
    builder.add_result("95% interval", [&](const SystemResult& system) {
      const Estimate& estimate = system.metrics[index].estimate;
      return fmt::format("{0:.{2}f} to {1:.{2}f}", estimate.low, estimate.high, decimals - 1);
    });
  }
  builder.add_figure("Perplexity", &SystemResult::perplexity, 2);
  builder.add_figure("Length ratio", &SystemResult::length_ratio, 3);
  return builder.finish();
}

TextTable verdict_table(const Results& results) {
  const JudgingMetric& main = results.main_metric();
  TableBuilder builder(results);
  builder.add_test(main.name + (main.lower_is_better ? " change" : " gain"),
                   [&](const Contrast& gap) { return fmt::format("{:+.{}f}", gap.value, main.decimals); });
  builder.add_test("Detectable",
                   [&](const Contrast& gap) { return fmt::format("{:.{}f}", gap.detectable, main.decimals); });
  builder.add_test("p", [](const Contrast& gap) { return format_p_value(gap.p_value); });
  builder.add_test("Holm p", [](const Contrast& gap) { return format_p_value(gap.holm_p_value); });
  builder.add("Verdict", false, [&](size_t system) { return for_people(verdict_on(results, system, results.main)); });
  for (size_t metric = 0; metric < results.metrics.size(); ++metric) {
    if (metric == results.main) continue;
    builder.add("By " + results.metrics[metric].name, false, [&](size_t system) {
      return results.systems[system].metrics[metric].contrast ? for_people(verdict_on(results, system, metric)) : "";
    });
  }
  return builder.finish();
}

TextTable pair_table(const Results& results) {
  if (results.pairs.size() < 2) return {};
  const size_t count = results.systems.size();
  TextTable table{{{results.main_metric().name + ", row less column (* real, corrected for all pairs)"}}};
  for (size_t system = 0; system < count; ++system) {
    table.columns[0].cells.push_back(fmt::format("{}. {}", system + 1, results.systems[system].name));
    if (system + 1 < count)
      table.columns.push_back({std::to_string(system + 1), true, std::vector<std::string>(count)});
  }
  for (const PairResult& pair : results.pairs)
    table.columns[pair.second + 1].cells[pair.first] = starred(pair.contrast, results.main_metric());
  return table;
}

TextTable length_table(const Results& results) {
  TableBuilder builder(results);
  for (size_t group = 0; group < results.length_groups.size(); ++group) {
    builder.add_result(range_of(results.length_groups[group]) + " words", [&](const SystemResult& system) {
      const std::vector<Contrast>& contrasts = system.contrasts_by_length;
      return group < contrasts.size() ? starred(contrasts[group], results.main_metric()) : "";
    });
  }
  return builder.finish();
}

TextTable cost_table(const Results& results) {
  if (std::ranges::none_of(results.systems, [](const SystemResult& system) { return system.parameters.has_value(); }))
    return {};
  TableBuilder builder(results);
  builder.add("Runs", true, [&](size_t system) { return std::to_string(results.systems[system].runs.size()); });
  builder.add_result("Parameters", [](const SystemResult& system) {
    return system.parameters ? std::to_string(*system.parameters) : "";
  });
  builder.add_figure("Best step", &SystemResult::best_step, 0);
  builder.add_figure(results.time_by_thread ? "Training tokens/s/thread" : "Training tokens/s",
                     &SystemResult::training_speed, 0);
  builder.add_figure("Decoding tokens/s", &SystemResult::decoding_speed, 0);
  builder.add_figure("Attention entropy, bits", &SystemResult::entropy, 2);
  builder.add("Tuned", false, [&](size_t system) { return results.systems[system].tuned; });
  return builder.finish();
}

}  // namespace heed
