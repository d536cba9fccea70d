// This is beam search with dynamic beam allocation (Post and Vilar 2018). Hypotheses that have come equally far with
// the constraints form a bank, and the banks share the beam, so that one which has paid for a constraint is not crowded
// out by those that have yet to.
#include <algorithm>
#include <bit>
#include <cmath>

#include "search/hypothesis_tree.hpp"
#include "search/rules.hpp"
#include "search/strategies.hpp"

namespace heed {
namespace {

// These three were tuned on Europarl's validation set.
/// Meeting a constraint counts as this much log-probability.
constexpr float constraint_worth = 5;
/// A bank that is this much log-probability behind loses its own place in the beam.
constexpr float bank_window = 14;
/// A hypothesis goes on only while this many more tokens, at no cost, would make it the best.
constexpr int free_tokens = 3;

class ConstrainedSearch {
 public:
  ConstrainedSearch(Predictor& predictor, std::span<const SearchRequest> requests, const SearchConfig& config)
      : predictor_(&predictor), config_(&config), finished_(requests.size()), is_over_(requests.size()) {
    for (const SearchRequest& request : requests) {
      const int sentence = static_cast<int>(rules_.size());
      rules_.emplace_back(request, config, predictor.vocabulary());
      trackers_.emplace_back(request.constraints, request.pieces);
      rows_.push_back({.sentence = sentence});
      extensions_.push_back({sentence, request.last_given(predictor.vocabulary())});
    }
  }

  std::vector<std::vector<TokenHypothesis>> run(size_t n_best) {
    for (; !rows_.empty(); ++position_) {
      predictor_->step(extensions_);
      predict();
      extensions_.clear();
      next_rows_.clear();
      for (size_t first = 0, end = 0; first < rows_.size(); first = end) {
        candidates_.clear();
        last_resorts_.clear();
        while (end < rows_.size() && rows_[end].sentence == rows_[first].sentence) offer(static_cast<int>(end++));
        const auto own = std::span(rows_).subspan(first, end - first);
        const size_t best = first + (std::ranges::max_element(own, {}, &Row::total) - own.begin());
        if (likeliest_[best * count_].token == predictor_->vocabulary().end) is_over_[own[0].sentence] = true;
        advance(own[0]);
      }
      rows_.swap(next_rows_);
    }
    for (std::vector<TokenHypothesis>& found : finished_) {
      rank(found);
      found.resize(std::min(found.size(), n_best));
    }
    return std::move(finished_);
  }

 private:
  struct Row {
    int sentence = 0;
    int node = HypothesisTree::root;
    float total = 0;
    ConstraintTracker::State state;
    /// The translation was over before its constraints were met, so it may now only meet them.
    bool is_late = false;
  };
  struct Candidate {
    int parent;
    TokenScore step;
    Row row;
    float progress;
    bool leads_bank = false;

    /// A constraint that has been begun counts as half.
    int bank() const { return static_cast<int>(std::floor(progress) + std::ceil(progress)); }
    float promise() const { return row.total + constraint_worth * progress; }
  };

  /// Asks for each row's likeliest tokens, and for those that its rules force or its constraints propose.
  void predict() {
    std::vector<int> tokens;
    std::vector<size_t> offsets{0};
    width_ = 0;
    for (const Row& row : rows_) {
      const int forced = rules_[row.sentence].forced(position_);
      forced != OutputRules::free_choice ? tokens.push_back(forced)
                                         : trackers_[row.sentence].propose(row.state, position_, tokens);
      if (row.is_late && tokens.size() == offsets.back()) tokens.push_back(predictor_->vocabulary().end);
      width_ = std::max(width_, tokens.size() - offsets.back());
      offsets.push_back(tokens.size());
    }
    wanted_.assign(rows_.size() * width_, {-1, 0});
    for (size_t row = 0; row < rows_.size(); ++row) {
      for (size_t at = offsets[row]; at < offsets[row + 1]; ++at)
        wanted_[row * width_ + at - offsets[row]].token = tokens[at];
    }
    const VocabularyShape& vocabulary = predictor_->vocabulary();
    count_ = std::min<size_t>(config_->beam + 1, vocabulary.target_size - vocabulary.never_generated.size());
    likeliest_.resize(rows_.size() * count_);
    predictor_->top_k({static_cast<int>(count_), likeliest_, wanted_});
  }

