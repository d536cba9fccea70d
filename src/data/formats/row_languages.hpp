#pragma once

#include <map>
#include <optional>
#include <string>

#include "data/formats/columns.hpp"
#include "data/formats/direction.hpp"
#include "data/pairs.hpp"

namespace heed {

/// Follows the language codes in a table's rows or a file's records: turns round the pairs that run the other way, and
/// leaves out those of other languages.
class RowLanguages {
 public:
  /// Swaps the sides of `choice` if the first of the `sample` that fits runs the other way. `wanted` has standard tags.
  RowLanguages(ColumnChoice& choice, Rows sample, Languages wanted);

  /// Takes the cells of the choice's `codes`, which are empty where it has none. Returns false to leave the pair out.
  bool fit(TextPair& pair, const std::string& source_code, const std::string& target_code);

  /// Refuses if no row had the wanted languages. With `notices`, logs what was turned round or left out.
  void finish(const std::string& name, bool notices) const;

 private:
  std::optional<Direction> direction_of(const std::string& source_code, const std::string& target_code);

  Languages wanted_;
  bool active_;
  bool one_column_;
  /// One column's "en-de" gives its languages in the order of the text's columns, and the source may be the later.
  bool source_is_later_;
  std::map<std::pair<std::string, std::string>, std::optional<Direction>> known_;
  int64_t kept_ = 0;
  int64_t turned_ = 0;
  int64_t left_out_ = 0;
  /// This is the first pair that was left out, after its codes.
  NumberedRow foreign_;
};

}  // namespace heed
