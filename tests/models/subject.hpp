#pragma once

#include "models/model.hpp"
#include "support/plain_model.hpp"
#include "support/random_weights.hpp"
#include "support/tiny_models.hpp"

namespace heed::testing {

/// A model on random weights, and its formulas on the same ones.
struct Subject {
  explicit Subject(const ModelConfig& config, const VocabularyShape& vocabulary = tiny_vocabulary())
      : model(config, vocabulary), formulas(config, vocabulary, weights.named) {}

  Tokens tokens(const Sequences& side) { return {context, side, context.counting(side.count())}; }
  Matrix encoded(const Sequences& source) { return model.encode(context, tokens(source)).vectors.value; }
  Matrix logits(const Batch& batch) {
    const Var hidden = model.forward(context, model.encode(context, tokens(batch.source)), tokens(batch.target));
    return model.logits(context, hidden).value;
  }
  double loss(const Batch& batch, const OutputSample* sample = nullptr) {
    const Indices all = context.counting(batch.source.count());
    return weights.total_of([&](const View& total) { model.add_loss(context, batch, all, 0.1F, total, sample); });
  }

  Model model;
  RandomWeights weights{model.parameters()};
  Context& context = weights.context;
  plain::Model formulas;
};

inline Batch one_pair(std::span<const int> source, std::span<const int> target) {
  Batch pair;
  pair.source.add(source);
  pair.target.add(target);
  return pair;
}

}  // namespace heed::testing
