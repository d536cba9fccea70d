#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/files.hpp"

namespace heed::cli {

/// One option as plain data. parser.cpp alone knows the parsing library, which is slow to compile.
struct Option {
  enum class Values { none, one, one_each_time, several };

  /// "-i,--input", or "MODEL" for a positional argument.
  std::string names;
  std::string value_name;
  std::string help;
  Values values = Values::one;
  /// Called with each value, or once with none for a flag. Throws InputError for a bad one.
  std::function<void(const std::string&)> take;
  bool mandatory = false;
  /// Long names of the command's other options.
  std::vector<std::string> needed;
  std::vector<std::string> excluded;

  Option& required();
  Option& needs(std::string other);
  Option& excludes(std::string other);
};

template <typename Number>
struct Range {
  Number least;
  Number most;
};

/// A command's options. Each one writes to a variable that must outlive the parsing.
class Options {
 public:
  Option& flag(std::string names, bool& value, std::string help);
  Option& text(std::string names, std::string value_name, std::string& value, std::string help);
  /// One value each time that the option is given.
  Option& texts(std::string names, std::string value_name, std::vector<std::string>& values, std::string help);
  Option& path(std::string names, std::string value_name, Path& value, std::string help);
  /// One or more values after the option.
  Option& paths(std::string names, std::string value_name, std::vector<Path>& values, std::string help);

  /// `Target` is an integer type, or an optional one.
  template <typename Target>
  Option& integer(std::string names, Target& value, Range<int64_t> range, std::string help) {
    return add(std::move(names), "N", std::move(help),
               [&value, range](const std::string& given) { assign(value, parse_integer(given, range)); });
  }

  /// `Target` is a floating-point type, or an optional one.
  template <typename Target>
  Option& real(std::string names, Target& value, Range<double> range, std::string help) {
    return add(std::move(names), "X", std::move(help),
               [&value, range](const std::string& given) { assign(value, parse_real(given, range)); });
  }

  template <typename Value>
  Option& choice(std::string names, Value& value, const std::vector<std::pair<std::string, Value>>& choices,
                 std::string help) {
    std::string listed;
    for (const auto& entry : choices) listed += (listed.empty() ? "" : "|") + entry.first;
    return add(std::move(names), listed, std::move(help), [&value, choices, listed](const std::string& given) {
      for (const auto& [name, meaning] : choices) {
        if (name != given) continue;
        value = meaning;
        return;
      }
      refuse_choice(given, listed);
    });
  }

  const std::deque<Option>& all() const { return options_; }

 private:
  Option& add(std::string names, std::string value_name, std::string help,
              std::function<void(const std::string&)> take);
  static int64_t parse_integer(const std::string& given, Range<int64_t> range);
  static double parse_real(const std::string& given, Range<double> range);
  [[noreturn]] static void refuse_choice(const std::string& given, const std::string& listed);

  template <typename Number, typename Parsed>
  static void assign(Number& target, Parsed parsed) {
    target = static_cast<Number>(parsed);
  }
  template <typename Number, typename Parsed>
  static void assign(std::optional<Number>& target, Parsed parsed) {
    target = static_cast<Number>(parsed);
  }

  std::deque<Option> options_;
};

}  // namespace heed::cli
