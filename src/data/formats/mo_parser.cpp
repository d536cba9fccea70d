#include "data/formats/mo_parser.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "data/formats/formats.hpp"
#include "io/encodings.hpp"
#include "io/lines.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr std::string_view little_endian_magic = "\xDE\x12\x04\x95";
constexpr std::string_view big_endian_magic = "\x95\x04\x12\xDE";

/// Looks up the strings of a .mo file, whose header and tables are made of 32-bit words.
class MoFile {
 public:
  explicit MoFile(TextStream& stream) : name_(stream.name()) {
    while (stream.read_bytes(bytes_)) {
      if (bytes_.size() > longest_line) refuse("{} is over {} MiB; split the catalogue", name_, longest_line >> 20U);
    }
    big_endian_ = bytes_.starts_with(big_endian_magic);
    if (!big_endian_ && !bytes_.starts_with(little_endian_magic)) {
      refuse("{} is not a compiled gettext catalogue; correct the file's extension, or the corpus's \"format\"", name_);
    }
    if (word(revision) >> 16U > 1) refuse("{} has an unknown revision of the .mo format; use its .po file", name_);
  }

  /// Calls take(original, translation) for each message.
  template <typename Take>
  void for_each(const Take& take) {
    for (size_t index = 0; index < word(string_count); ++index) {
      take(listed_string(originals, index), listed_string(translations, index));
    }
    const bool has_portable_strings = (word(revision) & 0xFFFFU) > 0;
    for (size_t index = 0; has_portable_strings && index < word(portable_count); ++index) {
      take(portable_string(portable_originals, index), portable_string(portable_translations, index));
    }
  }

 private:
  /// These are places in the header.
  enum Field : size_t {
    revision = 4,
    string_count = 8,
    originals = 12,
    translations = 16,
    macros = 32,
    portable_count = 36,
    portable_originals = 40,
    portable_translations = 44,
  };

  std::string_view slice(size_t at, size_t size) {
    // Tables can point at the same bytes again and again, which would make a small file endless.
    constexpr size_t most_rereading = 8;
    bytes_read_ += size;
    if (at + size > bytes_.size() || bytes_read_ > most_rereading * bytes_.size()) {
      refuse("{} is cut short or damaged; copy it again, or use its .po file", name_);
    }
    return std::string_view(bytes_).substr(at, size);
  }

  size_t word(size_t at) {
    const std::string_view four = slice(at, 4);
    size_t value = 0;
    for (size_t byte = 0; byte < 4; ++byte) {
      value = value << 8U | static_cast<unsigned char>(four[big_endian_ ? byte : 3 - byte]);
    }
    return value;
  }

  std::string listed_string(Field table, size_t index) {
    const size_t row = word(table) + 8 * index;
    return std::string(slice(word(row + 4), word(row)));
  }

  // A message with a macro such as <PRIu64> is stored in pieces, each followed by a macro's number.
  std::string portable_string(Field table, size_t index) {
    constexpr size_t no_macro = 0xFFFFFFFF;
    size_t row = word(word(table) + 4 * index);
    size_t at = word(row);
    std::string text;
    for (row += 4;; row += 8) {
      text += slice(at, word(row));
      at += word(row);
      if (word(row + 4) == no_macro) break;
      std::string macro = listed_string(macros, word(row + 4));
      std::erase(macro, '\0');
      text += macro == "I" ? macro : '<' + macro + '>';
    }
    if (text.ends_with('\0')) text.pop_back();
    return text;
  }

  std::string name_;
  std::string bytes_;
  bool big_endian_ = false;
  size_t bytes_read_ = 0;
};

// A context ends with the byte 4, and a zero byte comes between plural forms.
PoEntry entry_of(std::string_view original, std::string_view translation) {
  constexpr size_t most_forms = 32;
  PoEntry entry;
  if (const size_t end = original.find('\4'); end != std::string_view::npos) {
    entry.strings["msgctxt"] = original.substr(0, end);
    original.remove_prefix(end + 1);
  }
  const size_t singular_end = original.find('\0');
  entry.strings["msgid"] = original.substr(0, singular_end);
  if (singular_end == std::string_view::npos) {
    entry.strings["msgstr"] = translation;
    return entry;
  }
  entry.strings["msgid_plural"] = original.substr(singular_end + 1);
  for (size_t form = 0, at = 0; form < most_forms && at <= translation.size(); ++form) {
    const size_t end = std::min(translation.find('\0', at), translation.size());
    entry.strings[fmt::format("msgstr[{}]", form)] = translation.substr(at, end - at);
    at = end + 1;
  }
  return entry;
}

bool decode(std::string& text, Converter& converter) {
  const std::string bytes = std::exchange(text, {});
  std::string_view rest = bytes;
  const bool sound = converter.convert(rest, text) && rest.empty();
  converter.finish(text);
  return sound && valid_utf8_prefix(text) == text.size();
}

}  // namespace

bool looks_like_mo(std::string_view head) {
  return head.starts_with(little_endian_magic) || head.starts_with(big_endian_magic);
}

void parse_mo(TextStream& stream, const std::string& encoding, const std::function<void(PoEntry&)>& take) {
  std::string charset = encoding.empty() ? "UTF-8" : encoding;
  std::optional<Converter> converter(std::in_place, charset);
  int64_t number = 0;
  MoFile(stream).for_each([&](const std::string& original, const std::string& translation) {
    PoEntry entry = entry_of(original, translation);
    entry.line = ++number;
    if (original.empty()) {
      const std::string declared = po_header_value(translation, "charset=");
      const bool is_ascii = ascii_lowercase(declared).ends_with("ascii");
      if (encoding.empty() && !declared.empty() && !is_ascii && is_known_encoding(declared)) {
        converter.emplace(charset = declared);
      }
      // The header's fields that matter are ASCII, and a translator's name in it is often in another encoding.
      std::erase_if(entry.strings["msgstr"], [](unsigned char byte) { return byte >= 0x80; });
    }
    for (auto& [keyword, text] : entry.strings) {
      if (decode(text, *converter)) continue;
      refuse("{}, entry {}: not valid {}; name its encoding with \"encoding\" beside the file's name in the config",
             stream.name(), number, charset);
    }
    take(entry);
  });
}

}  // namespace heed
