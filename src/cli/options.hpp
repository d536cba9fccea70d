#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/os/files.hpp"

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
  Option& flag(const char* names, bool& value, const char* help);
  Option& text(const char* names, const char* value_name, std::string& value, const char* help);
  /// One value each time that the option is given.
  Option& texts(const char* names, const char* value_name, std::vector<std::string>& values, const char* help);
  Option& path(const char* names, const char* value_name, Path& value, const char* help);
  /// One or more values after the option.
  Option& paths(const char* names, const char* value_name, std::vector<Path>& values, const char* help);

  /// `Target` is an integer type, or an optional one.
  template <typename Target>
  Option& integer(const char* names, Target& value, Range<int64_t> range, const char* help) {
    return add(names, "N", help,
               [&value, range](const std::string& given) { assign(value, parse_integer(given, range)); });
  }

  /// `Target` is a floating-point type, or an optional one.
  template <typename Target>
  Option& real(const char* names, Target& value, Range<double> range, const char* help) {
    return add(names, "X", help,
               [&value, range](const std::string& given) { assign(value, parse_real(given, range)); });
  }

  template <typename Value>
  Option& choice(const char* names, Value& value, const std::vector<std::pair<std::string, Value>>& choices,
                 const char* help) {
    std::string listed;
    for (const auto& entry : choices) listed += (listed.empty() ? "" : "|") + entry.first;
    return add(names, listed.c_str(), help, [&value, choices, listed](const std::string& given) {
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
  Option& add(const char* names, const char* value_name, const char* help,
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
