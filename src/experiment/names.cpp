#include "experiment/names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/unicode.hpp"

namespace heed {
namespace {

std::string shortest_ending(const std::string& name, std::span<const std::string> all, char separator) {
  for (size_t cut = name.rfind(separator); cut != std::string::npos && cut > 0; cut = name.rfind(separator, cut - 1)) {
    const auto ends_so = [&](const std::string& other) {
      return other != name && (separator + other).ends_with(name.substr(cut));
    };
    if (std::ranges::none_of(all, ends_so)) return name.substr(cut + 1);
  }
  return name;
}

}  // namespace

std::vector<std::string> distinct_endings(std::span<const std::string> names, char separator) {
  std::vector<std::string> endings;
  for (size_t index = 0; index < names.size(); ++index) {
    endings.push_back(shortest_ending(names[index], names, separator));
    const auto repeats = std::ranges::count(names.first(index), names[index]);
    if (repeats > 0) endings.back() += fmt::format(" ({})", repeats + 1);
  }
  return endings;
}

std::string file_name_for(std::string_view name) {
  constexpr size_t longest = 60;
  std::string result;
  for (const char letter : ascii_lowercase(name.substr(0, longest))) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_') {
      result += letter;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  if (result.ends_with('-')) result.pop_back();
  return result.empty() ? "system" : result;
}

}  // namespace heed
