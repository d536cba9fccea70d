// Each hypothesis that ends takes one place of its sentence's beam with it. So the likeliest one always runs to its
// end, and no step is spent on replacements for those that are done.
#include <algorithm>
#include <cmath>

#include "search/rules.hpp"
#include "search/strategies.hpp"

namespace heed {
namespace {

/// Stands in for a log-probability that is not a number, so that even broken weights give an ordered result.
constexpr float hopeless = -1e9F;

class BeamSearch {
 public:
  BeamSearch(Predictor& predictor, std::span<const SearchRequest> requests, const SearchConfig& config, int n_best)
      : predictor_(&predictor), config_(&config), n_best_(n_best), finished_(requests.size()) {
    for (const SearchRequest& request : requests) {
      const int sentence = static_cast<int>(rules_.size());
      rules_.emplace_back(request, config, predictor.vocabulary());
      rows_.push_back({sentence, no_node, 0});
      extensions_.push_back({sentence, predictor.vocabulary().start});
    }
  }

  std::vector<std::vector<TokenHypothesis>> run() {
    for (; !rows_.empty(); ++position_) {
      predictor_->step(extensions_);
      predict();
      extensions_.clear();
      next_rows_.clear();
      for (size_t first = 0, end = 0; first < rows_.size(); first = end) {
        while (end < rows_.size() && rows_[end].sentence == rows_[first].sentence) ++end;
        advance_sentence(static_cast<int>(first), static_cast<int>(end));
      }
      rows_.swap(next_rows_);
    }
    for (std::vector<TokenHypothesis>& found : finished_) found.resize(std::min<size_t>(found.size(), n_best_));
    return std::move(finished_);
  }

 private:
  static constexpr int no_node = -1;
  /// Hypotheses share their beginnings in a tree, so that a fork copies nothing.
  struct Node {
    int parent;
    TokenScore step;
  };
  struct Row {
    int sentence;
    int node;
    float total;
  };
  struct Candidate {
    int row;
    TokenScore step;
    float total;
  };

  TokenHypothesis path_to(int node) const {
    TokenHypothesis path;
    for (; node != no_node; node = nodes_[node].parent) {
      path.tokens.push_back(nodes_[node].step.token);
      path.log_probabilities.push_back(nodes_[node].step.log_probability);
    }
    std::reverse(path.tokens.begin(), path.tokens.end());
    std::reverse(path.log_probabilities.begin(), path.log_probabilities.end());
    return path;
  }

  /// Asks for enough of each row's likeliest tokens that a beam's worth is left after the banned ones.
  void predict() {
    banned_.clear();
    ban_offsets_.assign(1, 0);
    forced_.clear();
    size_t most_banned = 0;
    for (const Row& row : rows_) {
      const OutputRules& rules = rules_[row.sentence];
      rules.ban(position_, rules.needs_history() ? path_to(row.node).tokens : std::vector<int>(), banned_);
      most_banned = std::max(most_banned, banned_.size() - ban_offsets_.back());
      ban_offsets_.push_back(banned_.size());
      forced_.push_back({rules.forced(position_), 0});
    }
    count_ = std::min(config_->beam + static_cast<int>(most_banned), predictor_->vocabulary().target_size);
    likeliest_.resize(rows_.size() * count_);
    predictor_->top_k({count_, likeliest_, forced_});
  }

  void propose(int row, size_t places) {
    const auto offer = [&](TokenScore step) {
      if (std::isnan(step.log_probability)) step.log_probability = hopeless;
      const Candidate candidate{row, step, rows_[row].total + step.log_probability};
      const auto worse = std::find_if(candidates_.begin(), candidates_.end(),
                                      [&](const Candidate& other) { return candidate.total > other.total; });
      if (worse - candidates_.begin() >= static_cast<ptrdiff_t>(places)) return false;
      candidates_.insert(worse, candidate);
      if (candidates_.size() > places) candidates_.pop_back();
      return true;
    };
    if (forced_[row].token != OutputRules::free_choice) {
      offer(forced_[row]);
      return;
    }
    const auto banned = std::span(banned_).subspan(ban_offsets_[row], ban_offsets_[row + 1] - ban_offsets_[row]);
    for (const TokenScore& step : std::span(likeliest_).subspan(static_cast<size_t>(row) * count_, count_)) {
      if (std::find(banned.begin(), banned.end(), step.token) == banned.end() && !offer(step)) break;
    }
  }

  /// Tells whether a hypothesis could still be among the n best. Its total can only fall, and its length can only reach
  /// the cap.
  bool can_win(const Row& row) const {
    const std::vector<TokenHypothesis>& found = finished_[row.sentence];
    if (std::ssize(found) < n_best_) return true;
    const int best_length = config_->length_penalty >= 0 ? rules_[row.sentence].longest() : position_ + 2;
    return length_normalised(row.total, best_length, *config_) > found[n_best_ - 1].score;
  }

  void advance_sentence(int first, int end) {
    const int sentence = rows_[first].sentence;
    const int end_token = predictor_->vocabulary().end;
    std::vector<TokenHypothesis>& found = finished_[sentence];
    candidates_.clear();
    for (int row = first; row < end; ++row) propose(row, config_->beam - found.size());
    if (candidates_.empty()) candidates_.push_back({first, {end_token, hopeless}, rows_[first].total + hopeless});

    const size_t first_next = next_rows_.size();
    for (const Candidate& candidate : candidates_) {
      nodes_.push_back({rows_[candidate.row].node, candidate.step});
      const int node = static_cast<int>(nodes_.size()) - 1;
      if (candidate.step.token == end_token) {
        found.push_back(path_to(node));
        found.back().score = length_normalised(candidate.total, position_ + 1, *config_);
        rank(found);
      } else {
        next_rows_.push_back({sentence, node, candidate.total});
        extensions_.push_back({candidate.row, candidate.step.token});
      }
    }
    if (next_rows_.size() > first_next && !can_win(next_rows_[first_next])) {
      next_rows_.resize(first_next);
      extensions_.resize(first_next);
    }
  }

  Predictor* predictor_;
  const SearchConfig* config_;
  int n_best_;
  std::vector<OutputRules> rules_;
  std::vector<std::vector<TokenHypothesis>> finished_;
  std::vector<Node> nodes_;
  int position_ = 0;

  /// These are grouped by sentence, with the likeliest first.
  std::vector<Row> rows_;
  std::vector<Row> next_rows_;
  std::vector<Extension> extensions_;

  // These hold this step's findings, by row.
  std::vector<int> banned_;
  std::vector<size_t> ban_offsets_;
  std::vector<TokenScore> forced_;
  int count_ = 0;
  std::vector<TokenScore> likeliest_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::vector<std::vector<TokenHypothesis>> beam_search(Predictor& predictor, std::span<const SearchRequest> requests,
                                                      const SearchConfig& config, int n_best) {
  return BeamSearch(predictor, requests, config, n_best).run();
}

}  // namespace heed
