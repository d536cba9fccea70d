#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "data/corpus_config.hpp"

namespace heed {

enum class Side : uint8_t { none, source, target };

/// Holds what a header's cell, or a JSON field's name, says of its column.
struct ColumnName {
  /// This is a standard tag, or empty.
  std::string language;
  /// The language has its name here, and not only a code, which may be an ordinary word.
  bool spelled_out = false;
  Side side = Side::none;
  /// This is 3 for "source" and "target", and down to 1 for "input" and "ref", which often mean something else.
  int sureness = 0;
  /// It has a word such as "text" or "sentence".
  bool text = false;
  /// It has a word such as "id" or "comment", for something that is no side of a pair.
  bool aside = false;
  /// It has a word such as "lang", for a column that gives each row's language.
  bool codes = false;
  /// It has no word but such known ones.
  bool exact = false;
  /// The name holds this number, as "text2" does, or 0.
  int number = 0;

  bool is_known() const { return !language.empty() || side != Side::none || (exact && (text || aside || codes)); }
};

/// `wanted` has standard tags. A sentence, or a long cell, says nothing.
ColumnName read_column_name(std::string_view cell, const Languages& wanted);

/// Tells whether two cells name different things. Cells that name the same, as "English" and "Inglés" do, are a pair.
bool name_different_things(const ColumnName& first, const ColumnName& second, const Languages& wanted);

/// Tells whether a standard tag is one of the `wanted` languages, or a variety of one.
bool is_wanted(const std::string& tag, const Languages& wanted);

}  // namespace heed
