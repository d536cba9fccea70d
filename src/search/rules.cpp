#include "search/rules.hpp"

#include <algorithm>
#include <cmath>

namespace heed {

int longest_output(const SearchRequest& request, const SearchConfig& config) {
  const auto source_pieces = static_cast<float>(request.source.size() - 1);
  const int cap = static_cast<int>(config.max_length_ratio * source_pieces) + config.max_length_extra;
  int longest = std::max({cap, static_cast<int>(request.prefix.size()), 1}) + 1;
  for (const Constraint& constraint : request.constraints) longest += constraint[0].tokens_left[0];
  return longest;
}

OutputRules::OutputRules(const SearchRequest& request, const SearchConfig& config, const VocabularyShape& vocabulary)
    : prefix_(request.prefix),
      vocabulary_(&vocabulary),
      ngram_(config.no_repeat_ngram),
      longest_(longest_output(request, config)) {}

int OutputRules::forced(int position) const {
  if (position < std::ssize(prefix_)) return prefix_[position];
  return position + 1 >= longest_ ? vocabulary_->end : free_choice;
}

void OutputRules::ban(int position, std::span<const int> history, std::vector<int>& banned) const {
  if (position == 0) banned.push_back(vocabulary_->end);
  if (ngram_ == 0 || position < ngram_) return;
  const std::span<const int> lead = history.last(ngram_ - 1);
  for (int start = 0; start + ngram_ <= position; ++start) {
    if (std::equal(lead.begin(), lead.end(), history.begin() + start)) banned.push_back(history[start + ngram_ - 1]);
  }
}

float length_normalised(float log_probability, int length, const SearchConfig& config) {
  return log_probability / std::pow(static_cast<float>(length), config.length_penalty);
}

void rank(std::vector<TokenHypothesis>& hypotheses) {
  std::stable_sort(hypotheses.begin(), hypotheses.end(),
                   [](const TokenHypothesis& a, const TokenHypothesis& b) { return a.score > b.score; });
}

}  // namespace heed
