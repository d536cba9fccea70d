#include "data/formats/inline_text.hpp"

#include <charconv>

#include "base/error.hpp"
#include "io/lines.hpp"
#include "text/character_references.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

// These stand for something, such as a line break or a picture. Paired codes only format text, even part of a word.
bool is_placeholder(std::string_view element) {
  return element == "ph" || element == "x" || element == "it" || element == "ut";
}

// Trados and memoQ keep the text that a reviser has struck out.
bool is_deletion(const XmlTag& tag) {
  return tag.attribute("mtype") == "x-sdl-deleted" || tag.attribute("mq:tctype") == "del";
}

bool needs_space(char32_t before, char32_t after) {
  constexpr std::u32string_view openers = U"([{«“„‘'’/-¿¡";
  constexpr std::u32string_view closers = U")]}»”’'\"/-.,;:!?…%।،؟";
  if (is_spacing(before) || is_spacing(after) || is_cjk(before) || is_cjk(after)) return false;
  return openers.find(before) == std::u32string_view::npos && closers.find(after) == std::u32string_view::npos;
}

}  // namespace

void InlineText::open(std::string_view element, const XmlTag& tag, int depth) {
  if (hidden_depth_ > 0) return;
  if (element == "cp") {
    const std::string hex = tag.attribute("hex");
    uint32_t number = 0;
    std::from_chars(hex.data(), hex.data() + hex.size(), number, 16);
    text_ += referenced_text(number);
  }
  after_placeholder_ = after_placeholder_ || is_placeholder(element);
  if (is_placeholder(element) || element == "bpt" || element == "ept" || is_deletion(tag)) hidden_depth_ = depth;
}

void InlineText::close(int depth) {
  if (depth == hidden_depth_) hidden_depth_ = 0;
}

void InlineText::add(std::string_view text, const std::string& file, int64_t line) {
  if (hidden_depth_ > 0 || text.empty()) return;
  if (after_placeholder_ && !text_.empty() && needs_space(last_character(text_), first_character(text))) text_ += ' ';
  after_placeholder_ = false;
  if ((text_ += text).size() > longest_line) {
    refuse("{}, line {}: a segment is over {} MiB long", file, line, longest_line >> 20U);
  }
}

}  // namespace heed
