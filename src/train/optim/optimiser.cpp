#include "train/optim/optimiser.hpp"

#include <algorithm>
#include <cmath>

#include "train/optim/muon.hpp"

namespace heed {

Optimiser::Optimiser(Backend& backend, const ParameterTable& table, const TrainingConfig& config)
    : table_(&table),
      config_(config),
      weights_(backend, table.flat_size()),
      momentum_(backend, table.flat_size()),
      second_moment_(backend, table.flat_size()) {
  if (config.average_share > 0) average_.emplace(backend, table.flat_size());

  constexpr int chunk_floats = 1 << 16;
  for (const ParameterInfo& info : table.entries()) {
    if (info.kind == ParameterKind::adapter) continue;
    if (info.adapter.a) {
      // The factors lie one after the other, in whole cache lines.
      constexpr size_t line = 16;
      const size_t first = table[info.adapter.a].offset;
      const size_t end = table[info.adapter.b].offset + table[info.adapter.b].size();
      chunks_.push_back(
          {first, static_cast<int>(ceil_div(end - first, line)), line, ParameterKind::adapter, false, &info});
    }
    const bool is_matrix = info.kind == ParameterKind::matrix;
    // Muon needs a matrix whole.
    const int rows =
        is_matrix && config.optimizer == OptimizerType::muon ? info.rows : ceil_div(chunk_floats, info.cols);
    const auto add_chunks = [&](int begin, int end, bool is_new) {
      for (int first = begin; first < end; first += rows) {
        chunks_.push_back({info.offset + static_cast<size_t>(first) * info.cols, std::min(rows, end - first), info.cols,
                           info.kind, is_new});
      }
    };
    add_chunks(info.frozen_rows, info.rows - info.new_rows, false);
    add_chunks(info.rows - info.new_rows, info.rows, true);
  }
  // The largest go first, so that the threads end together.
  std::stable_sort(chunks_.begin(), chunks_.end(), [](const Chunk& a, const Chunk& b) {
    return std::pair(a.is_layer_matrix(), int64_t{a.rows} * a.cols) >
           std::pair(b.is_layer_matrix(), int64_t{b.rows} * b.cols);
  });
}

std::vector<StateBuffer> Optimiser::state() const {
  std::vector<StateBuffer> buffers{
      {"weights", &weights_}, {"momentum", &momentum_}, {"second_moment", &second_moment_}};
  if (average_) buffers.push_back({"average", &*average_});
  return buffers;
}

void Optimiser::begin_step(Workspace& workspace) {
  // The average starts as the weights, which is what frozen parameters keep.
  if (average_ && !has_stepped_) workspace.run("weight average")->axpby(1, weights_.all(), 0, average_->all());
  has_stepped_ = true;
}

void Optimiser::sum_gradients(Workspace& workspace, size_t chunk, std::span<const DeviceBuffer* const> gradients,
                              const View& squared_norm) const {
  List<View> terms = workspace.list<View>(gradients.size());
  for (size_t i = 0; i < terms.size(); ++i) terms[i] = chunks_[chunk].of(*gradients[i]);
  workspace.run("gradient sum and norm")->sum_and_square(terms, squared_norm);
}

void Optimiser::add_product(Workspace& workspace, const ParameterInfo& matrix, float sign) const {
  const View a = (*table_)[matrix.adapter.a].within(weights_);
  const View b = (*table_)[matrix.adapter.b].within(weights_);
  const Tensor signed_a = workspace.tensor_like(a);
  workspace.run("adapter merge")->axpby(sign, a, 0, signed_a);
  workspace.run("adapter merge")->gemm({b}, {signed_a}, {matrix.within(weights_), true}, {});
}

void Optimiser::update(Workspace& workspace, size_t chunk, const DeviceBuffer& gradient, const Step& step) {
  const Chunk& p = chunks_[chunk];
  const View weights = p.of(weights_);
  const auto number = static_cast<double>(step.number);
  const bool by_muon = p.is_layer_matrix() && config_.optimizer == OptimizerType::muon;
  const double rate = step.rate_factor * (p.is_new ? config_.new_piece_rate : config_.learning_rate) *
                      (by_muon ? config_.muon_rate_scale : 1);
  const auto keep = static_cast<float>(p.is_layer_matrix() ? 1 - rate * config_.weight_decay : 1);

  // A matrix always holds W + B A, so that nothing else need know of its adapter.
  if (p.adapted != nullptr) add_product(workspace, *p.adapted, -1);
  if (by_muon) {
    muon(workspace, {step.gradient_scale, config_.muon_momentum, static_cast<float>(rate), keep}, p.of(gradient),
         p.of(momentum_), weights);
  } else {
    const AdamStep adam{.gradient_scale = step.gradient_scale,
                        .beta1 = config_.beta1,
                        .beta2 = config_.beta2,
                        .epsilon = config_.epsilon,
                        .rate = static_cast<float>(rate / (1 - std::pow(config_.beta1, number))),
                        .v_correction = static_cast<float>(1 - std::pow(config_.beta2, number)),
                        .keep = keep};
    workspace.run("optimiser, Adam")->adam(adam, p.of(gradient), p.of(momentum_), p.of(second_moment_), weights);
  }
  if (p.adapted != nullptr) add_product(workspace, *p.adapted, 1);
  if (p.kind == ParameterKind::embedding && config_.embedding_norm > 0) {
    workspace.run("embedding norm")->normalize_rows(weights, config_.embedding_norm, 0);
  }

  if (average_) {
    const auto share = static_cast<float>(std::min(1.0, 1 / (config_.average_share * number)));
    const auto changed = [&](const DeviceBuffer& flat) {
      return p.adapted != nullptr ? p.adapted->within(flat) : p.of(flat);
    };
    workspace.run("weight average")->axpby(share, changed(weights_), 1 - share, changed(*average_));
  }
}

}  // namespace heed
