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

void pack_parameter(Backend& backend, const ParameterInfo& info, WeightSource& source,
                    const PackedWeights::Entry& entry) {
  const std::span<const float> values = source.read(info);
  if (entry.plain) {
    backend.upload(std::as_bytes(values), entry.plain);
  } else {
    constexpr int rows_at_once = 8192;
    for (int first = 0; first < info.rows; first += rows_at_once) {
      const size_t cols = info.cols;
      const std::span<const float> part =
          values.subspan(first * cols, std::min(rows_at_once, info.rows - first) * cols);
      backend.pack(transposed(DeviceCopy(backend, part, info.cols).view()), entry.packed, first);
      if (info.rows > rows_at_once) source.passed(part);
    }
  }
  source.done(info);
}

}  // namespace

PackedWeights::PackedWeights(const ParameterTable& table, WeightSource& source, Precision precision,
                             const Device& device, int threads)
    : backend_(device.make_backend(1)) {
  const std::vector<ParameterInfo>& infos = table.entries();
  constexpr int line = 16;
  std::vector<size_t> offsets{0};
  for (const ParameterInfo& info : infos) {
    const size_t floats = is_multiplied(info) ? backend_->packed_size(info.cols, info.rows, precision) : info.size();
    offsets.push_back(offsets.back() + round_up<size_t>(floats, line));
  }
  memory_.emplace(*backend_, offsets.back());

  for (size_t i = 0; i < infos.size(); ++i) {
    const ParameterInfo& info = infos[i];
    const View place = memory_->view(offsets[i], static_cast<int>((offsets[i + 1] - offsets[i]) / line), line);
    entries_.push_back(is_multiplied(info) ? Entry{.packed = {place, info.cols, info.rows, precision}}
                                           : Entry{.plain = memory_->view(offsets[i], info.rows, info.cols)});
  }

  // The largest go first, so that the threads end together.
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
      const std::unique_ptr<Backend> backend = device.make_backend(1);
      for (size_t i = next++; i < round.size(); i = next++)
        pack_parameter(*backend, infos[round[i]], source, entries_[round[i]]);
    });
  }
}

}  // namespace heed
