#include "train/trained_parameters.hpp"

#include <algorithm>
#include <cmath>

namespace heed {

TrainedParameters::TrainedParameters(ParameterTable model, const TrainingConfig& training,
                                     const VocabularyShape& vocabulary)
    : all(std::move(model)) {
  const auto own_count = static_cast<int>(all.entries().size());
  for (Parameter parameter{0}; parameter.index < own_count; ++parameter.index) {
    // Adding an adapter moves the entries, so this works on a copy.
    ParameterInfo info = all[parameter];
    const bool is_frozen =
        std::ranges::any_of(training.freeze, [&](const std::string& prefix) { return info.name.starts_with(prefix); });
    if (info.kind == ParameterKind::embedding) {
      info.new_rows = info.name == "source_embedding" ? vocabulary.new_source_pieces : vocabulary.new_target_pieces;
    }
    const int rank = training.adapter_rank;
    if (is_frozen || rank > 0) info.frozen_rows = info.rows - info.new_rows;
    if (!is_frozen && rank > 0 && info.kind == ParameterKind::matrix) {
      // B starts at zero, and so the model starts as it was.
      const float spread = 1 / std::sqrt(static_cast<float>(info.cols));
      info.adapter = {all.add(info.name + ".a", rank, info.cols, ParameterKind::adapter, {.spread = spread}),
                      all.add(info.name + ".b", info.rows, rank, ParameterKind::adapter, {})};
    }
    all[parameter] = info;
  }

  for (ParameterInfo info : all.entries()) {
    if (info.kind == ParameterKind::adapter) adapters.include(info);
    info.offset += static_cast<size_t>(info.frozen_rows) * info.cols;
    info.rows -= std::exchange(info.frozen_rows, 0);
    if (info.rows > 0) learning.include(std::move(info));
  }
}

}  // namespace heed
