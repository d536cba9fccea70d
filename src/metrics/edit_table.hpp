#pragma once

#include <string_view>
#include <vector>

namespace heed {

/// A cheapest way to edit a hypothesis into its reference.
struct EditAlignment {
  /// For each reference word, how many hypothesis words come up to and including its partner.
  std::vector<int> ends;
  std::vector<bool> hypothesis_matched;
  std::vector<bool> reference_matched;
};

/// Levenshtein's table, kept to the band around the diagonal that sacreBLEU searches, so its size is linear.
class EditTable {
 public:
  /// For hypotheses of one length. `reference` must outlive the table.
  EditTable(int hypothesis_length, std::u32string_view reference);

  int distance(std::u32string_view hypothesis);
  EditAlignment align(std::u32string_view hypothesis);

 private:
  struct Row {
    int first_column;
    std::vector<int> costs;
  };

  /// Of editing the first `row` words into the reference's first `column`.
  int cost(int row, int column) const;

  std::u32string_view reference_;
  std::vector<Row> rows_;
};

}  // namespace heed
