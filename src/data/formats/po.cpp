#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/formats.hpp"
#include "io/lines.hpp"
#include "text/clean.hpp"
#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// The word after `label` in a catalogue's header.
std::string header_value(std::string_view header, std::string_view label) {
  const size_t at = header.find(label);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = header.substr(at + label.size());
  return std::string(trim(rest.substr(0, rest.find_first_of("\\\"\n;"))));
}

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
  if (letter == 'n') return '\n';
  return std::string_view("abfrtv").find(letter) == std::string_view::npos ? letter : ' ';
}

// False unless `text` is quoted strings alone.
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

class Catalogue {
 public:
  Catalogue(PairFile file, const PairSink& sink)
      : lines_(std::move(file.stream)),
        languages_(file.languages),
        reversed_(file.config.source_column == "msgstr" || file.config.target_column == "msgid"),
        direction_given_(!file.config.source_column.empty() || !file.config.target_column.empty()),
        notices_(file.notices),
        sink_(&sink) {}

  void read() {
    for (std::string line; lines_.next(line);) {
      if (!is_blank(line)) take_line(trim(line));
    }
    finish_entry();
    if (notices_)
      log::info("{}: left out {} fuzzy, {} untranslated and {} obsolete entries", lines_.name(), fuzzy_count_,
                untranslated_, obsolete_);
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
      if (keyword_ == "msgid") line_ = lines_.line_number();
    }
    if (keyword_ == "domain") return;
    constexpr size_t most_forms = 32;
    std::string& value = strings_[keyword_];
    if (!is_po_keyword(keyword_) || !append_strings(line, value) || value.size() > longest_line ||
        strings_.size() > most_forms) {
      refuse("{}, line {}: not a gettext entry; expected msgid or msgstr, and a string in double quotes", lines_.name(),
             lines_.line_number());
    }
  }

  void take_comment(std::string_view line) {
    if (line.starts_with("#,") && line.find("fuzzy") != std::string_view::npos) fuzzy_ = true;
    if (line.starts_with("#~")) fuzzy_ = false;  // The flag was this obsolete entry's.
    if (line.starts_with("#~ msgid ")) ++obsolete_;
  }

  void finish_entry() {
    if (strings_.contains("msgid") && strings_["msgid"].empty()) {
      take_header(strings_["msgstr"]);
    } else if (fuzzy_) {
      ++fuzzy_count_;
    } else if (strings_.contains("msgid_plural")) {
      emit(strings_["msgid"], strings_["msgstr[0]"]);
      if (strings_.contains("msgstr[1]")) emit(strings_["msgid_plural"], strings_["msgstr[1]"]);
    } else if (strings_.contains("msgid")) {
      emit(strings_["msgid"], strings_["msgstr"]);
    }
    strings_.clear();
    keyword_.clear();
    fuzzy_ = false;
  }

  // A French catalogue trains French to English too, if the config's languages say so.
  void take_header(const std::string& header) {
    const std::string language = header_value('\n' + header, "\nLanguage:");
    if (!direction_given_)
      reversed_ = language_match(language, languages_.source) > language_match(language, languages_.target);
  }

  void emit(const std::string& original, const std::string& translation) {
    if (translation.empty()) {
      ++untranslated_;
      return;
    }
    if (valid_utf8_prefix(original) < original.size() || valid_utf8_prefix(translation) < translation.size()) {
      refuse("{}, line {}: its escapes do not make UTF-8; write the characters themselves", lines_.name(), line_);
    }
    TextPair pair{reversed_ ? translation : original, reversed_ ? original : translation, line_};
    (*sink_)(pair);
  }

  LineReader lines_;
  Languages languages_;
  bool reversed_;
  bool direction_given_;
  bool notices_;
  const PairSink* sink_;
  std::map<std::string, std::string> strings_;
  std::string keyword_;
  bool fuzzy_ = false;
  int64_t line_ = 0;
  int64_t fuzzy_count_ = 0;
  int64_t untranslated_ = 0;
  int64_t obsolete_ = 0;
};

}  // namespace

void read_po(PairFile file, const PairSink& sink) {
  file.stream->assume(header_value(file.stream->peek(), "charset="));
  Catalogue(std::move(file), sink).read();
}

}  // namespace heed
