#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace heed {

/// Says which of a gettext entry's numbered translations go with its two originals.
struct PluralForms {
  size_t singular = 0;
  /// The singular's form serves larger numbers too, as 21 in Russian, or all of them in Japanese.
  bool singular_is_shared = false;
  /// A form for one number alone, such as "no files" or "both files", does not translate the plural, and is not here.
  std::vector<size_t> plurals;
};

/// Finds the forms from a header's formula in C, such as "n==1 ? 0 : n<5 ? 1 : 2". Returns nothing if it is no formula,
/// or has over 1,000 bytes.
std::optional<PluralForms> plural_forms(std::string_view formula);

/// Gives the usual order of `count` forms, for a catalogue with no formula.
PluralForms usual_plural_forms(size_t count);

}  // namespace heed
