#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/log.hpp"
#include "data/formats/plural_forms.hpp"
#include "data/formats/po_parser.hpp"
#include "document/formats/formats.hpp"
#include "document/formats/plural_rules.hpp"
#include "document/patterns.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Writes a keyword and its string as gettext's tools do: on one line if it fits, and else with a line for each part.
std::string po_field(std::string_view keyword, std::string_view value) {
  constexpr int page_width = 77;
  std::vector<std::string> lines(1);
  for (size_t at = 0, column = 0; at < value.size(); ++at) {
    const auto byte = static_cast<unsigned char>(value[at]);
    const size_t named = std::string_view("\a\b\t\n\v\f\r\"\\").find(value[at]);
    lines.back() += named != std::string_view::npos ? std::string{'\\', "abtnvfr\"\\"[named]}
                    : byte < ' '                    ? fmt::format("\\{:03o}", byte)
                                                    : std::string(1, value[at]);
    column += (byte & 0xC0U) == 0x80U ? 0 : 1;
    const std::string_view rest = value.substr(at + 1, page_width);
    const bool is_full =
        byte == ' ' &&
        std::cmp_greater_equal(column + display_width(rest.substr(0, rest.find_first_of(" \n"))), page_width);
    if (rest.empty() || (byte != '\n' && !is_full)) continue;
    lines.emplace_back();
    column = 0;
  }
  if (lines.size() > 1 || display_width(lines[0]) + std::ssize(keyword) >= page_width) lines.insert(lines.begin(), "");
  std::string field = fmt::format("{} ", keyword);
  for (const std::string& line : lines) field += fmt::format("{}\"{}\"", &line == lines.data() ? "" : "\n", line);
  return field;
}

/// In a format string, a sign that the model wrote would begin a directive, so it is doubled. Returns nothing unless
/// the translation has all the directives of its source, with those that a program fills in turn still in their order.
std::optional<std::string> with_own_directives(std::string_view source, std::string_view translation, char sign) {
  static const re2::LazyRE2 percent{
      R"(%(?:\d+\$|\([^()]*\))?[-+ #0'I]*(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d+|\*(?:\d+\$)?)?)?(?:(?:hh|ll|[hlLqjzZt])?[A-Za-z%@]|<\w+>))"};
  static const re2::LazyRE2 brace{R"(\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\})"};
  const re2::RE2& directive = sign == '%' ? *percent : *brace;
  std::deque<std::string_view> in_turn;
  std::multiset<std::string_view> named;
  for (auto found = find_match(directive, source); found; found = find_match(directive, source, found->end)) {
    const std::string_view own = found->of(source);
    const bool is_named = sign == '%' ? own.find_first_of("$(") != std::string_view::npos : is_alphanumeric(own[1]);
    if (own != "%%" && own != "{{" && own != "}}") is_named ? void(named.insert(own)) : in_turn.push_back(own);
  }
  std::string result;
  for (std::string_view rest = translation; !rest.empty();) {
    const bool is_sign = rest[0] == sign || (sign == '{' && rest[0] == '}');
    std::string_view own = rest.substr(0, is_sign ? leading_match(directive, rest) : 0);
    if (!own.empty() && !in_turn.empty() && in_turn.front() == own) {
      in_turn.pop_front();
    } else if (const auto found = named.find(own); found != named.end()) {
      named.erase(found);
    } else if (own != std::string(2, rest[0])) {
      own = rest.substr(0, 1);
      if (is_sign) result += own;
    }
    result += own;
    rest.remove_prefix(own.size());
  }
  return in_turn.empty() && named.empty() ? std::optional(result) : std::nullopt;
}

class Catalogue final : public Cut {
 public:
  Catalogue(const Source& source, Passages& passages) : source_(source) {
    // The parser must count lines as the source does.
    std::string text(source.text);
    std::ranges::replace(text, '\r', ' ');
    parse_po(std::make_unique<TextStream>(ByteStream(text, source.name), "utf-8"), [&](PoEntry& entry) {
      if (!entry.strings.empty()) add_entry(std::move(entry), passages);
    });
    if (!header_) return;
    const std::string& fields = header_->strings["msgstr"];
    const size_t place = source.line(header_->line).begin;
    source.check_source_language(po_header_value(fields, "X-Source-Language:"), place);
    lacks_language_ = source.check_target_language(po_header_value('\n' + fields, "\nLanguage:"), place);
  }

  std::string put_back() override {
    Edits edits(source_.text);
    if (messages_.empty()) return edits.whole();
    const std::string header = completed_header();
    if (!header_) {
      edits.insert(0, "msgid \"\"\n" + po_field("msgstr", header) + "\n\n");
    } else if (header != header_->strings["msgstr"]) {
      edits.replace(translation_of(*header_), po_field("msgstr", header));
    }
    const std::string number = po_header_value(header, "nplurals=");
    size_t count = 2;
    std::from_chars(number.data(), number.data() + number.size(), count);
    count = std::clamp<size_t>(count, 1, most_forms);
    const PluralForms forms = plural_forms(po_header_value(header, " plural=") + po_header_value(header, ";plural="))
                                  .value_or(usual_plural_forms(count));
    for (const Message& message : messages_) {
      const PoEntry& entry = message.entry;
      const std::string singular = written(*message.singular, entry.flags);
      std::string fields = po_field("msgstr", singular);
      if (message.plural != nullptr) {
        const std::string plural = written(*message.plural, entry.flags);
        fields.clear();
        // A form that serves other numbers than 1 must show the number, which only the plural is sure to do.
        for (size_t form = 0; form < count; ++form) {
          const bool is_singular =
              form == forms.singular && (!forms.singular_is_shared || (count > 1 && has_same_signs(message)));
          fields += (form > 0 ? "\n" : "") + po_field(fmt::format("msgstr[{}]", form), is_singular ? singular : plural);
        }
      }
      edits.replace(translation_of(entry), fields);
      if (entry.fuzzy) continue;
      const size_t start = source_.line(entry.flags_line > 0 ? entry.flags_line : entry.first_line).begin;
      entry.flags_line > 0 ? edits.insert(source_.text.find(',', start), ", fuzzy") : edits.insert(start, "#, fuzzy\n");
    }
    return edits.whole();
  }

