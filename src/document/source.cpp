#include "document/source.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// "und", "mul", "x-none" and a template's "{{ lang }}" name no language, and so contradict none.
bool names_another(std::string_view declared, const std::string& own) {
  const std::string tag = language_tag(declared.substr(0, declared.find_first_of(".@")));
  const std::string primary = tag.substr(0, tag.find('-'));
  const bool is_named = primary.size() == 2 || (primary.size() == 3 && language_name(primary) != primary &&
                                                primary != "und" && primary != "mul" && primary != "zxx");
  return is_named && !own.empty() && !is_same_language(tag, own);
}

}  // namespace

Source::Source(std::string_view whole, std::string file, Languages direction)
    : text(whole), name(std::move(file)), languages(std::move(direction)), line_starts_{0} {
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1))
    line_starts_.push_back(end + 1);
}

int64_t Source::line_at(size_t place) const {
  return std::ranges::upper_bound(line_starts_, place) - line_starts_.begin();
}

Stretch Source::line(int64_t number) const {
  Stretch line{line_starts_.at(number - 1), number < line_count() ? line_starts_[number] - 1 : text.size()};
  if (line.of(text).ends_with('\r')) --line.end;
  return line;
}

void Source::refuse_at(size_t place, std::string_view fault) const {
  refuse("{}, line {}: {}", name, line_at(place), fault);
}

void Source::check_source_language(std::string_view declared, size_t place) const {
  if (!names_another(declared, languages.source)) return;
  refuse_at(place, fmt::format("the document says that it is in {} ({}), and the model translates from {}; choose "
                               "another model or source language, or correct the declaration",
                               language_name(declared), declared, language_name(languages.source)));
}

bool Source::check_target_language(std::string_view declared, size_t place) const {
  if (languages.target.empty() || is_same_language(declared.substr(0, declared.find_first_of(".@")), languages.target))
    return false;
  if (!names_another(declared, languages.target) || is_same_language(declared, languages.source)) return true;
  refuse_at(place, fmt::format("the file is for translations into {} ({}), and the model writes {}; choose another "
                               "model or target language, or correct the declaration",
                               language_name(declared), declared, language_name(languages.target)));
}

void Edits::replace(Stretch stretch, std::string text) {
  const size_t rank = stretch.begin == stretch.end ? 0 : ~stretch.end;
  edits_.emplace(std::pair(stretch.begin, rank), std::pair(stretch.end, std::move(text)));
}

std::string Edits::of(Stretch part) const {
  std::string result;
  size_t done = part.begin;
  for (auto edit = edits_.lower_bound({part.begin, 0}); edit != edits_.end() && edit->first.first <= part.end; ++edit) {
    const size_t begin = edit->first.first;
    const auto& [end, text] = edit->second;
    if (begin < done || end > part.end) continue;
    result.append(text_, done, begin - done).append(text);
    done = end;
  }
  return result.append(text_, done, part.end - done);
}

}  // namespace heed
