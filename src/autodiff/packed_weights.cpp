#include "autodiff/packed_weights.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/thread_pool.hpp"

namespace heed {
namespace {

bool is_multiplied(const ParameterInfo& info) {
  return info.kind == ParameterKind::matrix || info.kind == ParameterKind::embedding;
}

void freeze(Backend& backend, const ParameterInfo& info, WeightSource& source, const PackedWeights::Entry& entry) {
  const std::span<const float> values = source.read(info);
  if (entry.plain) {
    backend.upload(values, entry.plain);
  } else {
    backend.pack(transposed(dense(const_cast<float*>(values.data()), info.rows, info.cols)), entry.packed);
  }
  source.done(info);
}

}  // namespace

PackedWeights::PackedWeights(const ParameterTable& table, WeightSource& source, Precision precision, int threads,
                             const BackendMaker& make_backend)
    : backend_(make_backend()) {
  const std::vector<ParameterInfo>& infos = table.entries();
  std::vector<size_t> offsets{0};
  for (const ParameterInfo& info : infos) {
    const size_t floats = is_multiplied(info) ? backend_->packed_size(info.cols, info.rows, precision) : info.size();
    offsets.push_back(offsets.back() + round_up<size_t>(floats, 16));
  }
  memory_.emplace(*backend_, offsets.back());

  for (size_t i = 0; i < infos.size(); ++i) {
    float* place = memory_->data() + offsets[i];
    const ParameterInfo& info = infos[i];
    entries_.push_back(is_multiplied(info) ? Entry{.packed = {place, info.cols, info.rows, precision}}
                                           : Entry{.plain = dense(place, info.rows, info.cols)});
  }

  // Largest first, so that the threads end together.
  std::vector<size_t> order(infos.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return infos[a].size() > infos[b].size(); });
  // As much as the largest is kept for a second round, when its source has left memory: loading then peaks no higher
  // than the finished copy.
  size_t second_round = order.size();
  for (size_t kept = 0; second_round > 1 && kept < infos[order[0]].size();) kept += infos[order[--second_round]].size();

  ThreadPool thread_pool(threads);
  for (const std::span<size_t> round : {std::span(order).first(second_round), std::span(order).subspan(second_round)}) {
    std::atomic<size_t> next = 0;
    thread_pool.run([&](int /*member*/) {
      const std::unique_ptr<Backend> backend = make_backend();
      for (size_t i = next++; i < round.size(); i = next++)
        freeze(*backend, infos[round[i]], source, entries_[round[i]]);
    });
  }
}

}  // namespace heed
