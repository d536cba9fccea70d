#include "translate/segments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "text/clean.hpp"
#include "text/sentences.hpp"

namespace heed {
namespace {

/// Text with more bytes than this for each piece allowed is too long, and is not encoded to find that out.
constexpr size_t most_bytes_a_piece = 32;

/// Cuts at a space near the middle if there is one, and otherwise between two characters.
std::pair<std::string_view, std::string_view> halves(std::string_view text) {
  const size_t middle = character_start(text, text.size() / 2);
  const size_t space = text.rfind(' ', middle + middle / 4);
  if (space != std::string_view::npos && space > middle / 2) return {text.substr(0, space), text.substr(space + 1)};
  if (text[middle] == ' ') return {text.substr(0, middle), text.substr(middle + 1)};
  return {text.substr(0, middle), text.substr(middle)};
}

}  // namespace

struct LineCutter::CutProgress {
  std::vector<Segment> segments;
  /// The line's words have been counted up to here.
  const char* counted_to;
  int words = 0;
  int pieces_of_sentence = 0;
  bool left_out = false;
};

LineCutter::LineCutter(Tokenizer tokenizer, std::string language, LengthLimits limits)
    : tokenizer_(std::move(tokenizer)), language_(std::move(language)), limits_(limits) {}

CutLine LineCutter::cut(std::string_view line, bool split) const {
  const std::string text = clean_text(line);
  if (text.empty()) return {};
  CutProgress progress{.counted_to = text.data()};
  const bool whole = !split && add_if_short(text, limits_.longest, progress);
  bool too_long = !split && !whole;
  if (!whole) {
    for (const std::string_view sentence : split_sentences(text, language_)) {
      progress.pieces_of_sentence = 0;
      if (add_if_short(sentence, limits_.longest, progress)) continue;
      too_long = true;
      add_halves(sentence, progress);
    }
  }
  CutLine result{.segments = std::move(progress.segments)};
  if (!too_long) {
    result.warning = length_warning(result.segments, split);
    return result;
  }
  result.warning = fmt::format("too long for the model (over {} pieces), so it was split and translated in {} parts",
                               limits_.longest, result.segments.size());
  if (progress.left_out) {
    result.warning += fmt::format("; text with no sentence end was truncated after about {} pieces", longest_sentence);
  }
  return result;
}

bool LineCutter::add_if_short(std::string_view text, int limit, CutProgress& progress) const {
  if (text.size() > most_bytes_a_piece * limit) return false;
  std::vector<int> ids = tokenizer_.encode(text);
  constexpr size_t too_few_bytes_to_halve = 8;
  if (std::ssize(ids) - tokenizer_.frame_size() > limit && text.size() > too_few_bytes_to_halve) return false;
  progress.words += static_cast<int>(std::count(progress.counted_to, text.data(), ' '));
  progress.counted_to = text.data();
  // A run of unknown characters may be one piece, however long.
  constexpr size_t bytes_counted_as_a_piece = 8;
  progress.pieces_of_sentence += static_cast<int>(std::max(ids.size(), text.size() / bytes_counted_as_a_piece));
  progress.segments.push_back({progress.words, std::string(text), std::move(ids)});
  return true;
}

void LineCutter::add_halves(std::string_view text, CutProgress& progress) const {
  // Stretches as long as the training sentences translate better, and faster, than the longest that would fit.
  constexpr int shortest_limit = 16;
  constexpr int limit_if_unknown = 100;
  const int limit = std::clamp(limits_.trained > 0 ? limits_.trained : limit_if_unknown, shortest_limit,
                               std::max(limits_.longest, shortest_limit));
  const auto [first, second] = halves(text);
  for (const std::string_view half : {first, second}) {
    if (progress.pieces_of_sentence >= longest_sentence) {
      progress.left_out = true;
    } else if (!half.empty() && !add_if_short(half, limit, progress)) {
      add_halves(half, progress);
    }
  }
}

std::string LineCutter::length_warning(const std::vector<Segment>& segments, bool split) const {
  int longest = 0;
  for (const Segment& segment : segments) longest = std::max(longest, static_cast<int>(segment.ids.size()));
  const char* advice = split ? "" : "; if it holds several sentences, use --split-sentences";
  if (limits_.positions > 0 && longest > limits_.positions) return positions_warning(longest, limits_) + advice;
  // A model of unknown training has most likely seen single sentences.
  constexpr int far_longer_than_a_sentence = 200;
  if (longest <= (limits_.trained > 0 ? 2 * limits_.trained : far_longer_than_a_sentence)) return {};
  return fmt::format("{} pieces, far longer than the training sentences, so some may go untranslated{}", longest,
                     advice);
}

size_t character_start(std::string_view text, size_t place) {
  while (place > 0 && (static_cast<unsigned char>(text[place]) & 0xC0U) == 0x80U) --place;
  return place;
}

std::string positions_warning(int length, const LengthLimits& limits) {
  return fmt::format("{} pieces, but the model learned only {} positions, so the later pieces share the last one",
                     length, limits.positions);
}

std::vector<int> encode_at_most(const Tokenizer& tokenizer, std::string_view text, int limit, bool& shortened) {
  if (text.size() > most_bytes_a_piece * limit) {
    text = text.substr(0, character_start(text, most_bytes_a_piece * limit));
    shortened = true;
  }
  std::vector<int> ids = tokenizer.encode(text);
  if (std::ssize(ids) > limit) {
    const int tail = tokenizer.frame().tag_after ? 2 : 1;
    ids.erase(ids.begin() + limit - tail, ids.end() - tail);
    shortened = true;
  }
  return ids;
}

}  // namespace heed