 private:
  static constexpr size_t most_forms = 16;
  struct Message {
    PoEntry entry;
    Passage* singular;
    Passage* plural;
  };

  void add_entry(PoEntry entry, Passages& passages) {
    auto& strings = entry.strings;
    const size_t place = source_.line(entry.first_line).begin;
    if (!strings.contains("msgid") || entry.msgstr_line < entry.line)
      source_.refuse_at(place, "this entry needs a msgid, and then a msgstr");
    if (strings["msgid"].empty() && !strings.contains("msgctxt") && !header_) {
      header_ = std::move(entry);
      return;
    }
    const auto is_translated = [](const auto& field) {
      return field.first.starts_with("msgstr") && !field.second.empty();
    };
    if (strings["msgid"].empty() || std::ranges::any_of(strings, is_translated)) return;
    const auto add = [&](const std::string& text) {
      if (valid_utf8_prefix(text) < text.size())
        source_.refuse_at(place, "its escapes make bytes that are not UTF-8; write the characters");
      Passage& passage = passages.emplace_back(Passage{.line = entry.line});
      add_text(passage.source, text);
      return &passage;
    };
    Passage* singular = add(strings["msgid"]);
    Passage* plural = strings.contains("msgid_plural") ? add(strings["msgid_plural"]) : nullptr;
    strings.clear();
    messages_.push_back({std::move(entry), singular, plural});
  }

  Stretch translation_of(const PoEntry& entry) const {
    return {source_.line(entry.msgstr_line).begin, source_.line(entry.last_line).end};
  }

  static bool has_same_signs(const Message& message) {
    const auto signs = [](const Passage* passage) {
      return std::ranges::count_if(plain_text(passage->source), [](char byte) { return byte == '%' || byte == '{'; });
    };
    return signs(message.singular) == signs(message.plural);
  }

  /// A template leaves the language, the encoding and the plurals open, and gettext refuses it like that.
  std::string completed_header() {
    std::string fields = header_ ? header_->strings["msgstr"] : "";
    const auto set = [&](const std::string& name, std::string_view value) {
      if (!fields.empty() && !fields.ends_with('\n')) fields += '\n';
      const size_t begin = std::min(('\n' + fields).find('\n' + name + ':'), fields.size());
      fields.replace(begin, fields.find('\n', begin) + 1 - std::min(begin, fields.find('\n', begin) + 1),
                     fmt::format("{}: {}\n", name, value));
    };
    std::string language = source_.languages.target;
    std::ranges::replace(language, '-', '_');
    const bool is_new = !language.empty() && (lacks_language_ || !header_);
    if (is_new) set("Language", language);
    if (fields.find("charset=") == std::string::npos) set("Content-Type", "text/plain; charset=UTF-8");
    const bool has_rule = is_digit(first_character(po_header_value(fields, "nplurals=")));
    const bool has_plurals =
        std::ranges::any_of(messages_, [](const Message& message) { return message.plural != nullptr; });
    const std::string_view rule =
        plural_rule(language.empty() ? po_header_value('\n' + fields, "\nLanguage:") : language);
    if (has_rule ? is_new && !rule.empty() && !po_header_value('\n' + header_->strings["msgstr"], "\nLanguage:").empty()
                 : has_plurals || fields.find("nplurals=") != std::string::npos) {
      if (rule.empty())
        log::warn("{}: the plurals of this language are not known here; check the header's Plural-Forms", source_.name);
      set("Plural-Forms", rule.empty() ? plural_rule("en") : rule);
    }
    return fields;
  }

  static std::string written(Passage& passage, std::string_view flags) {
    std::string source = plain_text(passage.source);
    if (!passage.is_changed()) return source;
    // gettext requires a line end at either end to be where the source has it.
    std::string text = plain_text(passage.translation);
    if (text.starts_with('\n') != source.starts_with('\n'))
      text = std::string(text.substr(text.find_first_not_of('\n')));
    if (text.ends_with('\n') != source.ends_with('\n')) text.erase(text.find_last_not_of('\n') + 1);
    static const re2::LazyRE2 percent_format{
        R"([\s,](?:c|objc|python|perl|php|awk|lua|ruby|tcl|javascript|java-printf)-format)"};
    static const re2::LazyRE2 brace_format{R"([\s,](?:python-brace|csharp|c\+\+|rust)-format)"};
    std::optional<std::string> safe = text;
    if (find_match(*percent_format, flags)) safe = with_own_directives(source, *safe, '%');
    if (safe && find_match(*brace_format, flags)) safe = with_own_directives(source, *safe, '{');
    if (!safe) passage.keep_source("changed a format directive");
    return safe.value_or(source);
  }

  const Source& source_;
  std::optional<PoEntry> header_;
  bool lacks_language_ = false;
  std::vector<Message> messages_;
};

}  // namespace

std::unique_ptr<Cut> cut_po(const Source& source, Passages& passages) { return make_cut<Catalogue>(source, passages); }

}  // namespace heed
