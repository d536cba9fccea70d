#pragma once

#include <functional>
#include <string>
#include <vector>

#include "data/formats/columns.hpp"
#include "data/formats/formats.hpp"
#include "data/formats/json_values.hpp"

namespace heed {

/// An object or array that may hold a pair, after the nodes that it lies in. The first is an outermost value.
using JsonPath = std::vector<const JsonNode*>;

/// Says where a JSON file's records stand, and which of their fields hold the pair.
struct RecordLayout {
  /// The records lie this deep in an outermost value, which is itself a record if this is 0.
  size_t depth = 0;
  /// The records are the items of arrays, and not the members of objects.
  bool in_arrays = true;
  /// These are the dotted names of the fields that `columns` counts.
  Row fields;
  /// This has the first records' values for those fields.
  std::vector<NumberedRow> sample;
  ColumnChoice columns;
  /// Records that are arrays may start with this many titles and headers, as a table does.
  size_t skipped = 0;
};

/// Finds the records from a file's first outermost values, and refuses what is ambiguous.
RecordLayout find_records(const std::vector<JsonNode>& first, const PairFile& file, const std::string& name);

/// Passes each record of an outermost value to `take`, in order.
void for_each_record(const JsonNode& value, const RecordLayout& layout,
                     const std::function<void(const JsonPath&)>& take);

/// Returns the scalar of that dotted name, or null.
const JsonNode* find_field(const JsonNode& record, std::string_view name);

/// Looks in the record, and then in the objects around it, which may state the languages once for all.
std::string inherited_field(const JsonPath& record, std::string_view name);

/// Turns {"en": ["a", "b"], "de": ["x", "y"]} into a list of records, wherever it stands outside an array.
void turn_columns_into_records(JsonNode& value, const PairFile& file, const std::string& name);

}  // namespace heed
