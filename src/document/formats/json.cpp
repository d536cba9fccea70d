#include "io/json.hpp"

#include "document/formats/formats.hpp"
#include "document/patterns.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// The strings of a message file are replaced where they stand, so its layout and its numbers stay as they were typed.
class JsonMessages final : public Cut {
 public:
  JsonMessages(const Source& source, Passages& passages) : source_(source) {
    check_json(source.text, source.name);
    // In valid JSON these tokens tell the strings, and a colon shows that the last one was a key.
    static const re2::LazyRE2 token{R"("(?:[^"\\]|\\.)*"|:|//[^\r\n]*|/\*(?s:.*?)\*/)"};
    std::vector<Stretch> values;
    bool is_setting = false;
    for (auto found = find_match(*token, source.text); found; found = find_match(*token, source.text, found->end)) {
      // Flutter's keys such as "@@locale" are settings.
      if (source.text[found->begin] == '"' && !std::exchange(is_setting, false)) values.push_back(*found);
      if (source.text[found->begin] != ':') continue;
      is_setting = values.back().of(source.text).starts_with("\"@@") &&
                   trim(source.text.substr(found->end, 64)).starts_with('"');
      values.pop_back();
    }
    for (const Stretch value : values) {
      Passage& passage = passages.emplace_back(Passage{.line = source.line_at(value.begin)});
      add_text(passage.source, json_unquoted(value.of(source.text)));
      messages_.emplace_back(&passage, value);
    }
  }

  std::string put_back() override {
    Edits edits(source_.text);
    for (const auto& [passage, stretch] : messages_) {
      if (passage->is_changed()) edits.replace(stretch, json_string(plain_text(passage->translation)));
    }
    return edits.whole();
  }

 private:
  const Source& source_;
  std::vector<std::pair<Passage*, Stretch>> messages_;
};

}  // namespace

std::unique_ptr<Cut> cut_json(const Source& source, Passages& passages) {
  return make_cut<JsonMessages>(source, passages);
}

}  // namespace heed
