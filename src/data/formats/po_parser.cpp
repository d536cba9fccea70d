#include "data/formats/po_parser.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "io/lines.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

// Takes one C escape, after its backslash, from the front of `text`.
char take_escape(std::string_view& text) {
  const char letter = text.front();
  const bool hexadecimal = letter == 'x';
  const std::string_view digits = hexadecimal ? text.substr(1, 2) : text.substr(0, 3);
  unsigned value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, hexadecimal ? 16 : 8);
  if (error == std::errc()) {
    text.remove_prefix(end - text.data());
    return static_cast<char>(value);
  }
  text.remove_prefix(1);
  const size_t control = std::string_view("abtnvfr").find(letter);
  return control == std::string_view::npos ? letter : static_cast<char>('\a' + control);
}

// Returns false unless `text` is quoted strings alone.
bool append_strings(std::string_view text, std::string& value) {
  while (text.starts_with('"')) {
    text.remove_prefix(1);
    while (!text.starts_with('"')) {
      if (text.size() < 2) return false;
      const char byte = text.front();
      text.remove_prefix(1);
      value += byte == '\\' ? take_escape(text) : byte;
    }
    text = trim(text.substr(1));
    if (text.empty()) return true;
  }
  return false;
}

bool is_po_keyword(std::string_view word) {
  return word == "msgctxt" || word == "msgid" || word == "msgid_plural" || word == "msgstr" ||
         (word.starts_with("msgstr[") && word.ends_with(']'));
}

class PoParser {
 public:
  PoParser(std::unique_ptr<TextStream> stream, const std::function<void(PoEntry&)>& take)
      : lines_(std::move(stream)), take_(&take) {}

  /// Returns the number of obsolete entries.
  int64_t read() {
    for (std::string line; lines_.next(line);) {
      if (!is_blank(line)) take_line(trim(line));
    }
    finish_entry();
    return obsolete_;
  }

 private:
  void take_line(std::string_view line) {
    const bool translated = keyword_.starts_with("msgstr");
    if (translated && !line.starts_with('"') && !line.starts_with("msgstr")) finish_entry();
    if (line.starts_with('#')) {
      take_comment(line);
      return;
    }
    if (!line.starts_with('"')) {
      const size_t quote = std::min(line.find('"'), line.size());
      keyword_ = clean_text(line.substr(0, quote));
      line.remove_prefix(quote);
      if (entry_.strings.contains(keyword_))
        refuse("{}, line {}: {} comes twice in one entry; each needs a msgid and a msgstr", lines_.name(),
               lines_.line_number(), keyword_);
      if (keyword_ == "msgid") entry_.line = lines_.line_number();
    }
    if (keyword_ == "domain") return;
    entry_.last_line = lines_.line_number();
    if (entry_.first_line == 0) entry_.first_line = entry_.last_line;
    if (entry_.msgstr_line == 0 && keyword_.starts_with("msgstr")) entry_.msgstr_line = entry_.last_line;
    constexpr size_t most_forms = 32;
    std::string& value = entry_.strings[keyword_];
    if (!is_po_keyword(keyword_) || !append_strings(line, value) || value.size() > longest_line ||
        entry_.strings.size() > most_forms) {
      refuse("{}, line {}: not a gettext entry; expected msgid or msgstr, and a string in double quotes", lines_.name(),
             lines_.line_number());
    }
  }

  void take_comment(std::string_view line) {
    if (line.starts_with("#,")) {
      entry_.flags += line.substr(1);
      entry_.flags_line = lines_.line_number();
      entry_.fuzzy |= line.find("fuzzy") != std::string_view::npos;
    }
    if (line.starts_with("#|") && entry_.first_line == 0) entry_.first_line = lines_.line_number();
    if (line.starts_with("#~") && entry_.strings.empty()) entry_ = {};  // The flags were this obsolete entry's.
    if (line.starts_with("#~ msgid ")) ++obsolete_;
  }

  void finish_entry() {
    if (!entry_.strings.empty() || entry_.fuzzy) (*take_)(entry_);
    entry_ = {};
    keyword_.clear();
  }

  LineReader lines_;
  const std::function<void(PoEntry&)>* take_;
  PoEntry entry_;
  std::string keyword_;
  int64_t obsolete_ = 0;
};

}  // namespace

std::string po_header_value(std::string_view header, std::string_view label) {
  const size_t at = header.find(label);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = header.substr(at + label.size());
  return std::string(trim(rest.substr(0, rest.find_first_of("\\\"\n;"))));
}

int64_t parse_po(std::unique_ptr<TextStream> stream, const std::function<void(PoEntry&)>& take) {
  stream->assume(po_header_value(stream->peek(), "charset="));
  return PoParser(std::move(stream), take).read();
}

}  // namespace heed
