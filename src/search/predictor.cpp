#include "search/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/cpu/backend.hpp"
#include "base/error.hpp"
#include "models/attention_recorder.hpp"

namespace heed {
namespace {

float log_of(float probability) { return std::log(std::max(probability, std::numeric_limits<float>::min())); }

void find_likeliest(std::span<const float> probabilities, std::span<TokenScore> best) {
  if (best.empty()) return;
  // Holds probabilities until the end.
  std::fill(best.begin(), best.end(), TokenScore{0, -1});
  for (int token = 0; token < std::ssize(probabilities); ++token) {
    if (probabilities[token] > best.back().log_probability) keep_if_better(best, {token, probabilities[token]});
  }
  for (TokenScore& entry : best) entry.log_probability = log_of(entry.log_probability);
}

}  // namespace

Predictor::Member::Member(const InferenceModel& frozen, int threads)
    : model(&frozen.model()), context(make_backend(threads)) {
  context.bind(frozen.weights());
}

Predictor::Predictor(std::span<const InferenceModel* const> models, int threads) {
  expect(!models.empty(), "a search needs a model");
  for (const InferenceModel* model : models) {
    expect(model->vocabulary().target_size == models[0]->vocabulary().target_size, "an ensemble shares a vocabulary");
    members_.push_back(std::make_unique<Member>(*model, threads));
  }
}

void Predictor::start(const Sequences& sources, int width) {
  for (const auto& member : members_) member->decoding.emplace(member->context, *member->model, sources, width);
}

void Predictor::step(std::span<const Extension> extensions) {
  for (const auto& member : members_) member->hidden = member->decoding->step(extensions);
}

void Predictor::forward(const Batch& batch) {
  for (const auto& member : members_) {
    Context& context = member->context;
    const Indices all = context.counting(batch.source.count());
    const EncodedSource source = member->model->encode(context, Tokens(context, batch.source, all));
    member->hidden = member->model->forward(context, source, Tokens(context, batch.target, all));
  }
}

void Predictor::finish() {
  for (const auto& member : members_) {
    member->decoding.reset();
    member->hidden = {};
  }
}

void Predictor::top_k(const TopK& wishes) {
  Member& only = *members_[0];
  // So many rows at a time keep their logits in cache, however long a forced batch is.
  const int rows_at_once = members_.size() == 1 ? 512 : 64;
  const size_t words = vocabulary().target_size;
  const size_t count = wishes.count;
  for (int first = 0; first < only.hidden.rows(); first += rows_at_once) {
    const int rows = std::min(rows_at_once, only.hidden.rows() - first);
    const TopK part{wishes.count, wishes.best.subspan(first * count, rows * count),
                    wishes.wanted.empty() ? wishes.wanted : wishes.wanted.subspan(first, rows)};
    if (members_.size() == 1) {
      only.model->top_k(only.context, row_range(only.context, only.hidden, first, rows), part);
      continue;
    }
    const List<float> all = probabilities(first, rows);
    for (int row = 0; row < rows; ++row) {
      const std::span<const float> own = std::span(all).subspan(row * words, words);
      find_likeliest(own, part.best.subspan(row * count, count));
      if (part.wanted.empty() || part.wanted[row].token < 0) continue;
      part.wanted[row].log_probability = log_of(own[part.wanted[row].token]);
    }
  }
}

List<float> Predictor::probabilities(int first, int count) {
  Context& home = members_[0]->context;
  const int words = vocabulary().target_size;
  const Tensor mean = home.filled(count, words, 0);
  const Indices row_starts = home.counting(count + 1, words);
  for (const auto& member : members_) {
    Context& context = member->context;
    const Tensor logits = member->model->logits(context, row_range(context, member->hidden, first, count)).value;
    context.run("softmax")->pair_softmax(logits.reshaped(1), {row_starts}, logits.reshaped(1));
    context.run("copy and add")->axpby(1 / static_cast<float>(members_.size()), logits, 1, mean);
  }
  return home.download(mean);
}

std::vector<AttentionMap> Predictor::attention(std::span<const int> source, std::span<const int> target) {
  return record_attention(members_[0]->context, *members_[0]->model, source, target);
}

}  // namespace heed
