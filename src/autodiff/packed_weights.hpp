#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "autodiff/parameter.hpp"
#include "tensor/flat_buffer.hpp"

namespace heed {

/// A copy of a model's weights for inference: matrices and embeddings packed, the rest as they are.
class PackedWeights {
 public:
  struct Entry {
    View plain;
    /// Of the transpose, which is what a layer multiplies by.
    Packed packed;
  };
  using BackendMaker = std::function<std::unique_ptr<Backend>()>;

  PackedWeights(const ParameterTable& table, WeightSource& source, Precision precision, int threads,
                const BackendMaker& make_backend);

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::unique_ptr<Backend> backend_;
  std::optional<FlatBuffer> memory_;
  std::vector<Entry> entries_;
};

}  // namespace heed
