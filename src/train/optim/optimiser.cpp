#include "train/optim/optimiser.hpp"

#include <algorithm>
#include <cmath>

#include "train/optim/muon.hpp"

namespace heed {
namespace {

/// Each parameter starts on a cache line, of this many floats.
constexpr int line_floats = 16;

/// Adds some rows of the other terms to the first, and sets them to zero where they were. Row 0 is `first_row`.
void move_rows(Workspace& workspace, std::span<const View> terms, std::span<const int> rows, int first_row) {
  const auto begin = std::ranges::lower_bound(rows, first_row);
  const auto end = std::ranges::lower_bound(rows, first_row + terms[0].rows);
  if (begin == end || terms.size() == 1) return;
  List<int> within = workspace.list<int>(end - begin);
  std::transform(begin, end, within.begin(), [&](int row) { return row - first_row; });
  const Indices indices = workspace.indices(std::move(within));
  const Tensor zeros = workspace.filled(indices.count(), terms[0].cols, 0);
  for (const View& term : terms.subspan(1)) {
    const Tensor moved = workspace.rows_at(term, indices);
    workspace.run("scatter")->scatter_add(moved, indices, terms[0]);
    workspace.run("scatter")->scatter(zeros, indices, term);
  }
}

}  // namespace

Optimiser::Optimiser(Backend& backend, const ParameterTable& table, const TrainingConfig& config, bool for_card)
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
      const size_t first = table[info.adapter.a].offset;
      const size_t end = table[info.adapter.b].offset + table[info.adapter.b].size();
      chunks_.push_back({first, static_cast<int>(ceil_div<size_t>(end - first, line_floats)), line_floats,
                         ParameterKind::adapter, false, &info});
    }
    const bool is_matrix = info.kind == ParameterKind::matrix;
    // Muon needs a matrix whole.
    const int rows = for_card || (is_matrix && config.optimizer == OptimizerType::muon)
                         ? info.rows
                         : ceil_div(chunk_floats, info.cols);
    const auto add_chunks = [&](int begin, int end, bool is_new) {
      for (int first = begin; first < end; first += rows) {
        chunks_.push_back({info.offset + static_cast<size_t>(first) * info.cols,
                           std::min(rows, end - first),
                           info.cols,
                           info.kind,
                           is_new,
                           nullptr,
                           {},
                           first});
      }
    };
    add_chunks(info.frozen_rows, info.rows - info.new_rows, false);
    add_chunks(info.rows - info.new_rows, info.rows, true);
  }
  if (for_card) {
    enlarge_chunks();
    return;
  }
  // The largest go first, so that the threads end together.
  std::stable_sort(chunks_.begin(), chunks_.end(), [](const Chunk& a, const Chunk& b) {
    return std::pair(a.is_layer_matrix(), int64_t{a.rows} * a.cols) >
           std::pair(b.is_layer_matrix(), int64_t{b.rows} * b.cols);
  });
  sum_chunks_ = chunks_;
}

std::vector<Optimiser::Chunk> Optimiser::joined(const std::vector<Chunk>& chunks,
                                                const std::function<bool(const Chunk&, const Chunk&)>& are_alike) {
  constexpr size_t most_floats = size_t{1} << 30U;
  const auto lines_of = [](const Chunk& chunk) {
    return ceil_div<size_t>(size_t{1} * chunk.rows * chunk.cols, line_floats);
  };
  std::vector<Chunk> all;
  for (const Chunk& chunk : chunks) {
    Chunk* last = all.empty() ? nullptr : &all.back();
    // The gaps between parameters hold zeros, which stay so.
    if (last != nullptr && last->offset % line_floats == 0 &&
        last->offset + lines_of(*last) * line_floats == chunk.offset &&
        (lines_of(*last) + lines_of(chunk)) * line_floats <= most_floats && are_alike(*last, chunk)) {
      last->rows = static_cast<int>(lines_of(*last) + lines_of(chunk));
      last->cols = line_floats;
    } else {
      all.push_back(chunk);
    }
  }
  return all;
}

void Optimiser::enlarge_chunks() {
  sum_chunks_ = joined(chunks_, [](const Chunk& /*first*/, const Chunk& /*second*/) { return true; });
  const auto is_plain = [&](const Chunk& chunk) {
    return !is_by_muon(chunk) && !chunk.is_new && chunk.adapted == nullptr &&
           (chunk.kind != ParameterKind::embedding || config_.embedding_norm == 0);
  };
  const std::vector<Chunk> runs = joined(std::exchange(chunks_, {}), [&](const Chunk& first, const Chunk& second) {
    return is_plain(first) && is_plain(second) &&
           (config_.weight_decay == 0 || first.is_layer_matrix() == second.is_layer_matrix());
  });
  constexpr size_t most_stacked_floats = size_t{1} << 24U;
  for (const Chunk& chunk : runs) {
    const auto twin = std::ranges::find_if(chunks_, [&](const Chunk& other) {
      return is_by_muon(chunk) && is_by_muon(other) && other.rows == chunk.rows && other.cols == chunk.cols &&
             (other.twins.size() + 2) * chunk.rows * chunk.cols <= most_stacked_floats;
    });
    twin != chunks_.end() ? twin->twins.push_back(chunk.offset) : chunks_.push_back(chunk);
  }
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
                              std::span<const int> live_rows, const View& squared_norm) const {
  const Chunk& p = sum_chunks_[chunk];
  List<View> terms = workspace.list<View>(gradients.size());
  for (size_t i = 0; i < terms.size(); ++i) terms[i] = p.of(*gradients[i]);
  if (p.kind == ParameterKind::embedding && !live_rows.empty()) {
    move_rows(workspace, terms, live_rows, p.first_row);
    terms.resize(1);
  }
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
  const bool by_muon = is_by_muon(p);
  const double rate = step.rate_factor * (p.is_new ? config_.new_piece_rate : config_.learning_rate) *
                      (by_muon ? config_.muon_rate_scale : 1);
  const auto keep = static_cast<float>(p.is_layer_matrix() ? 1 - rate * config_.weight_decay : 1);

  // A matrix always holds W + B A, so that nothing else need know of its adapter.
  if (p.adapted != nullptr) add_product(workspace, *p.adapted, -1);
  if (by_muon) {
    List<MuonMatrix> matrices = workspace.list<MuonMatrix>();
    matrices.push_back({p.of(gradient), p.of(momentum_), weights});
    for (const size_t twin : p.twins)
      matrices.push_back({gradient.view(twin, p.rows, p.cols), momentum_.view(twin, p.rows, p.cols),
                          weights_.view(twin, p.rows, p.cols)});
    muon(workspace, {step.gradient_scale, config_.muon_momentum, static_cast<float>(rate), keep}, matrices);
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
  if (p.kind == ParameterKind::embedding && step.clears_tables) workspace.run("fill")->fill(p.of(gradient), 0);
  if (p.kind == ParameterKind::embedding && config_.embedding_norm > 0) {
    workspace.run("embedding norm")->normalize_rows(weights, config_.embedding_norm, 0);
  }

  if (average_) {
    const auto share = static_cast<float>(std::min(1.0, 1 / (config_.average_share * number)));
    const auto changed = [&](const DeviceBuffer& flat) {
      return p.adapted != nullptr ? p.adapted->within(flat) : p.of(flat);
    };
    workspace.run("weight average")->axpby(share, changed(weights_), 1 - share, changed(*average_));
    for (const size_t twin : p.twins)
      workspace.run("weight average")
          ->axpby(share, weights_.view(twin, p.rows, p.cols), 1 - share, average_->view(twin, p.rows, p.cols));
  }
}

}  // namespace heed
