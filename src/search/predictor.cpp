#include "search/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "autodiff/ops/general.hpp"
#include "base/error.hpp"
#include "models/attention_recorder.hpp"

namespace heed {
namespace {

float log_of(float probability) { return std::log(std::max(probability, std::numeric_limits<float>::min())); }

void find_likeliest(std::span<const float> probabilities, std::span<TokenScore> best) {
  if (best.empty()) return;
  // The entries hold probabilities until the end.
  std::fill(best.begin(), best.end(), TokenScore{0, -1});
  for (int token = 0; token < std::ssize(probabilities); ++token) {
    if (probabilities[token] > best.back().log_probability) keep_if_better(best, {token, probabilities[token]});
  }
  for (TokenScore& entry : best)
    entry.log_probability = entry.log_probability < 0 ? NAN : log_of(entry.log_probability);
}

}  // namespace

Predictor::Member::Member(const InferenceModel& loaded, int threads)
    : model(&loaded.model()), context(loaded.device().make_backend(threads)) {
  context.bind(loaded.weights());
  never_generated = context.indices(loaded.vocabulary().never_generated);
}

Predictor::Predictor(std::span<const InferenceModel* const> models, int threads) {
  expect(!models.empty(), "a search needs a model");
  for (const InferenceModel* model : models) {
    expect(model->vocabulary().target_size == models[0]->vocabulary().target_size, "an ensemble shares a vocabulary");
    expect(&model->device() == &models[0]->device(), "an ensemble shares a device");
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

void Predictor::top_k(const TopKRequest& request) {
  // So many rows at a time keep their logits in cache, however long a forced batch is. A card takes more, since
  // each part is waited for.
  const int rows_at_once =
      (members_.size() == 1 ? 512 : 64) * (members_[0]->context.backend().shares_host_memory() ? 1 : 16);
  const int all_rows = members_[0]->hidden.rows();
  const size_t k = request.k;
  const size_t width = request.wanted.size() / std::max(all_rows, 1);
  for (int first = 0; first < all_rows; first += rows_at_once) {
    const int rows = std::min(rows_at_once, all_rows - first);
    const TopKRequest part{request.k, request.best.subspan(first * k, rows * k),
                           request.wanted.subspan(first * width, rows * width)};
    top_k(first, rows, part);
  }
}

void Predictor::top_k(int first, int rows, const TopKRequest& request) {
  members_.size() == 1 ? top_k_on_device(first, rows, request) : top_k_of_ensemble(first, rows, request);
}

void Predictor::top_k_on_device(int first, int rows, const TopKRequest& request) {
  Member& only = *members_[0];
  Context& context = only.context;
  const int k = request.k;
  List<int> wanted_tokens = context.list<int>(request.wanted.size());
  std::ranges::transform(request.wanted, wanted_tokens.begin(), &TokenScore::token);
  const Indices wanted = context.indices(std::move(wanted_tokens));
  const Tensor tokens = context.tensor(rows, k, ElementType::int32);
  // The wanted tokens' log-probabilities are more columns, so that one download brings them too.
  const int width = static_cast<int>(request.wanted.size()) / rows;
  const Tensor logs = context.tensor(rows, k + width);
  only.model->top_k(context, row_range(context, only.hidden, first, rows),
                    {tokens, logs.col_range(0, k), wanted, logs.col_range(k, width), only.never_generated});

  const List<int> found_tokens = context.download<int>("download top k", tokens);
  const List<float> found_logs = context.download("download top k", logs);
  for (int row = 0; row < rows; ++row) {
    const float* own = &found_logs[static_cast<size_t>(row) * (k + width)];
    for (int rank = 0; rank < k; ++rank) request.best[row * k + rank] = {found_tokens[row * k + rank], own[rank]};
    for (int i = 0; i < width; ++i) {
      if (TokenScore& each = request.wanted[row * width + i]; each.token >= 0) each.log_probability = own[k + i];
    }
  }
}

void Predictor::top_k_of_ensemble(int first, int rows, const TopKRequest& request) {
  const size_t words = vocabulary().target_size;
  const size_t k = request.k;
  const size_t width = request.wanted.size() / rows;
  List<float> all = probabilities(first, rows);
  for (int row = 0; row < rows; ++row) {
    const std::span<float> own = std::span(all).subspan(row * words, words);
    for (TokenScore& each : request.wanted.subspan(row * width, width)) {
      if (each.token >= 0) each.log_probability = log_of(own[each.token]);
    }
    for (const int token : vocabulary().never_generated) own[token] = -1;
    find_likeliest(own, request.best.subspan(row * k, k));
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
  return home.download("download distributions", mean);
}

std::vector<AttentionMap> Predictor::attention(std::span<const int> source, std::span<const int> target) {
  return record_attention(members_[0]->context, *members_[0]->model, source, target);
}

}  // namespace heed
