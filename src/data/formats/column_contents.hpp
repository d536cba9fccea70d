#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/corpus_config.hpp"

namespace heed {

using Row = std::vector<std::string>;

struct NumberedRow {
  Row cells;
  /// The row starts on this line.
  int64_t line = 0;
};

using Rows = std::span<const NumberedRow>;

/// A table's columns, and a list of records' fields, are judged by this many of the first rows.
constexpr size_t rows_to_judge_by = 200;

/// Returns the cell cleaned, and only its two ends if it is long. A cell that the row lacks is empty.
std::string cell_at(const Row& row, size_t column);

// These judge a cell from cell_at().

/// A figure has digits and no letters, as numbers, dates and times do.
bool is_figure(const std::string& cell);
/// A key is one ASCII word with a digit or an inner mark, such as "s-0042", "menu.open" or an address.
bool is_key(const std::string& cell);
/// Closing quotes and brackets may follow the stop.
bool ends_in_stop(const std::string& cell);
/// A sentence ends in a stop, or has five words or more.
bool is_sentence(const std::string& cell);

/// Says what most cells of a column hold. Only the first three can be a side of the pair.
enum class Contents : uint8_t {
  sentences,
  phrases,
  /// These are a few words without a stop.
  words,
  nothing,
  figures,
  keys,
  /// These are the codes or names of each row's language.
  languages,
  /// These are a few short values that repeat.
  labels,
  /// These are credits and notes after the text, or a few words beside sentences.
  remarks,
};

inline bool is_text(Contents contents) { return contents <= Contents::words; }

/// Judges each of `width` columns. `wanted` has standard tags.
std::vector<Contents> judge_columns(Rows rows, size_t width, const Languages& wanted);

}  // namespace heed
