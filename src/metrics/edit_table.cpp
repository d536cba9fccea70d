#include "metrics/edit_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace heed {
namespace {

/// Two of these can be added without overflow.
constexpr int unreachable = std::numeric_limits<int>::max() / 4;

}  // namespace

EditTable::EditTable(int hypothesis_length, std::u32string_view reference)
    : from_start_{.reference = std::u32string(reference)},
      from_end_{.reference = std::u32string(reference.rbegin(), reference.rend())},
      work_(reference.size() + 1) {
  const int columns = static_cast<int>(work_.size());
  from_start_.rows.push_back({0, work_});

  // Under a steep diagonal the band widens, so that neighbouring rows still touch.
  constexpr int usual_reach = 25;
  const double slope = static_cast<double>(reference.size()) / std::max(hypothesis_length, 1);
  const int reach = slope / 2 > usual_reach ? static_cast<int>(std::ceil(slope / 2 + usual_reach)) : usual_reach;
  for (int row = 1; row <= hypothesis_length; ++row) {
    const int diagonal = static_cast<int>(row * slope);
    const int first = std::max(0, diagonal - reach);
    from_start_.rows.push_back({first, std::vector<int>(std::min(columns, diagonal + reach) - first)});
  }
  // A change ends after the first word at the earliest, so nothing needs the mirror of row 0.
  for (int row = hypothesis_length; row > 0; --row) {
    from_end_.rows.push_back({columns - from_start_.rows[row].end_column(), from_start_.rows[row].costs});
  }
}

int EditTable::Row::at(int column) const {
  return column >= first_column && column < end_column() ? costs[column - first_column] : unreachable;
}

void EditTable::start_from(const Row& row) { std::ranges::copy(row.costs, work_.begin() + row.first_column); }

std::span<const int> EditTable::advance(const Table& table, int row, char32_t word) {
  const Row& previous = table.rows[row - 1];
  const int first = table.rows[row].first_column;
  const int end = table.rows[row].end_column();
  for (int column = previous.end_column(); column < end; ++column) work_[column] = unreachable;

  int diagonal = first > previous.first_column ? work_[first - 1] : unreachable;
  int left = unreachable;
  for (int column = first; column < end; ++column) {
    const int above = work_[column];
    const bool same = column > 0 && word == table.reference[column - 1];
    left = std::min(std::min(diagonal + (same ? 0 : 1), above + 1), left + 1);
    work_[column] = left;
    diagonal = above;
  }
  return std::span(work_).subspan(first, end - first);
}

void EditTable::fill(Table& table, std::u32string_view hypothesis) {
  if (table.rows.empty()) return;
  std::iota(table.rows[0].costs.begin(), table.rows[0].costs.end(), 0);
  start_from(table.rows[0]);
  for (int row = 1; row < std::ssize(table.rows); ++row) {
    std::ranges::copy(advance(table, row, hypothesis[row - 1]), table.rows[row].costs.begin());
  }
}

int EditTable::distance_with(int first, std::u32string_view words) {
  int row = first;
  start_from(from_start_.rows[row]);
  for (const char32_t word : words) advance(from_start_, ++row, word);
  // Every way through the table crosses this row, and the rest of it is unchanged.
  const std::vector<int>& rest = from_end_.rows[from_end_.rows.size() - row].costs;
  return std::transform_reduce(
      rest.rbegin(), rest.rend(), work_.begin() + from_start_.rows[row].first_column, unreachable,
      [](int a, int b) { return std::min(a, b); }, std::plus());
}

EditAlignment EditTable::align(std::u32string_view hypothesis) {
  fill(from_start_, hypothesis);
  fill(from_end_, std::u32string(hypothesis.rbegin(), hypothesis.rend()));
  const std::vector<Row>& rows = from_start_.rows;
  int row = static_cast<int>(hypothesis.size());
  int column = static_cast<int>(from_start_.reference.size());
  EditAlignment alignment{std::vector<int>(column), std::vector<bool>(row), std::vector<bool>(column)};
  // Ties go to a substitution, then to a deletion. The order decides which shifts are tried.
  while (row > 0 && column > 0) {
    const bool same = hypothesis[row - 1] == from_start_.reference[column - 1];
    if (rows[row].at(column) == rows[row - 1].at(column - 1) + (same ? 0 : 1)) {
      alignment.ends[--column] = row--;
      alignment.hypothesis_matched[row] = same;
      alignment.reference_matched[column] = same;
    } else if (rows[row].at(column) == rows[row - 1].at(column) + 1) {
      --row;
    } else {
      alignment.ends[--column] = row;
    }
  }
  return alignment;
}

}  // namespace heed
