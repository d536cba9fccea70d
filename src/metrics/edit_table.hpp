#pragma once

#include <string_view>
#include <vector>

namespace heed {

/// Describes a cheapest way to edit a hypothesis into its reference.
struct EditAlignment {
  /// Counts, for each reference word, the hypothesis words up to and including its partner.
  std::vector<int> ends;
  std::vector<bool> hypothesis_matched;
  std::vector<bool> reference_matched;
};

/// Keeps Levenshtein's table to the band around the diagonal that sacreBLEU searches, so its size is linear.
class EditTable {
 public:
  /// One table serves hypotheses of one length. `reference` must outlive the table.
  EditTable(int hypothesis_length, std::u32string_view reference);

  int distance(std::u32string_view hypothesis);
  EditAlignment align(std::u32string_view hypothesis);

 private:
  struct Row {
    int first_column;
    std::vector<int> costs;
  };

  /// Returns the cost of editing the first `row` words into the reference's first `column`.
  int cost(int row, int column) const;

  std::u32string_view reference_;
  std::vector<Row> rows_;
};

}  // namespace heed
