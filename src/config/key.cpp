#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <type_traits>

#include "config/schema.hpp"

namespace heed {
namespace {

std::string describe(const Range& range) {
  return fmt::format("{} {} {} {}", range.excludes_low ? "above" : "from", range.low,
                     range.excludes_high ? "to below" : (range.excludes_low ? "and up to" : "to"), range.high);
}

}  // namespace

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

}  // namespace heed
