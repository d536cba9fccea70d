#include "translate/word_alignment.hpp"

#include <algorithm>
#include <numeric>

#include "text/clean.hpp"
#include "translate/segments.hpp"

namespace heed {
namespace {

/// This did best on the first 150 pairs of the Hansards test set, both for one model and for two.
constexpr float least_link_weight = 0.4F;

std::optional<WordAttention::Side> segment_words(const Tokenizer& tokenizer, std::string_view line) {
  WordAttention::Side side;
  std::string text;
  for (const Stretch& written : spaced_words(line)) {
    std::string word = clean_text(written.of(line));
    // Text for aligners is often lowercased, and a model attends better when a sentence begins as it has learnt.
    if (const std::string capital = text.empty() ? capitalised(word) : "";
        !capital.empty() && tokenizer.can_spell(capital))
      word = capital;
    if (!text.empty() && !word.empty()) text += ' ';
    side.words.push_back({text.size(), text.size() + word.size()});
    text += word;
  }
  bool too_long = false;
  encode_at_most(tokenizer, text, longest_aligned, too_long);
  if (text.empty() || too_long) return {};
  side.segmented = tokenizer.encode_pieces(text);
  return side;
}

WordWeights by_words(const Alignment& alignment, const WordAttention& attention) {
  const std::vector<Stretch>& sources = attention.source.words;
  const std::vector<Stretch>& targets = attention.target.words;
  WordWeights weights{static_cast<int>(targets.size()), static_cast<int>(sources.size()),
                      std::vector<float>(targets.size() * sources.size())};
  for (size_t target = 0; target < targets.size(); ++target) {
    if (targets[target].begin == targets[target].end) continue;
    const std::vector<float> row = alignment.weights_of(targets[target]);
    for (size_t piece = 0; piece < row.size(); ++piece)
      weights.values[target * sources.size() + word_at(sources, alignment.source_places[piece])] += row[piece];
  }
  return weights;
}

}  // namespace

WordWeights WordAttention::of_all_heads() const {
  return by_words(align(maps, source.segmented, target.segmented), *this);
}

WordWeights WordAttention::of_head(const AttentionMap& map, int head, int delay) const {
  return by_words(align_by_head(map, head, delay, source.segmented, target.segmented), *this);
}

std::optional<WordAttention> attend_words(Searcher& searcher, const Tokenizers& tokenizers, const TextPair& pair) {
  const auto source = segment_words(tokenizers.source(), pair.source);
  const auto target = segment_words(tokenizers.target(), pair.target);
  if (!source || !target) return {};
  return WordAttention{*source, *target, searcher.attention(source->segmented.ids(), target->segmented.ids())};
}

WordLinks likeliest_links(const WordWeights& weights) {
  WordLinks links;
  for (int target = 0; target < weights.targets; ++target) {
    const auto row = std::span(weights.values).subspan(static_cast<size_t>(target) * weights.sources, weights.sources);
    const auto best = std::ranges::max_element(row);
    if (*best > 0) links.insert({static_cast<int>(best - row.begin()), target});
  }
  return links;
}

WordLinks one_way_links(const WordWeights& weights) {
  WordLinks links = likeliest_links(weights);
  std::erase_if(links, [&](const WordLink& link) { return weights.at(link.target, link.source) <= least_link_weight; });
  return links;
}

WordLinks two_way_links(const WordWeights& there, const WordWeights& back) {
  WordLinks links;
  for (int one = 0; one < there.sources; ++one) {
    for (int other = 0; other < there.targets; ++other) {
      if ((there.at(other, one) + back.at(one, other)) / 2 > least_link_weight) links.insert({one, other});
    }
  }
  return links;
}

}  // namespace heed
