#include "data/formats/test_set_parser.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "data/formats/xml_parser.hpp"
#include "text/character_references.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t longest_tag = size_t{1} << 16U;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_talk_field(std::string_view name) {
  return is_among(name, {"url", "keywords", "speaker", "talkid", "title", "description", "reviewer", "translator"});
}

// Gives "seg" for "<SEG id=1>", "/seg" for "</seg>", and "" for anything that begins no tag.
std::string tag_name(std::string_view text) {
  constexpr size_t longest_name = 16;
  if (!text.starts_with('<')) return {};
  const std::string_view start = text.substr(1, longest_name);
  const size_t end = start.find_first_of(" \t\r\n/>", 1);
  return end == none ? "" : ascii_lowercase(start.substr(0, end));
}

// Takes an attribute's value from the front of `rest`.
std::string_view take_value(std::string_view& rest) {
  const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
  const size_t end = std::min(quoted ? rest.find(rest[0], 1) : rest.find_first_of(" \t\n>"), rest.size());
  const std::string_view value = quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest.remove_prefix(std::min(quoted ? end + 1 : end, rest.size()));
  return value;
}

// A segment may be wrapped or padded, so each run of white space becomes one space, and the ends have none.
std::string segment_text(std::string_view raw) {
  constexpr std::string_view opening = "<![CDATA[";
  std::string text;
  for (size_t begin = raw.find(opening); begin != none; begin = raw.find(opening)) {
    const size_t end = raw.find("]]>", begin);
    if (end == none) break;
    text.append(unescaped(raw.substr(0, begin))).append(raw.substr(0, end).substr(begin + opening.size()));
    raw.remove_prefix(end + 3);
  }
  text += unescaped(raw);
  std::ranges::replace_if(
      text, [](char byte) { return byte == '\n' || byte == '\r' || byte == '\t'; }, ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  return std::string(trim(text));
}

// Gives what follows the tag in which `text` begins, without the space around it.
std::string_view after_tag(std::string_view text) {
  const size_t end = text.find('>');
  return end == none ? "" : trim(text.substr(end + 1));
}

// A file of bare segments may have any tags before the first, but no text.
bool begins_with_segment(std::string_view lower) {
  while (lower.starts_with('<') && !lower.starts_with("<seg id")) lower = after_tag(lower);
  return lower.starts_with('<');
}

class TestSetParser {
 public:
  TestSetParser(std::string_view text, const std::string& name) : rest_(text), file_{.name = name} {}

  MarkedFile read() {
    while (skip_text()) {
      const std::string name = tag_name(rest_);
      if (rest_.starts_with("<!--")) {
        const size_t end = rest_.find("-->");
        if (end == none) refuse_here("this comment is not closed; is the file cut short?");
        advance(end + 3);
      } else if (name == "seg") {
        take_segment();
      } else {
        take_structure(name);
      }
    }
    if (in_dataset_) refuse_here("<dataset> is not closed, so the file is cut short; copy or download it again");
    if (file_.segments.empty()) refuse("{} is marked up as a test set, but has no <seg> with a sentence", file_.name);
    return std::move(file_);
  }

 private:
  using Attributes = std::map<std::string, std::string>;

  [[noreturn]] void refuse_here(std::string_view fault) const { refuse("{}, line {}: {}", file_.name, line_, fault); }

  void advance(size_t bytes) {
    line_ += std::ranges::count(rest_.substr(0, bytes), '\n');
    rest_.remove_prefix(bytes);
  }

  // Moves to the next tag. Text in an element such as <keywords> is no sentence, but loose text may be one.
  bool skip_text() {
    const std::string_view text = rest_.substr(0, rest_.find('<'));
    if (among_segments_ && !is_blank(text)) {
      advance(text.find_first_not_of(" \t\n"));
      refuse_here("this text is outside any <seg>; put it in one, or delete it");
    }
    advance(text.size());
    return !rest_.empty();
  }

  Attributes take_tag() {
    Attributes attributes;
    const std::string_view whole = rest_.substr(0, longest_tag);
    for (std::string_view rest = whole;;) {
      const size_t stop = rest.find_first_of("=>");
      if (stop == none) refuse_here("this tag is not closed within 64 KiB; is the file cut short?");
      const std::string_view before = trim(rest.substr(0, stop));
      if (rest[stop] == '>') {
        const size_t end = whole.size() - rest.size() + stop;
        tag_is_empty_ = whole[end - 1] == '/';
        advance(end + 1);
        return attributes;
      }
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n", stop + 1), rest.size()));
      const std::string_view value = take_value(rest);
      if (value.find('<') != none) refuse_here("a quotation mark in this tag is not closed; add it");
      attributes[ascii_lowercase(before.substr(before.find_last_of(" \t\n") + 1))] = unescaped(trim(value));
    }
  }

  void take_structure(const std::string& name) {
    const bool is_set = is_among(name, {"srcset", "refset", "tstset"});
    const bool is_side = is_among(name, {"src", "ref", "hyp"}) && file_.is_dataset;
    among_segments_ = is_set || is_side || is_among(name, {"doc", "/doc", "p", "/p", "dataset"});
    if (!among_segments_) {
      if (is_among(name, {"/src", "/ref", "/hyp"})) between_sides_ = true;
      in_dataset_ = in_dataset_ && name != "/dataset";
      advance(1);
      return;
    }
    Attributes tag = take_tag();
    if (name == "dataset") in_dataset_ = file_.is_dataset = true;
    if (name == "doc") {
      next_.document = tag.contains("docid") ? tag["docid"] : tag["id"];
      next_.author = tag["sysid"].empty() ? set_author_ : tag["sysid"] + repeat_;
      position_ = 0;
      if (file_.is_dataset) openings_.clear();
    }
    if (is_set || is_side) open_side(name, tag);
  }

  void open_side(const std::string& name, Attributes& tag) {
    next_.role = name.starts_with("src")   ? TextRole::source
                 : name.starts_with("ref") ? TextRole::reference
                                           : TextRole::hypothesis;
    next_.language = tag.contains("lang") ? tag["lang"] : tag[next_.role == TextRole::source ? "srclang" : "trglang"];
    if (next_.language.empty()) next_.language = tag["language"];
    const std::string author = tag["refid"] + tag["sysid"] + tag["translator"] + tag["system"];
    // Two references may both be called "ref", or have no name.
    const int count = ++openings_[{name, tag["setid"], next_.language, author}];
    repeat_ = count > 1 ? fmt::format(" ({})", count) : "";
    next_.author = set_author_ = author + repeat_;
    position_ = 0;
    between_sides_ = false;
    hold(sizeof(MarkedSegment) + author.size());
  }

  void take_segment() {
    next_.line = line_;
    Attributes tag = take_tag();
    ++position_;
    MarkedSegment& segment = file_.segments.emplace_back(next_);
    if (segment.role == TextRole::source) segment.author.clear();
    segment.id = tag["id"].empty() ? std::to_string(position_) : tag["id"];
    if (tag_is_empty_ && segment.id.ends_with('/')) segment.id.pop_back();
    if (!tag_is_empty_) {
      size_t end = rest_.find('<');
      while (end != none && !is_among(tag_name(rest_.substr(end)), {"seg", "/seg"})) end = rest_.find('<', end + 1);
      if (end == none || rest_[end + 1] != '/') refuse_here("this <seg> has no </seg>; add it, or copy the file again");
      segment.text = segment_text(rest_.substr(0, end));
      advance(end);
      take_tag();
    }
    among_segments_ = true;
    hold(sizeof(MarkedSegment) + next_.language.size() + next_.author.size() + next_.document.size() +
         segment.text.size());
    // Such a segment is context for the translators, and belongs to no side.
    if (between_sides_) file_.segments.pop_back();
  }

  void hold(size_t bytes) { check_test_set_size(held_ += bytes, file_.name); }

  std::string_view rest_;
  MarkedFile file_;
  /// It holds what the enclosing tags say of the next segment.
  MarkedSegment next_;
  std::string set_author_;
  std::string repeat_;
  std::map<std::tuple<std::string, std::string, std::string, std::string>, int> openings_;
  int64_t line_ = 1;
  int64_t position_ = 0;
  size_t held_ = 0;
  bool among_segments_ = false;
  bool in_dataset_ = false;
  bool between_sides_ = false;
  bool tag_is_empty_ = false;
};

}  // namespace

