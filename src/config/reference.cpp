#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "config/config_file.hpp"
#include "config/schema.hpp"

// This writes the tables of docs/config.md from the keys' declarations.
namespace heed {
namespace {

std::string table_head(std::string_view title, const std::vector<std::string_view>& columns) {
  return fmt::format("\n### {}\n\n| {} |\n|{}|\n", title, fmt::join(columns, " | "),
                     fmt::join(std::vector<std::string_view>(columns.size(), "---"), "|"));
}

std::string reference_row(const Key& key, size_t prefix_size) {
  const std::string initial = value_as_text(key);
  return fmt::format("| `{}` | {}{} | {} | {}{} |\n", key.name.substr(prefix_size),
                     initial == "null" ? "" : "`" + initial + "`", key.rules.empty() ? "" : ", or [by rule](#rules)",
                     accepted_values(key), key.description,
                     key.use.with.empty() ? "" : fmt::format(" It is used only with {}.", key.use.with));
}

std::string section_table(const std::vector<Key>& keys, std::string_view title, std::string_view prefix,
                          bool with_subsections) {
  std::string table = table_head(title, {"Key", "Default", "Takes", "Meaning"});
  for (const Key& key : keys) {
    const bool nested = key.name.find('.', prefix.size()) != std::string::npos;
    if (key.name.starts_with(prefix) && (with_subsections || !nested)) table += reference_row(key, prefix.size());
  }
  return table;
}

// Gives one row to all the keys that `cells_of` says the same about, and none to those that it says nothing about.
std::string grouped_rows(const std::vector<Key>& keys, std::string (*cells_of)(const Key&)) {
  using Group = std::pair<std::string, std::vector<std::string>>;
  std::vector<Group> groups;
  for (const Key& key : keys) {
    const std::string cells = cells_of(key);
    if (cells.empty()) continue;
    auto group = std::ranges::find(groups, cells, &Group::first);
    if (group == groups.end()) group = groups.insert(group, {cells, {}});
    group->second.push_back(key.name);
  }
  std::string rows;
  for (const auto& [cells, names] : groups) rows += fmt::format("| `{}` | {} |\n", fmt::join(names, "`, `"), cells);
  return rows;
}

std::string rule_cells(const Key& key) {
  std::vector<std::string_view> sentences(key.rules.size());
  std::ranges::transform(key.rules, sentences.begin(), &DefaultRule::description);
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string_view policy_word(Resume resume) {
  if (resume == Resume::fixed) return "fixed";
  if (resume == Resume::recorded) return "recorded";
  return resume == Resume::may_move ? "may move" : "may change";
}

std::string_view policy_word(FineTune fine_tune) {
  if (fine_tune == FineTune::must_match) return "must match";
  if (fine_tune == FineTune::keeps_base) return "keeps the base's";
  return fine_tune == FineTune::base_is_default ? "base is the default" : "own";
}

std::string_view policy_word(Override overriding) {
  if (overriding == Override::refused) return "refused";
  return overriding == Override::applies ? "applies" : "ignored";
}

std::string_view policy_word(Role role) {
  if (role == Role::none) return "";
  if (role == Role::budget) return "budget";
  return role == Role::size ? "size" : "names layers";
}

std::string_view policy_word(Identity identity) {
  if (identity == Identity::counts) return "counts";
  return identity == Identity::left_out ? "left out" : "name only";
}

std::string policy_cells(const Key& key) {
  const Policy& policy = key.policy;
  return fmt::format("{} | {} | {} | {} | {}", policy_word(policy.resume), policy_word(policy.fine_tune),
                     policy_word(policy.overriding), policy_word(policy.identity), policy_word(policy.role));
}

std::string export_cells(const Key& key) {
  if (key.policy.exporting == Export::no_effect) return "";
  if (key.policy.exporting == Export::any_value) return "Any value";
  if (key.exportable_values.empty()) return "Only the fixed default, if the model uses the key";
  return fmt::format("`{}`", fmt::join(key.exportable_values, "`, `"));
}

}  // namespace

std::string config_reference() {
  Config config;
  const std::vector<Key> keys = keys_of(config);
  CorpusConfig corpus;
  std::string tables = section_table(keys, "Top level", "", false) + section_table(keys, "`data`", "data.", false) +
                       section_table(keys_of(corpus, ""), "A corpus", ".", false);
  for (const std::string section :
       {"tokenizer", "model", "model.encoder", "model.decoder", "training", "decoding", "text"}) {
    tables += section_table(keys, "`" + section + "`", section + ".", section != "model");
  }
  tables += table_head("Rules", {"Keys", "The default, if you leave the key out"}) + grouped_rows(keys, rule_cells);
  tables += table_head("Keys by policy", {"Keys", "Resuming", "Fine-tuning", "Overriding", "Identity", "Role"}) +
            grouped_rows(keys, policy_cells);
  return tables + table_head("Exportable values", {"Keys", "Values"}) + grouped_rows(keys, export_cells);
}

}  // namespace heed
