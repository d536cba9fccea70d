#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/token_score.hpp"
#include "models/attention_map.hpp"
#include "models/inference_model.hpp"
#include "models/model.hpp"

namespace heed {

/// Says what a search wants to know of T rows of log-probabilities.
struct TopKRequest {
  int k = 0;
  /// This gets the k likeliest tokens of each row that may be generated, best first, as [T, k].
  std::span<TokenScore> best;
  /// This is empty, or has W tokens for each row, whose log-probabilities are filled in. A negative token is skipped.
  std::span<TokenScore> wanted;
};

/// Gives the next token's distribution under one model, or the mean of the distributions of several on one device.
class Predictor {
 public:
  Predictor(std::span<const InferenceModel* const> models, int threads);

  const VocabularyShape& vocabulary() const { return members_[0]->model->vocabulary(); }

  /// These two decode step by step, as Decoding does, and make a row of each hypothesis.
  void start(const Sequences& sources, int width);
  void step(std::span<const Extension> extensions);
  /// This takes their place for teacher forcing, and makes a row of each target token.
  void forward(const Batch& batch);
  /// Frees the batch's memory for the next.
  void finish();

  /// Answers the request for all the current rows.
  void top_k(const TopKRequest& request);
  /// Answers it for `rows` rows from `first`.
  void top_k(int first, int rows, const TopKRequest& request);
  /// Returns the whole distributions of `count` rows from `first`, as [count, V]. Sampling and ensembles need them.
  List<float> probabilities(int first, int count);

  std::vector<AttentionMap> attention(std::span<const int> source, std::span<const int> target);

 private:
  struct Member {
    Member(const InferenceModel& loaded, int threads);

    const Model* model;
    Context context;
    Indices never_generated;
    std::optional<Decoding> decoding;
    Var hidden;
  };

  void top_k_on_device(int first, int rows, const TopKRequest& request);
  void top_k_of_ensemble(int first, int rows, const TopKRequest& request);

  std::vector<std::unique_ptr<Member>> members_;
};

}  // namespace heed
