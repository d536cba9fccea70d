#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "io/text_stream.hpp"

namespace heed {

/// One entry of a gettext catalogue.
struct PoEntry {
  /// Maps each keyword, such as "msgid" or "msgstr[0]", to its string. Escapes are resolved, and may not make UTF-8.
  std::map<std::string, std::string> strings;
  /// gettext marks a translation that needs review as fuzzy.
  bool fuzzy = false;
  /// The msgid is on this line.
  int64_t line = 0;
  /// These are the lines of its flags, or 0; of its first keyword or previous msgid; and of its msgstr's start and end.
  int64_t flags_line = 0;
  int64_t first_line = 0;
  int64_t msgstr_line = 0;
  int64_t last_line = 0;
  /// The comments that begin with "#," list these, such as "fuzzy, c-format".
  std::string flags;
};

/// Streams a catalogue's entries through `take`, in the encoding that its header declares. The header is the entry
/// with an empty msgid. Returns the number of obsolete entries, which are comments and so are not passed on.
int64_t parse_po(std::unique_ptr<TextStream> stream, const std::function<void(PoEntry&)>& take);

/// Returns the word after `label`, such as "charset=", in a catalogue's header.
std::string po_header_value(std::string_view header, std::string_view label);

}  // namespace heed
