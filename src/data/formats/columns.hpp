#pragma once

#include <optional>
#include <string>

#include "data/formats/column_contents.hpp"

namespace heed {

/// Says which columns belong to the two sides, counting from 0.
struct Columns {
  std::optional<size_t> source;
  std::optional<size_t> target;

  bool complete() const { return source && target; }
};

/// The first rows of a table, or the first records of a JSON file, from which the columns are chosen.
struct TableSample {
  /// This is empty if there is no header.
  Row names;
  Rows rows;
  size_t width = 0;
  /// Messages start with this file and line.
  std::string place;
};

struct ColumnChoice {
  size_t source = 0;
  size_t target = 1;
  /// These columns give the language of each row's source and target. They are the same one if it holds "en-de", or a
  /// language that may be either side's.
  Columns codes;
  /// The config or the header named both columns.
  bool by_name = false;
  /// Both columns hold text.
  bool texts = false;
};

/// Returns the languages with standard tags, as the rules for columns compare them.
Languages standard_tags(const Languages& languages);

/// Returns the columns that the config gives by number.
Columns numbered_columns(const CorpusConfig& config);

/// Returns the columns that the config gives by one of these names.
Columns named_columns(const Row& names, const CorpusConfig& config);

/// Applies the rules of docs/data.md, and refuses if they leave a doubt. `wanted` has standard tags.
/// These rules decide which pairs a config trains on, so a change here must raise the cache's preparation_version.
ColumnChoice choose_columns(const TableSample& table, const CorpusConfig& config, const Languages& wanted);

/// Shortens the list and its names, to fit a message.
std::string quoted_list(const Row& names);

}  // namespace heed
