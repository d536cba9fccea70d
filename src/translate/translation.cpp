#include "translate/translation.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "text/sentences.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// A target word follows the longest of its links, so that its punctuation does not count.
std::vector<WordLink> link_words(std::string_view line, const Alternative& translation) {
  const std::vector<Stretch> sources = spaced_words(line);
  const std::vector<Stretch> targets = spaced_words(translation.text);
  std::vector<WordLink> links(targets.size());
  std::vector<size_t> longest(targets.size());
  for (const auto& [source, target] : targets.empty() ? std::span<const TextLink>() : translation.links) {
    const size_t size = target.end - target.begin;
    for (int word = word_at(targets, target.begin); size > 0 && word <= word_at(targets, target.end - 1); ++word) {
      const int offset = word - word_at(targets, target.begin);
      if (size > longest[word])
        links[word] = {std::min(word_at(sources, source) + offset, word_at(sources, line.size())), word};
      longest[word] = std::max(longest[word], size);
    }
  }
  std::ranges::sort(links);
  return links;
}

Alternative join_rank(std::string_view line, std::span<const TranslatedSegment> segments, size_t rank,
                      const JoinOptions& options) {
  Alternative whole;
  const auto copy = [&](std::string_view text, size_t origin) {
    const std::vector<Stretch> words = options.aligns ? spaced_words(text) : std::vector<Stretch>();
    if (!words.empty())
      whole.links.push_back(
          {origin + words[0].begin, {whole.text.size() + words[0].begin, whole.text.size() + words.back().begin + 1}});
    whole.text += text;
  };
  const auto searched = static_cast<double>(std::ranges::count_if(segments, &TranslatedSegment::was_searched));
  size_t done = options.start;
  for (const TranslatedSegment& segment : segments) {
    const Alternative& part = segment.alternatives[std::min(rank, segment.alternatives.size() - 1)];
    const std::string_view gap = options.keeps_gaps ? line.substr(done, segment.in_line.begin - done) : "";
    const bool is_first = &segment == segments.data();
    // A plain space between sentences is the target's affair, since Chinese has none.
    const bool lacks_space =
        !is_first &&
        (gap.empty() || gap == " " ||
         (is_cjk(last_character(line.substr(0, done))) && gap.find_first_of(" \t") == std::string_view::npos));
    const bool needs_space = lacks_space && needs_space_between(whole.text, part.text);
    if (is_first || gap != " ") copy(gap, done);
    if (needs_space) whole.text += ' ';
    for (const auto& [source, target] : part.links)
      whole.links.push_back({source, {whole.text.size() + target.begin, whole.text.size() + target.end}});
    part.links.empty() ? copy(part.text, segment.in_line.begin) : void(whole.text += part.text);
    if (segment.was_searched) whole.score += part.score / searched;
    whole.tokens.insert(whole.tokens.end(), part.tokens.begin(), part.tokens.end());
    whole.token_scores.insert(whole.token_scores.end(), part.token_scores.begin(), part.token_scores.end());
    done = segment.in_line.end;
  }
  if (options.keeps_gaps) copy(line.substr(done), done);
  if (options.aligns) whole.alignment = link_words(line, whole);
  whole.links = {};
  return whole;
}

}  // namespace

std::vector<Alternative> join_segments(std::string_view line, std::span<const TranslatedSegment> segments,
                                       const JoinOptions& options) {
  size_t ranks = 1;
  for (const TranslatedSegment& segment : segments) ranks = std::max(ranks, segment.alternatives.size());
  std::vector<Alternative> joined;
  joined.reserve(ranks);
  for (size_t rank = 0; rank < ranks; ++rank) joined.push_back(join_rank(line, segments, rank, options));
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
