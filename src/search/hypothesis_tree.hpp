#pragma once

#include <algorithm>
#include <vector>

#include "base/token_score.hpp"
#include "search/searcher.hpp"

namespace heed {

/// Hypotheses share their beginnings in a tree, so that a fork copies nothing.
class HypothesisTree {
 public:
  static constexpr int root = -1;

  /// Returns the new node.
  int add(int parent, TokenScore step) {
    nodes_.push_back({parent, step});
    return static_cast<int>(nodes_.size()) - 1;
  }

  TokenHypothesis path_to(int node) const {
    TokenHypothesis path;
    for (; node != root; node = nodes_[node].parent) {
      path.tokens.push_back(nodes_[node].step.token);
      path.log_probabilities.push_back(nodes_[node].step.log_probability);
    }
    std::reverse(path.tokens.begin(), path.tokens.end());
    std::reverse(path.log_probabilities.begin(), path.log_probabilities.end());
    return path;
  }

 private:
  struct Node {
    int parent;
    TokenScore step;
  };

  std::vector<Node> nodes_;
};

}  // namespace heed
