#include "document/formats/cues.hpp"

#include <algorithm>

#include "document/patterns.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

double seconds_of(std::string_view time) {
  double whole = 0;
  double field = 0;
  const size_t fraction = std::min(time.find_first_of(".,"), time.size());
  for (const char byte : time.substr(0, fraction)) {
    whole = byte == ':' ? (whole + field) * 60 : whole;
    field = byte == ':' ? 0 : field * 10 + (byte - '0');
  }
  return whole + field + (fraction + 1 < time.size() ? (time[fraction + 1] - '0') / 10.0 : 0);
}

std::optional<Cue> cue_timed_by(std::string_view line) {
  static const re2::LazyRE2 timing{
      R"(\s*((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?)\s*-->\s*((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?)(?:\s.*)?)"};
  std::string start;
  std::string end;
  if (line.find("-->") == std::string_view::npos ||
      !re2::RE2::FullMatch({line.data(), line.size()}, *timing, &start, &end))
    return std::nullopt;
  return Cue{seconds_of(start), seconds_of(end)};
}

}  // namespace

std::vector<Cue> read_cues(const Source& source, bool is_webvtt) {
  static const re2::LazyRE2 other_block{R"((?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$))"};
  static const re2::LazyRE2 number{R"(\x{FEFF}?\d+$)"};
  if (is_webvtt && !trim(source.text).starts_with("WEBVTT"))
    source.refuse_at(0, "WebVTT must begin with the word WEBVTT");
  const auto text_of = [&](int64_t line) {
    return line <= source.line_count() ? trim(source.line(line).of(source.text)) : "";
  };
  std::vector<Cue> cues;
  enum class Within { nothing, cue, other } within = Within::nothing;
  for (int64_t line = 1; line <= source.line_count(); ++line) {
    const std::string_view text = text_of(line);
    const bool is_number = leading_match(*number, text) > 0;
    // In WebVTT a line of spaces is a line of the cue, and automatic captions begin with one.
    if (text.empty()) {
      const bool goes_on =
          is_webvtt && within == Within::cue && cues.back().lines.empty() && !source.line(line).of(source.text).empty();
      if (!goes_on) within = Within::nothing;
    } else if (const std::optional<Cue> cue = cue_timed_by(text)) {
      cues.push_back(*cue);
      within = Within::cue;
    } else if (is_webvtt &&
               (within == Within::other || (within == Within::nothing && leading_match(*other_block, text) > 0))) {
      within = Within::other;
    } else if ((is_number || (is_webvtt && within == Within::nothing)) && cue_timed_by(text_of(line + 1))) {
      continue;
    } else if ((within == Within::cue || (!is_webvtt && !is_number && !cues.empty())) &&
               (text.find("-->") == std::string_view::npos || !is_digit(text[0]))) {
      const size_t begin = text.data() - source.text.data();
      cues.back().lines.push_back({begin, begin + text.size()});
      within = Within::cue;
    } else {
      const bool is_name = within == Within::nothing && is_number && line < source.line_count();
      source.refuse_at(source.line(line + (is_name ? 1 : 0)).begin,
                       is_webvtt ? "expected a cue's times, such as 00:01:02.500 --> 00:01:04.000"
                                 : "expected a cue's times, such as 00:01:02,500 --> 00:01:04,000");
    }
  }
  return cues;
}

}  // namespace heed
