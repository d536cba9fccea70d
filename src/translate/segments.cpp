#include "translate/segments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "text/sentences.hpp"
#include "text/unicode.hpp"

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
  std::string_view line;
  const SegmentMaker& make;
  CutLine& cut;
  int pieces_of_sentence = 0;
};

LineCutter::LineCutter(int frame_size, std::string language, LengthLimits limits)
    : frame_size_(frame_size), language_(std::move(language)), limits_(limits) {}

void LineCutter::cut(std::string_view line, Stretch stretch, bool split, const SegmentMaker& make, CutLine& cut) const {
  const std::string_view text = trim(stretch.of(line));
  CutProgress progress{line, make, cut};
  if (text.empty() || (!split && add_if_short(text, limits_.longest, progress))) return;
  cut.was_too_long |= !split;
  for (const std::string_view sentence : split_sentences(text, language_)) {
    progress.pieces_of_sentence = 0;
    if (add_if_short(sentence, limits_.longest, progress)) continue;
    cut.was_too_long = true;
    add_halves(sentence, progress);
  }
}

bool LineCutter::add_if_short(std::string_view text, int limit, CutProgress& progress) const {
  if (text.size() > most_bytes_a_piece * limit) return false;
  const size_t begin = text.data() - progress.line.data();
  Segment segment = progress.make({begin, begin + text.size()});
  constexpr size_t too_few_bytes_to_halve = 8;
  if (std::ssize(segment.ids) - frame_size_ > limit && text.size() > too_few_bytes_to_halve) return false;
  // A run of unknown characters may be one piece, however long.
  constexpr size_t bytes_counted_as_a_piece = 8;
  progress.pieces_of_sentence +=
      static_cast<int>(std::max(segment.ids.size(), segment.text.size() / bytes_counted_as_a_piece));
  if (segment.in_line.begin < segment.in_line.end) progress.cut.segments.push_back(std::move(segment));
  return true;
}

void LineCutter::add_halves(std::string_view text, CutProgress& progress) const {
  // Stretches as long as the training sentences translate better, and faster, than the longest that would fit.
  constexpr int shortest_limit = 16;
  constexpr int limit_if_unknown = 100;
  const int limit = std::clamp(limits_.trained > 0 ? limits_.trained : limit_if_unknown, shortest_limit,
                               std::max(limits_.longest, shortest_limit));
  const auto [first, second] = halves(text);
  for (const std::string_view half : {trim(first), trim(second)}) {
    if (progress.pieces_of_sentence >= longest_sentence) {
      progress.cut.left_out = true;
    } else if (!half.empty() && !add_if_short(half, limit, progress)) {
      add_halves(half, progress);
    }
  }
}

std::string LineCutter::warning(const CutLine& cut, bool was_split) const {
  if (cut.was_too_long) {
    return fmt::format("too long for the model (over {} pieces), so it was split and translated in {} parts",
                       limits_.longest, cut.segments.size());
  }
  int longest = 0;
  for (const Segment& segment : cut.segments) longest = std::max(longest, static_cast<int>(segment.ids.size()));
  const char* advice = was_split ? "" : "; if it holds several sentences, use --split-sentences";
  if (limits_.positions > 0 && longest > limits_.positions) return positions_warning(longest, limits_) + advice;
  // A model of unknown training has most likely seen single sentences.
  constexpr int far_longer_than_a_sentence = 200;
  if (longest <= (limits_.trained > 0 ? 2 * limits_.trained : far_longer_than_a_sentence)) return {};
  return fmt::format("{} pieces, far longer than the training sentences, so some may go untranslated{}", longest,
                     advice);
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
