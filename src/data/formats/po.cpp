#include <charconv>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/direction.hpp"
#include "data/formats/formats.hpp"
#include "data/formats/mo_parser.hpp"
#include "data/formats/plural_forms.hpp"
#include "data/formats/po_parser.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

// `label` is in lower case, and has no spaces; the header's may differ in both.
std::string header_value(std::string header, std::string_view label) {
  std::erase(header.insert(0, 1, '\n'), ' ');
  const size_t at = ascii_lowercase(header).find(label);
  return at == std::string::npos ? "" : po_header_value(header.substr(at + label.size()), "");
}

/// Makes pairs of a catalogue's finished translations, and counts the entries that it leaves out.
class Catalogue {
 public:
  Catalogue(const PairFile& file, const PairSink& sink)
      : name_(file.stream->name()),
        languages_(file.languages),
        reversed_(file.config.source_column == "msgstr" || file.config.target_column == "msgid"),
        direction_given_(file.config.gives_a_column()),
        notices_(file.notices),
        sink_(&sink) {}

  void take(PoEntry& entry) {
    auto& strings = entry.strings;
    if (strings.contains("msgid") && strings["msgid"].empty()) {
      if (!strings.contains("msgctxt")) take_header(strings["msgstr"]);
    } else if (entry.fuzzy) {
      ++fuzzy_;
    } else if (strings.contains("msgid_plural")) {
      take_plural(entry);
    } else if (strings.contains("msgid")) {
      emit(strings["msgid"], strings["msgstr"], entry.line);
    }
  }

  void log_left_out(int64_t obsolete) const {
    log::info("{}: left out {} fuzzy, {} untranslated and {} obsolete entries", name_, fuzzy_, untranslated_, obsolete);
  }

 private:
  void take_header(const std::string& header) {
    forms_ = plural_forms(header_value(header, "plural="));
    const std::string count = header_value(header, "nplurals=");
    std::from_chars(count.data(), count.data() + count.size(), form_count_);
    const Languages declared{header_value(header, "\nx-source-language:"), header_value(header, "\nlanguage:")};
    names_its_source_ = !declared.source.empty();
    if (!direction_given_) choose_direction(declared);
    if (!notices_) return;
    const std::string& wanted = reversed_ ? languages_.source : languages_.target;
    warn_of_other_variety(name_, declared.target, wanted);
    if (languages_contradict(declared.target, wanted)) {
      log::warn("{}: its Language is \"{}\", but the config's columns make it \"{}\"", name_, declared.target, wanted);
    }
  }

  // A French catalogue trains French to English too, if the config's languages say so.
  void choose_direction(const Languages& declared) {
    // Few catalogues name the language of their msgid, which by custom is English.
    std::optional<Direction> direction;
    if (!names_its_source_ && languages_contradict(declared.target, "en")) {
      direction = direction_for({"en", declared.target}, languages_);
    }
    if (!direction) direction = direction_for(declared, languages_);
    if (!direction) {
      refuse(
          "{}: its Language is \"{}\"{}, but the config has \"{}\" and \"{}\". Use another catalogue, or correct "
          "data.source_language and data.target_language. If the header is wrong, set \"source_column\": \"msgid\"",
          name_, declared.target, names_its_source_ ? fmt::format(", from \"{}\"", declared.source) : "",
          languages_.source, languages_.target);
    }
    reversed_ = direction == Direction::reversed;
  }

  void warn_unless_customary() const {
    const std::string& language = reversed_ ? languages_.target : languages_.source;
    if (direction_given_ || names_its_source_ || !languages_contradict(language, "en")) return;
    log::warn(
        "{}: its msgid is taken for \"{}\", though most are English. Check the first pair, and set \"source_column\" "
        "to \"msgid\" or \"msgstr\" to settle it",
        name_, language);
  }

  void take_plural(PoEntry& entry) {
    const auto keyword = [](size_t form) { return fmt::format("msgstr[{}]", form); };
    size_t count = 0;
    while (entry.strings.contains(keyword(count))) ++count;
    // An entry with more forms than the header has was not written by its formula.
    const PluralForms forms = forms_ && count <= form_count_ ? *forms_ : usual_plural_forms(count);
    const std::string& singular = entry.strings["msgid"];
    const std::string& translation = entry.strings[keyword(forms.singular)];
    // The "%d files" of a form that serves other numbers too does not translate "One file".
    const auto has_number = [](const std::string& text) { return text.find_first_of("%{") != std::string::npos; };
    if (!forms.singular_is_shared || has_number(singular) || !has_number(translation)) {
      emit(singular, translation, entry.line);
    }
    std::set<std::string_view> given;
    for (const size_t form : forms.plurals) {
      const std::string& plural = entry.strings[keyword(form)];
      if (form < count && given.insert(plural).second) emit(entry.strings["msgid_plural"], plural, entry.line);
    }
  }

  void emit(const std::string& original, const std::string& translation, int64_t line) {
    if (translation.empty()) {
      ++untranslated_;
      return;
    }
    if (valid_utf8_prefix(original) < original.size() || valid_utf8_prefix(translation) < translation.size()) {
      refuse("{}, line {}: its escapes do not make UTF-8; write the characters themselves", name_, line);
    }
    if (++pairs_ == 1 && notices_) warn_unless_customary();
    TextPair pair{reversed_ ? translation : original, reversed_ ? original : translation, line};
    (*sink_)(pair);
  }

  std::string name_;
  Languages languages_;
  bool reversed_;
  bool direction_given_;
  bool notices_;
  const PairSink* sink_;
  bool names_its_source_ = false;
  std::optional<PluralForms> forms_;
  size_t form_count_ = std::numeric_limits<size_t>::max();
  int64_t pairs_ = 0;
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

void read_mo(PairFile file, const PairSink& sink) {
  Catalogue catalogue(file, sink);
  parse_mo(*file.stream, file.config.encoding, [&](PoEntry& entry) { catalogue.take(entry); });
}

}  // namespace heed
