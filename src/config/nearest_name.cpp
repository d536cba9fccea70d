#include <algorithm>
#include <numeric>

#include "config/schema.hpp"

namespace heed {
namespace {

// Edit distance as a share of the longer text.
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

// "lr" for "learning_rate", or "steps" for "max_steps".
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
  return unlikeness(typed_leaf, known_leaf) * (related ? 0.4 : 1) +
         0.5 * unlikeness(typed.substr(0, typed_cut), known.substr(0, known_cut));
}

}  // namespace

std::string nearest_name(std::string_view name, const std::vector<std::string>& known) {
  std::string typed(name.substr(0, 200));
  for (char& letter : typed) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return *std::ranges::min_element(known, {}, [&](const std::string& other) { return distance(typed, other); });
}

}  // namespace heed
