#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/corpus_config.hpp"

namespace heed {

using Row = std::vector<std::string>;

/// Says which columns hold the two sides, counting from 0.
struct Columns {
  std::optional<size_t> source;
  std::optional<size_t> target;

  bool complete() const { return source && target; }
};

/// Returns the columns that the config gives by number.
Columns numbered_columns(const CorpusConfig& config);

/// Finds the columns that `names` identify: by the config's own names, else by its languages, else by words such as
/// "source".
Columns named_columns(const Row& names, const CorpusConfig& config, const Languages& languages);

/// These tell whether a header's cell stands for a language or a side, as "de", "German text" and "tgt" do.
bool names_a_language(std::string_view cell);
bool names_a_side(std::string_view cell);

/// Takes each side from `first`, or from `second` where `first` lacks it.
Columns either(const Columns& first, const Columns& second);

/// Completes `columns` from `candidates`, in their order, as far as they go.
Columns with_defaults(Columns columns, const std::vector<size_t>& candidates);

/// Refuses if the config gives a column by a name that `names` lack, or its language is absent among other languages.
void check_names(const Row& names, const CorpusConfig& config, const Languages& languages, std::string_view place);

/// Shortens the list and its names, to fit a message.
std::string quoted_list(const Row& names);

}  // namespace heed