void check_test_set_size(size_t bytes, const std::string& name) {
  if (bytes <= largest_test_set) return;
  refuse("{}: this test set takes over {} MiB; split it, or save its sentences as plain lines", name,
         largest_test_set >> 20U);
}

Markup markup_of(std::string_view head) {
  if (first_element(head).empty()) return Markup::none;
  const std::string lower = ascii_lowercase(trim(head));
  const auto has = [&](std::string_view text) { return lower.find(text) != none; };
  const std::string_view root = first_element(lower);
  // A sentence may begin with such a tag too, but then words follow it.
  const std::string_view inside = after_tag(std::string_view(lower).substr(root.data() - lower.data()));
  if (inside.empty() || inside.starts_with('<')) {
    if (is_among(root, {"srcset", "refset", "tstset", "mteval"})) return Markup::segments;
    if (is_among(root, {"dataset", "doc"}) && (has("<seg ") || has("<seg>"))) return Markup::segments;
  }
  if (root != "tmx" && begins_with_segment(lower)) return Markup::segments;
  const bool has_talk = has("</talkid>") || (has("</url>") && (has("\n<keywords>") || has("\n<title>")));
  return (root == "doc" || is_talk_field(root)) && has_talk ? Markup::talks : Markup::none;
}

bool describes_a_talk(std::string_view line) {
  const std::string name = tag_name(trim(line));
  return is_talk_field(name) || is_among(name, {"doc", "/doc", "transcript", "/transcript"});
}

MarkedFile parse_test_set(std::string_view text, const std::string& name) { return TestSetParser(text, name).read(); }

}  // namespace heed
