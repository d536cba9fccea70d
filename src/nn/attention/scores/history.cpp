#include "nn/attention/scores/history.hpp"

#include <algorithm>

namespace heed {
namespace {

/// Holds a number for each hypothesis, head and source position, as [hypotheses, heads * the longest sentence]. Past a
/// sentence's end it has zeros, and so it has everywhere before the first step.
class WeightHistory {
 public:
  WeightHistory(Context& context, const AttentionInput& input);

  /// Returns [P, taps], with the numbers at the positions around each pair's key. `taps` is odd.
  Var around_keys(int taps) const;
  /// Returns a new history that has the weights [P, 1] at their pairs' places, and zeros elsewhere.
  Var holding(const Var& weights) const;

 private:
  Context* context_;
  Var numbers_;
  int longest_ = 0;
  /// Pair p has the element places_[p].
  List<int> places_;
};

/// Attends by v' tanh(W h + U q + term), where `term` is [P, hidden]. Each pair gets W h + term as a key of its own.
AttentionOutput attend_with_term(Context& context, const AdditiveScore& additive, const Var& term,
                                 const AttentionInput& input, const Readout& readout) {
  const PairList& pairs = readout.mask.pairs;
  const Var own_keys = add(context, gather(context, input.keys, pairs.keys), term);
  const Var scores = additive.score(context, input.queries, own_keys, {pairs.offsets, context.counting(pairs.count())});
  return readout(context, scores, input.values);
}

WeightHistory::WeightHistory(Context& context, const AttentionInput& input)
    : context_(&context), places_(context.list<int>()) {
  expect(input.history != nullptr, "only an RNN decoder keeps a history");
  const Indices& offsets = input.mask.step().source_offsets;
  for (int s = 0; s + 1 < offsets.count(); ++s) longest_ = std::max(longest_, offsets[s + 1] - offsets[s]);
  const int heads = input.mask.heads().query;
  if (!*input.history) *input.history = constant(context, input.queries.rows() / heads, heads * longest_, 0);
  numbers_ = *input.history;

  const Indices rows = input.mask.by_head(context).pairs.queries(context);
  const List<PairPosition>& positions = input.mask.pair_positions(context);
  places_.resize(positions.size());
  for (int pair = 0; pair < rows.count(); ++pair) places_[pair] = rows[pair] * longest_ + positions[pair].key;
}

Var WeightHistory::around_keys(int taps) const {
  Context& context = *context_;
  List<int> picked = context.list<int>(places_.size() * taps);
  auto next = picked.begin();
  for (const int place : places_) {
    const int key = place % longest_;
    for (int shift = -taps / 2; shift <= taps / 2; ++shift) {
      *next++ = key + shift >= 0 && key + shift < longest_ ? place + shift : -1;
    }
  }
  return reshape(context, gather(context, reshape(context, numbers_, 1), context.indices(std::move(picked))), taps);
}

Var WeightHistory::holding(const Var& weights) const {
  Context& context = *context_;
  List<int> pairs = context.list<int>();
  pairs.assign(numbers_.value.size(), -1);
  for (int pair = 0; pair < weights.rows(); ++pair) pairs[places_[pair]] = pair;
  return reshape(context, gather(context, weights, context.indices(std::move(pairs))), numbers_.cols());
}

}  // namespace

CoverageMechanism::CoverageMechanism(const ParameterScope& scope, const ScoreConfig& config)
    : additive_(scope, config), w_(scope / "coverage", config.hidden), hidden_(config.hidden) {}

AttentionOutput CoverageMechanism::attend(Context& context, const AttentionInput& input, const Readout& readout) const {
  const WeightHistory history(context, input);
  const Var coverage = history.around_keys(1);
  const Var w = gather(context, w_.vector(context), context.counting(coverage.rows(), /*step=*/0));  // [P, hidden]
  AttentionOutput output = attend_with_term(context, additive_, multiply(context, w, coverage), input, readout);
  *input.history = add(context, *input.history, history.holding(output.weights));
  return output;
}

LocationMechanism::LocationMechanism(const ParameterScope& scope, const ScoreConfig& config)
    : additive_(scope, config),
      f_(scope / "filters", taps, filters, Bias::without),
      v_(scope / "location", filters, config.hidden, Bias::without),
      hidden_(config.hidden) {}

AttentionOutput LocationMechanism::attend(Context& context, const AttentionInput& input, const Readout& readout) const {
  const WeightHistory history(context, input);
  const Var term = v_(context, f_(context, history.around_keys(taps)));
  AttentionOutput output = attend_with_term(context, additive_, term, input, readout);
  *input.history = history.holding(output.weights);
  return output;
}

}  // namespace heed
