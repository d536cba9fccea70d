#include "metrics/edit_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace heed {

EditTable::EditTable(int hypothesis_length, std::u32string_view reference) : reference_(reference) {
  const int columns = static_cast<int>(reference.size()) + 1;
  rows_.push_back({0, std::vector<int>(columns)});
  std::iota(rows_[0].costs.begin(), rows_[0].costs.end(), 0);

  // Under a steep diagonal the band widens, so that neighbouring rows still touch.
  constexpr int usual_reach = 25;
  const double slope = static_cast<double>(reference.size()) / std::max(hypothesis_length, 1);
  const int reach = slope / 2 > usual_reach ? static_cast<int>(std::ceil(slope / 2 + usual_reach)) : usual_reach;
  for (int row = 1; row <= hypothesis_length; ++row) {
    const int diagonal = static_cast<int>(row * slope);
    const int first = std::max(0, diagonal - reach);
    rows_.push_back({first, std::vector<int>(std::min(columns, diagonal + reach) - first)});
  }
}

int EditTable::cost(int row, int column) const {
  constexpr int unreachable = std::numeric_limits<int>::max() / 2;
  const int index = column - rows_[row].first_column;
  return index >= 0 && index < std::ssize(rows_[row].costs) ? rows_[row].costs[index] : unreachable;
}

int EditTable::distance(std::u32string_view hypothesis) {
  for (int row = 1; row < std::ssize(rows_); ++row) {
    int column = rows_[row].first_column;
    for (int& cell : rows_[row].costs) {
      const bool same = column > 0 && hypothesis[row - 1] == reference_[column - 1];
      cell =
          std::min({cost(row - 1, column - 1) + (same ? 0 : 1), cost(row - 1, column) + 1, cost(row, column - 1) + 1});
      ++column;
    }
  }
  return rows_.back().costs.back();
}

EditAlignment EditTable::align(std::u32string_view hypothesis) {
  distance(hypothesis);
  int row = static_cast<int>(hypothesis.size());
  int column = static_cast<int>(reference_.size());
  EditAlignment alignment{std::vector<int>(column), std::vector<bool>(row), std::vector<bool>(column)};
  // Ties go to a substitution, then to a deletion. The order decides which shifts are tried.
  while (row > 0 && column > 0) {
    const bool same = hypothesis[row - 1] == reference_[column - 1];
    if (cost(row, column) == cost(row - 1, column - 1) + (same ? 0 : 1)) {
      alignment.ends[--column] = row--;
      alignment.hypothesis_matched[row] = same;
      alignment.reference_matched[column] = same;
    } else if (cost(row, column) == cost(row - 1, column) + 1) {
      --row;
    } else {
      alignment.ends[--column] = row;
    }
  }
  return alignment;
}

}  // namespace heed
