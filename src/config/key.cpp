#include "config/key.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>

namespace heed {
namespace {

std::string describe(const Range& range) {
  return fmt::format("{} {} {} {}", range.excludes_low ? "above" : "from", range.low,
                     range.excludes_high ? "to below" : (range.excludes_low ? "and up to" : "to"), range.high);
}

template <typename Value>
DefaultRule::Function constant_rule(bool applies, Value value) {
  return
      [=](const Config& /*config*/, const RunFacts& /*run*/) { return applies ? std::optional(value) : std::nullopt; };
}

// Returns the edit distance as a share of the longer text.
double unlikeness(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == right[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return static_cast<double>(row.back()) / static_cast<double>(std::max({left.size(), right.size(), size_t{1}}));
}

// For example, "lr" abbreviates "learning_rate", and "steps" abbreviates "max_steps".
bool abbreviates(std::string_view part, std::string_view whole) {
  std::string initials(whole.substr(0, 1));
  for (size_t i = 1; i < whole.size(); ++i) {
    if (whole[i - 1] == '_') initials += whole[i];
  }
  return part == initials || (part.size() > 2 && whole.find(part) != std::string_view::npos);
}

// The last part counts most: a key in the wrong section is as common as a misspelt one.
double distance(std::string_view typed, std::string_view known) {
  const size_t typed_cut = typed.rfind('.') + 1;
  const size_t known_cut = known.rfind('.') + 1;
  const std::string_view typed_leaf = typed.substr(typed_cut);
  const std::string_view known_leaf = known.substr(known_cut);
  const bool related = abbreviates(typed_leaf, known_leaf) || abbreviates(known_leaf, typed_leaf);
  const auto levels = std::abs(std::ranges::count(typed, '.') - std::ranges::count(known, '.'));
  return unlikeness(typed_leaf, known_leaf) * (related ? 0.4 : 1) + 0.03 * static_cast<double>(levels) +
         0.5 * unlikeness(typed.substr(0, typed_cut), known.substr(0, known_cut));
}

}  // namespace

Key& Key::only_with(Use condition) {
  use = condition;
  return *this;
}

Key& Key::default_by(Stage stage, DefaultRule::Function value, std::string_view rule_description) {
  rules.push_back({stage, std::move(value), rule_description});
  return *this;
}

Key& Key::default_if(bool architecture_applies, double value, std::string_view rule_description) {
  return default_by(Stage::architecture, constant_rule(architecture_applies, value), rule_description);
}

Key& Key::default_if(bool architecture_applies, std::string_view choice, std::string_view rule_description) {
  return default_by(Stage::architecture, constant_rule(architecture_applies, choice), rule_description);
}

Key& Key::exportable(std::vector<std::string_view> values) {
  exportable_values = std::move(values);
  return *this;
}

Key& Key::or_number() {
  takes_number = true;
  return *this;
}

const Key* find_key(const std::vector<Key>& keys, std::string_view name) {
  const auto found = std::ranges::find(keys, name, &Key::name);
  return found == keys.end() ? nullptr : &*found;
}

std::string accepted_values(const Key& key) {
  using Text = std::string;
  return std::visit(
      Overloaded{[](const Choice& choice) { return fmt::format("one of `{}`", fmt::join(choice.names, "`, `")); },
                 [](bool*) { return Text("true or false"); }, [](Text*) { return Text("a string"); },
                 [](Path*) { return Text("a path"); }, [](std::vector<Text>*) { return Text("a list of strings"); },
                 [](std::vector<CorpusConfig>*) { return Text("a corpus or a list of them"); },
                 [](uint64_t*) { return Text("a whole number from 0"); },
                 [&]<typename Number>(Number*) {
                   return (std::is_integral_v<Number> ? "a whole number " : "a number ") + describe(key.range);
                 }},
      key.field);
}

bool holds_accepted_value(const Key& key) {
  return std::visit(Overloaded{[](const Choice& choice) { return std::ranges::count(choice.names, choice.get()) > 0; },
                               [&]<typename Value>(Value* value) {
                                 if constexpr (std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>) {
                                   return key.range.contains(static_cast<double>(*value));
                                 }
                                 return true;
                               }},
                    key.field);
}

void copy_value(const Key& from, const Key& to) {
  std::visit(Overloaded{[&](const Choice& choice) { std::get<Choice>(to.field).set(choice.get()); },
                        [&]<typename Value>(Value* value) { *std::get<Value*>(to.field) = *value; }},
             from.field);
}

std::string nearest_name(std::string_view name, const std::vector<std::string>& known) {
  std::string typed(name.substr(0, 200));
  for (char& letter : typed) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return *std::ranges::min_element(known, {}, [&](const std::string& other) { return distance(typed, other); });
}

}  // namespace heed
