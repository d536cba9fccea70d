// Each hypothesis that ends takes one place of its sentence's beam with it. So the likeliest one always runs to its
// end, and no step is spent on replacements for those that are done.
#include <algorithm>
#include <cmath>
#include <map>

#include "search/hypothesis_tree.hpp"
#include "search/rules.hpp"
#include "search/strategies.hpp"

namespace heed {
namespace {

constexpr float hopeless = TokenHypothesis::hopeless;

/// Few rows of a wide beam give it more tokens than this. Asking each for a beam's worth would cost the beam's square.
constexpr int usual_most_tokens = 16;

class BeamSearch {
 public:
  BeamSearch(Predictor& predictor, std::span<const SearchRequest> requests, const SearchConfig& config, int n_best)
      : predictor_(&predictor), config_(&config), n_best_(n_best), finished_(requests.size()) {
    for (const SearchRequest& request : requests) {
      const int sentence = static_cast<int>(rules_.size());
      rules_.emplace_back(request, config, predictor.vocabulary());
      rows_.push_back({sentence, HypothesisTree::root, 0});
      extensions_.push_back({sentence, request.last_given(predictor.vocabulary())});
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
  struct Row {
    int sentence;
    int node;
    float total;
  };
  struct Candidate {
    int row;
    /// This is the token's place among the row's likeliest.
    int place;
    TokenScore step;
    float total;

    /// Of equals, the earlier row's is the better.
    bool operator<(const Candidate& other) const {
      return total != other.total ? total < other.total : row > other.row;
    }
  };

  /// Asks for enough of each row's likeliest tokens that the usual need is met after the banned ones.
  void predict() {
    banned_.clear();
    ban_offsets_.assign(1, 0);
    forced_.clear();
    size_t most_banned = 0;
    for (const Row& row : rows_) {
      const OutputRules& rules = rules_[row.sentence];
      rules.ban(position_, rules.needs_history() ? tree_.path_to(row.node).tokens : std::vector<int>(), banned_);
      most_banned = std::max(most_banned, banned_.size() - ban_offsets_.back());
      ban_offsets_.push_back(banned_.size());
      forced_.push_back({rules.forced(position_), 0});
    }
    const VocabularyShape& vocabulary = predictor_->vocabulary();
    const int words = vocabulary.target_size - static_cast<int>(vocabulary.never_generated.size());
    count_ = std::min(std::min(config_->beam, usual_most_tokens) + static_cast<int>(most_banned), words);
    most_needed_ = std::min(config_->beam + static_cast<int>(most_banned), words);
    likeliest_.resize(rows_.size() * count_);
    longer_lists_.clear();
    predictor_->top_k({count_, likeliest_, forced_});
  }

  /// Returns the token at a place among a row's likeliest, and asks for four times as many if the list ends there.
  TokenScore token_at(int row, int place) {
    const auto first_list = std::span(likeliest_).subspan(static_cast<size_t>(row) * count_, count_);
    if (place < count_) return first_list[place];
    std::vector<TokenScore>& list = longer_lists_.try_emplace(row, first_list.begin(), first_list.end()).first->second;
    if (place == std::ssize(list)) {
      std::vector<TokenScore> more(std::min(4 * place, most_needed_));
      predictor_->top_k(row, 1, {static_cast<int>(more.size()), more});
      // One row's product may round otherwise than many rows', so the known tokens need not be the first.
      std::vector<int> known(list.size());
      std::ranges::transform(list, known.begin(), &TokenScore::token);
      std::ranges::sort(known);
      std::stable_partition(more.begin(), more.end(),
                            [&](TokenScore step) { return std::ranges::binary_search(known, step.token); });
      list.insert(list.end(), more.begin() + place, more.end());
    }
    return list[place];
  }

  /// Offers the first token that a row may take, from a place among its likeliest on.
  void offer(int row, int place) {
    const auto push = [&](TokenScore step) {
      if (std::isnan(step.log_probability)) step.log_probability = hopeless;
      offers_.push_back({row, place, step, rows_[row].total + step.log_probability});
      std::push_heap(offers_.begin(), offers_.end());
    };
    if (forced_[row].token != OutputRules::free_choice) {
      if (place == 0) push(forced_[row]);
      return;
    }
    const auto banned = std::span(banned_).subspan(ban_offsets_[row], ban_offsets_[row + 1] - ban_offsets_[row]);
    for (; place < most_needed_; ++place) {
      const TokenScore step = token_at(row, place);
      if (std::isnan(step.log_probability)) return;
      if (std::find(banned.begin(), banned.end(), step.token) == banned.end()) return push(step);
    }
  }

  /// Finds the best `places` extensions of some rows, by merging their sorted lists of tokens.
  void choose(int first, int end, size_t places) {
    offers_.clear();
    candidates_.clear();
    for (int row = first; row < end; ++row) offer(row, 0);
    while (!offers_.empty()) {
      std::pop_heap(offers_.begin(), offers_.end());
      candidates_.push_back(offers_.back());
      offers_.pop_back();
      if (candidates_.size() == places) return;
      offer(candidates_.back().row, candidates_.back().place + 1);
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
    const size_t found_before = found.size();
    choose(first, end, config_->beam - found_before);
    if (candidates_.empty()) candidates_.push_back({first, 0, {end_token, hopeless}, rows_[first].total + hopeless});

    const size_t first_next = next_rows_.size();
    for (const Candidate& candidate : candidates_) {
      const int node = tree_.add(rows_[candidate.row].node, candidate.step);
      if (candidate.step.token == end_token) {
        found.push_back(tree_.path_to(node));
        found.back().score = length_normalised(candidate.total, position_ + 1, *config_);
      } else {
        next_rows_.push_back({sentence, node, candidate.total});
        extensions_.push_back({candidate.row, candidate.step.token});
      }
    }
    if (found.size() > found_before) rank(found);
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
  HypothesisTree tree_;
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
  int most_needed_ = 0;
  std::vector<TokenScore> likeliest_;
  std::map<int, std::vector<TokenScore>> longer_lists_;

  /// This is a heap of the best token that each row has left.
  std::vector<Candidate> offers_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::vector<std::vector<TokenHypothesis>> beam_search(Predictor& predictor, std::span<const SearchRequest> requests,
                                                      const SearchConfig& config, int n_best) {
  return BeamSearch(predictor, requests, config, n_best).run();
}

}  // namespace heed
