#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "autodiff/weight_source.hpp"
#include "tensor/device.hpp"

namespace heed {

/// Holds a copy of a model's weights for inference. Matrices and embeddings are packed, and the rest stay as they are.
class PackedWeights {
 public:
  /// Exactly one of the two is set.
  struct Entry {
    View plain;
    /// This is the transpose, [in, out], which is what a layer multiplies by.
    Packed packed;
  };

  PackedWeights(const ParameterTable& table, WeightSource& source, Precision precision, const Device& device,
                int threads);

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::unique_ptr<Backend> backend_;
  std::optional<DeviceBuffer> memory_;
  std::vector<Entry> entries_;
};

}  // namespace heed
