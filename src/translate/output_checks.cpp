#include "translate/output_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace heed {
namespace {

/// Tells whether a short run of tokens comes four times on end, a longer one three times, or a long one twice.
bool repeats_itself(std::span<const int> tokens) {
  constexpr size_t longest_period = 32;
  for (size_t period = 1; period <= std::min(longest_period, tokens.size() / 2); ++period) {
    const size_t enough = period == 1 ? 3 : std::max(period, std::min<size_t>(2 * period, 6));
    for (size_t at = period, run = 0; at < tokens.size(); ++at) {
      run = tokens[at] == tokens[at - period] ? run + 1 : 0;
      if (run == enough) return true;
    }
  }
  return false;
}

}  // namespace

DigitChanges compare_digits(const Segment& segment, std::string_view output) {
  auto written = digit_groups(output);
  const auto is_stand_in = [&](const std::string& digits) {
    return std::ranges::count(segment.held, digits, &Held::stand_in) > 0;
  };
  DigitChanges changes;
  for (const auto& [digits, place] : digit_groups(segment.text)) {
    const auto found =
        std::ranges::find_if(written, [&digits = digits](const auto& group) { return group.first == digits; });
    if (found != written.end()) {
      written.erase(found);
    } else if (!is_stand_in(digits)) {
      changes.lost.push_back(place);
    }
  }
  for (const auto& [digits, place] : written) {
    const auto has_them = [&digits = digits](const std::vector<std::string>& term) {
      return term[0].find(digits) != std::string::npos;
    };
    if (changes.added.empty() && !is_stand_in(digits) && std::ranges::none_of(segment.terms, has_them))
      changes.added = digits;
  }
  return changes;
}

std::vector<std::string> output_warnings(const Segment& segment, int frame_size, std::string_view output,
                                         std::span<const int> tokens) {
  std::vector<std::string> warnings;
  if (repeats_itself(tokens) && !repeats_itself(segment.ids)) warnings.emplace_back("the translation repeats itself");
  // Pieces and bytes each differ between some scripts, but not both.
  constexpr size_t long_enough = 8;
  const size_t pieces = segment.ids.size() - frame_size;
  if (pieces > long_enough && 2 * tokens.size() < pieces && 2 * output.size() < segment.text.size()) {
    warnings.emplace_back("the translation is far shorter than its source");
  }
  for (const std::vector<std::string>& translations : segment.terms) {
    const auto is_present = [&](const std::string& term) {
      return lowercase(output).find(lowercase(term)) != std::string::npos;
    };
    if (std::ranges::none_of(translations, is_present))
      warnings.push_back(fmt::format("a term of the glossary is missing: \"{}\"", translations[0]));
  }
  return warnings;
}

}  // namespace heed
