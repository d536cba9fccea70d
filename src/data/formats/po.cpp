#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/formats.hpp"
#include "data/formats/po_parser.hpp"
#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Makes pairs of a catalogue's finished translations, and counts the entries that it leaves out.
class Catalogue {
 public:
  Catalogue(const PairFile& file, const PairSink& sink)
      : name_(file.stream->name()),
        languages_(file.languages),
        reversed_(file.config.source_column == "msgstr" || file.config.target_column == "msgid"),
        direction_given_(!file.config.source_column.empty() || !file.config.target_column.empty()),
        sink_(&sink) {}

  void take(PoEntry& entry) {
    auto& strings = entry.strings;
    if (strings.contains("msgid") && strings["msgid"].empty()) {
      take_header(strings["msgstr"]);
    } else if (entry.fuzzy) {
      ++fuzzy_;
    } else if (strings.contains("msgid_plural")) {
      emit(strings["msgid"], strings["msgstr[0]"], entry.line);
      if (strings.contains("msgstr[1]")) emit(strings["msgid_plural"], strings["msgstr[1]"], entry.line);
    } else if (strings.contains("msgid")) {
      emit(strings["msgid"], strings["msgstr"], entry.line);
    }
  }

  void log_left_out(int64_t obsolete) const {
    log::info("{}: left out {} fuzzy, {} untranslated and {} obsolete entries", name_, fuzzy_, untranslated_, obsolete);
  }

 private:
  // A French catalogue trains French to English too, if the config's languages say so.
  void take_header(const std::string& header) {
    if (direction_given_) return;
    const std::string language = po_header_value('\n' + header, "\nLanguage:");
    reversed_ = language_match(language, languages_.source) > language_match(language, languages_.target);
  }

  void emit(const std::string& original, const std::string& translation, int64_t line) {
    if (translation.empty()) {
      ++untranslated_;
      return;
    }
    if (valid_utf8_prefix(original) < original.size() || valid_utf8_prefix(translation) < translation.size()) {
      refuse("{}, line {}: its escapes do not make UTF-8; write the characters themselves", name_, line);
    }
    TextPair pair{reversed_ ? translation : original, reversed_ ? original : translation, line};
    (*sink_)(pair);
  }

  std::string name_;
  Languages languages_;
  bool reversed_;
  bool direction_given_;
  const PairSink* sink_;
  int64_t fuzzy_ = 0;
  int64_t untranslated_ = 0;
};

}  // namespace

bool looks_like_po(std::string_view head) {
  const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
  return (head.starts_with("msgid \"") || has("\nmsgid \"")) && has("\nmsgstr");
}

void read_po(PairFile file, const PairSink& sink) {
  Catalogue catalogue(file, sink);
  const int64_t obsolete = parse_po(std::move(file.stream), [&](PoEntry& entry) { catalogue.take(entry); });
  if (file.notices) catalogue.log_left_out(obsolete);
}

}  // namespace heed
