#pragma once

#include <span>
#include <vector>

#include "base/vocabulary_shape.hpp"
#include "search/searcher.hpp"

namespace heed {

/// Returns the most tokens that an output may have, its end included. Constraints add their own to the cap.
int longest_output(const SearchRequest& request, const SearchConfig& config);

/// Decides which tokens may come next in one sentence's output, for beam search and sampling alike.
class OutputRules {
 public:
  static constexpr int free_choice = -1;

  OutputRules(const SearchRequest& request, const SearchConfig& config, const VocabularyShape& vocabulary);

  int longest() const { return longest_; }
  /// Returns the token that must come at this position, from the prefix or the end at the cap, or else free_choice.
  int forced(int position) const;
  /// Tells whether ban() reads the tokens themselves, and not just how many they are.
  bool needs_history() const { return ngram_ > 0; }
  /// Appends the tokens that may not come at `position`, after `history`. The vocabulary lists those that never may.
  void ban(int position, std::span<const int> history, std::vector<int>& banned) const;

 private:
  std::span<const int> prefix_;
  const VocabularyShape* vocabulary_;
  int ngram_;
  int longest_;
};

/// Returns log-probability / length ^ penalty.
float length_normalised(float log_probability, int length, const SearchConfig& config);

/// Puts the best first. Equals keep their order.
void rank(std::vector<TokenHypothesis>& hypotheses);

}  // namespace heed