  void offer(int index) {
    const Row& row = rows_[index];
    const OutputRules& rules = rules_[row.sentence];
    const ConstraintTracker& tracker = trackers_[row.sentence];
    const bool is_forced = rules.forced(position_) != OutputRules::free_choice;
    passed_.clear();
    const auto add = [&](TokenScore step) {
      if (step.token < 0 || std::ranges::count(passed_, step.token) > 0) return;
      passed_.push_back(step.token);
      if (std::isnan(step.log_probability)) step.log_probability = TokenHypothesis::hopeless;
      const bool ends = step.token == predictor_->vocabulary().end;
      const ConstraintTracker::State state = ends ? row.state : tracker.after(row.state, step.token, position_);
      int room = ends ? 0 : rules.longest() - position_ - 2;
      if (row.is_late) room = std::min(room, std::max(tracker.tokens_needed(row.state) - 1, 0));
      if (!is_forced && tracker.tokens_needed(state) > room) return;
      // A stand-in with an ending would be left in the output as a stray word.
      (std::popcount(state.met) < std::popcount(row.state.met) ? last_resorts_ : candidates_)
          .push_back({index,
                      step,
                      {row.sentence, row.node, row.total + step.log_probability, state, row.is_late},
                      tracker.progress(state)});
    };
    for (const TokenScore step : std::span(wanted_).subspan(index * width_, width_)) add(step);
    if (is_forced || row.is_late) return;
    rules.ban(position_, rules.needs_history() ? tree_.path_to(row.node).tokens : std::vector<int>(), passed_);
    for (const TokenScore step : std::span(likeliest_).subspan(index * count_, count_)) {
      if (!std::isnan(step.log_probability)) add(step);
    }
  }

  /// Puts the candidates in the order in which they get places: the best of each bank that is not far behind, and then
  /// the best of all.
  void deal_out() {
    std::ranges::stable_sort(candidates_, std::greater(), &Candidate::promise);
    std::vector<int> banks;
    for (Candidate& candidate : candidates_) {
      if (candidate.promise() < candidates_[0].promise() - bank_window) break;
      candidate.leads_bank = std::ranges::count(banks, candidate.bank()) == 0;
      if (candidate.leads_bank) banks.push_back(candidate.bank());
    }
    std::stable_partition(candidates_.begin(), candidates_.end(),
                          [](const Candidate& each) { return each.leads_bank; });
  }

  void advance(const Row& first) {
    const int end_token = predictor_->vocabulary().end;
    std::vector<TokenHypothesis>& found = finished_[first.sentence];
    if (candidates_.empty()) candidates_.swap(last_resorts_);
    if (candidates_.empty() && found.empty()) candidates_.push_back({0, {end_token, 0}, first, 0});
    // Once the translation is over, a constraint that is still unmet could only be tacked on to it.
    const auto is_unmet = [&](const Candidate& each) {
      return trackers_[first.sentence].tokens_needed(each.row.state) > 0;
    };
    if (is_over_[first.sentence] && !(found.empty() && std::ranges::all_of(candidates_, is_unmet)))
      std::erase_if(candidates_, is_unmet);
    deal_out();
    // Once all that is left is to tack constraints on, a wide beam would gain little.
    const bool is_late = !candidates_.empty() && candidates_[0].row.is_late;
    candidates_.resize(std::min<size_t>(candidates_.size(), is_late ? 1 : config_->beam));
    for (Candidate& candidate : candidates_) {
      candidate.row.node = tree_.add(candidate.row.node, candidate.step);
      if (candidate.step.token != end_token) continue;
      found.push_back(tree_.path_to(candidate.row.node));
      found.back().was_late = candidate.row.is_late;
      found.back().score = length_normalised(candidate.row.total, position_ + 1, *config_);
    }
    float best = -INFINITY;
    for (const TokenHypothesis& each : found) best = std::max(best, each.score);
    for (const Candidate& candidate : candidates_) {
      if (candidate.step.token == end_token ||
          length_normalised(candidate.row.total, position_ + 1 + free_tokens, *config_) < best)
        continue;
      next_rows_.push_back(candidate.row);
      next_rows_.back().is_late |= is_over_[first.sentence] && is_unmet(candidate);
      extensions_.push_back({candidate.parent, candidate.step.token});
    }
  }

  Predictor* predictor_;
  const SearchConfig* config_;
  std::vector<OutputRules> rules_;
  std::vector<ConstraintTracker> trackers_;
  std::vector<std::vector<TokenHypothesis>> finished_;
  /// This is set for a sentence once its likeliest hypothesis would have liked to end.
  std::vector<bool> is_over_;
  HypothesisTree tree_;
  int position_ = 0;

  /// These are grouped by sentence.
  std::vector<Row> rows_;
  std::vector<Row> next_rows_;
  std::vector<Extension> extensions_;

  // These hold this step's findings, as [rows, count_] and [rows, width_].
  size_t count_ = 0;
  size_t width_ = 0;
  std::vector<TokenScore> likeliest_;
  std::vector<TokenScore> wanted_;
  /// These tokens are banned for the row at hand, or have been offered.
  std::vector<int> passed_;
  std::vector<Candidate> candidates_;
  std::vector<Candidate> last_resorts_;
};

}  // namespace

std::vector<std::vector<TokenHypothesis>> constrained_search(Predictor& predictor,
                                                             std::span<const SearchRequest> requests,
                                                             const SearchConfig& config, int n_best) {
  return ConstrainedSearch(predictor, requests, config).run(n_best);
}

}  // namespace heed
