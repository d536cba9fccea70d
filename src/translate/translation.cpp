#include "translate/translation.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "text/sentences.hpp"

namespace heed {
namespace {

int count_spaces(std::string_view text) { return static_cast<int>(std::ranges::count(text, ' ')); }

const Alternative& ranked(const TranslatedSegment& segment, size_t rank) {
  return segment.alternatives[std::min(rank, segment.alternatives.size() - 1)];
}

Alternative join_rank(std::span<const TranslatedSegment> segments, size_t rank) {
  std::vector<std::string> texts;
  for (const TranslatedSegment& segment : segments) texts.push_back(ranked(segment, rank).text);
  Alternative whole{.text = join_sentences(texts)};
  size_t place = 0;
  int first_word = 0;
  for (const TranslatedSegment& segment : segments) {
    const Alternative& piece = ranked(segment, rank);
    if (place < whole.text.size() && whole.text[place] == ' ') {
      ++place;
      ++first_word;
    }
    whole.score += piece.score / static_cast<double>(segments.size());
    whole.tokens.insert(whole.tokens.end(), piece.tokens.begin(), piece.tokens.end());
    whole.token_scores.insert(whole.token_scores.end(), piece.token_scores.begin(), piece.token_scores.end());
    for (const WordLink link : piece.alignment) {
      whole.alignment.push_back({segment.first_source_word + link.source, first_word + link.target});
    }
    place += piece.text.size();
    first_word += count_spaces(piece.text);
  }
  return whole;
}

}  // namespace

const AttentionMap* aligning_layer(std::span<const AttentionMap> maps) {
  std::vector<const AttentionMap*> cross;
  for (const AttentionMap& map : maps) {
    if (map.kind == AttentionKind::cross) cross.push_back(&map);
  }
  if (cross.empty()) return nullptr;
  std::ranges::sort(cross, {}, &AttentionMap::layer);
  return cross[cross.size() > 1 ? cross.size() - 2 : 0];
}

std::vector<WordLink> align_words(std::span<const AttentionMap> maps, const Segmented& source,
                                  const Segmented& target) {
  expect(aligning_layer(maps) != nullptr, "alignments need a model that attends to the source");
  const AttentionMap& map = *aligning_layer(maps);
  const int source_words = count_spaces(source.text) + 1;
  const int target_words = count_spaces(target.text) + 1;
  std::vector<std::vector<float>> weights(target_words, std::vector<float>(source_words));
  for (int query = 0; query < map.queries; ++query) {
    const int to = target.pieces[query].word;
    if (to < 0 || to >= target_words) continue;
    for (int key = 0; key < map.keys; ++key) {
      const int from = source.pieces[key].word;
      if (from < 0 || from >= source_words) continue;
      for (int head = 0; head < map.heads; ++head) weights[to][from] += map.weight(head, query, key);
    }
  }
  std::vector<WordLink> links;
  links.reserve(target_words);
  for (int to = 0; to < target_words; ++to) {
    links.push_back({static_cast<int>(std::ranges::max_element(weights[to]) - weights[to].begin()), to});
  }
  std::ranges::sort(links);
  return links;
}

std::vector<Alternative> join_segments(std::span<TranslatedSegment> segments) {
  if (segments.size() == 1) return std::move(segments[0].alternatives);
  size_t ranks = 1;
  for (const TranslatedSegment& segment : segments) ranks = std::max(ranks, segment.alternatives.size());
  std::vector<Alternative> joined;
  for (size_t rank = 0; rank < ranks; ++rank) joined.push_back(join_rank(segments, rank));
  return joined;
}

void keep_distinct(std::vector<Alternative>& translations) {
  if (translations.size() < 2) return;
  std::set<std::string> seen;
  std::vector<Alternative> distinct;
  for (Alternative& translation : translations) {
    if (seen.insert(translation.text).second) distinct.push_back(std::move(translation));
  }
  translations = std::move(distinct);
}

}  // namespace heed
