#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/attention_map.hpp"
#include "models/inference_model.hpp"
#include "models/model.hpp"

namespace heed {

/// The next token's distribution under one model, or the mean of several models' distributions.
class Predictor {
 public:
  Predictor(std::span<const InferenceModel* const> models, int threads);

  const VocabularyShape& vocabulary() const { return members_[0]->model->vocabulary(); }

  /// Begins decoding: see Decoding.
  void start(const Sequences& sources, int width);
  void step(std::span<const Extension> extensions);
  /// In place of those two: makes a row of each target token.
  void forward(const Batch& batch);
  /// Frees the batch's memory for the next.
  void finish();

  // Of the current rows:
  void top_k(const TopK& wishes);
  /// [count, vocabulary], from row `first`.
  List<float> probabilities(int first, int count);

  std::vector<AttentionMap> attention(std::span<const int> source, std::span<const int> target);

 private:
  struct Member {
    Member(const InferenceModel& frozen, int threads);

    const Model* model;
    Context context;
    std::optional<Decoding> decoding;
    Var hidden;
  };

  std::vector<std::unique_ptr<Member>> members_;
};

}  // namespace heed
