#pragma once

#include <span>
#include <string>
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

/// Keeps Levenshtein's table to the band around the diagonal that sacreBLEU searches, so its size is linear. It is
/// filled from both ends, so that the cost of trying a change depends on the change's length and not on the line's.
class EditTable {
 public:
  /// One table serves hypotheses of one length.
  EditTable(int hypothesis_length, std::u32string_view reference);

  /// Fills the table for a hypothesis, which the other calls then refer to.
  EditAlignment align(std::u32string_view hypothesis);
  int distance() const { return from_start_.rows.back().costs.back(); }
  /// Returns the distance that the hypothesis would have with `words` written over its own from `first` on.
  int distance_with(int first, std::u32string_view words);

 private:
  /// Holds the costs of editing so many words into each start of the reference that lies in the band.
  struct Row {
    int first_column;
    std::vector<int> costs;

    int end_column() const { return first_column + static_cast<int>(costs.size()); }
    int at(int column) const;
  };

  struct Table {
    std::u32string reference;
    std::vector<Row> rows;
  };

  /// Takes `work_` from the row before `row` to that one, whose word is `word`. Returns the row's costs.
  std::span<const int> advance(const Table& table, int row, char32_t word);
  void start_from(const Row& row);
  void fill(Table& table, std::u32string_view hypothesis);

  Table from_start_;
  /// This is the table of both texts read backwards.
  Table from_end_;
  /// This is one row at its full width.
  std::vector<int> work_;
};

}  // namespace heed
