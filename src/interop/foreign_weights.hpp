#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/tensor_file.hpp"

namespace heed {

/// A view of another toolkit's tensor, known to lie within its bytes.
struct ForeignTensor {
  /// The type is spelt as in safetensors. Only "F32", "F16" and "BF16" can be read.
  std::string type;
  Shape shape;
  /// The strides count elements, and are meaningful only for a vector or a matrix.
  Shape strides;
  /// The bytes start at its first element.
  std::span<const std::byte> bytes;
  /// This keeps the bytes alive.
  std::shared_ptr<const void> owner;
  /// If there is one, it lets bytes that have been read leave this process's memory.
  std::function<void(std::span<const std::byte>)> release;

  /// Appends the values of an [N] vector or a [rows, cols] matrix, row by row.
  void append_to(std::vector<float>& values) const;
  /// Tells whether the two hold the same, bit for bit.
  bool is_copy_of(const ForeignTensor& other) const;
};

struct ForeignWeights {
  std::map<std::string, ForeignTensor> tensors;
};

ForeignWeights read_safetensors(const Path& file);

/// Reads a state dict from torch.save, in the zip format or the older one. Nothing in the file is executed.
ForeignWeights read_torch_file(const Path& file);

}  // namespace heed
