#include "cli/options.hpp"

#include <charconv>

#include "base/error.hpp"

namespace heed::cli {
namespace {

template <typename Number>
Number parse_number(const std::string& given, Range<Number> range, const char* kind) {
  Number value{};
  const char* end = given.data() + given.size();
  const auto [stop, error] = std::from_chars(given.data(), end, value);
  const bool within = value >= range.least && value <= range.most;
  if (error != std::errc() || stop != end || !within) {
    refuse("\"{}\" is not {} from {} to {}", given, kind, range.least, range.most);
  }
  return value;
}

Path parse_path(const std::string& given) {
  if (given.empty()) refuse("the path is empty");
  return given;
}

Option& taking(Option::Values values, Option& option) {
  option.values = values;
  return option;
}

}  // namespace

Option& Option::required() {
  mandatory = true;
  return *this;
}

Option& Option::needs(std::string other) {
  needed.push_back(std::move(other));
  return *this;
}

Option& Option::excludes(std::string other) {
  excluded.push_back(std::move(other));
  return *this;
}

Option& Options::flag(const char* names, bool& value, const char* help) {
  return taking(Option::Values::none, add(names, "", help, [&value](const std::string&) { value = true; }));
}

Option& Options::text(const char* names, const char* value_name, std::string& value, const char* help) {
  return add(names, value_name, help, [&value](const std::string& given) { value = given; });
}

Option& Options::texts(const char* names, const char* value_name, std::vector<std::string>& values, const char* help) {
  return taking(Option::Values::one_each_time,
                add(names, value_name, help, [&values](const std::string& given) { values.push_back(given); }));
}

Option& Options::path(const char* names, const char* value_name, Path& value, const char* help) {
  return add(names, value_name, help, [&value](const std::string& given) { value = parse_path(given); });
}

Option& Options::paths(const char* names, const char* value_name, std::vector<Path>& values, const char* help) {
  return taking(Option::Values::several, add(names, value_name, help, [&values](const std::string& given) {
                  values.push_back(parse_path(given));
                }));
}

Option& Options::add(const char* names, const char* value_name, const char* help,
                     std::function<void(const std::string&)> take) {
  options_.push_back({.names = names, .value_name = value_name, .help = help, .take = std::move(take)});
  return options_.back();
}

int64_t Options::parse_integer(const std::string& given, Range<int64_t> range) {
  return parse_number(given, range, "a whole number");
}

double Options::parse_real(const std::string& given, Range<double> range) {
  return parse_number(given, range, "a number");
}

void Options::refuse_choice(const std::string& given, const std::string& listed) {
  refuse("\"{}\" is not one of {}", given, listed);
}

}  // namespace heed::cli
