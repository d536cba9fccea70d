#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tensor/device_buffer.hpp"

namespace heed {

enum class ParameterKind {
  vector,     ///< It has one row, as a bias or a gain does.
  matrix,     ///< It holds a layer's weights, as [out, in].
  embedding,  ///< It has a row for each token. The output layer's weights are of this kind too.
  positions,  ///< It has a row for each position.
  adapter,    ///< It is a factor of an Adapter, and exists only in training.
};

/// A parameter starts as mean + spread * u, where u is uniform with a variance of one.
struct Initial {
  float mean = 0;
  float spread = 0;
};

/// A handle to an entry of a ParameterTable. The default is no parameter.
struct Parameter {
  int index = -1;
  explicit operator bool() const { return index >= 0; }
};

/// A frozen matrix W [out, in] may learn as W + B A, with A [rank, in] and B [out, rank] (Hu et al. 2022).
struct Adapter {
  Parameter a;
  Parameter b;
};

struct ParameterInfo {
  std::string name;
  int rows;
  int cols;
  ParameterKind kind;
  Initial initial;
  /// This counts floats from the start of a flat buffer.
  size_t offset;

  // A run sets these. The first `frozen_rows` do not learn, and the last `new_rows` are those of new pieces.
  int frozen_rows = 0;
  int new_rows = 0;
  Adapter adapter;

  size_t size() const { return static_cast<size_t>(rows) * cols; }
  /// These return the parameter's part of a flat buffer, on the device or on the host.
  View within(const DeviceBuffer& flat) const { return flat.view(offset, rows, cols); }
  template <typename Float>
  std::span<Float> within(std::span<Float> flat) const {
    return flat.subspan(offset, size());
  }
};

/// The names and shapes of a model's parameters, which lie in one flat buffer. Each starts on a cache line, and the
/// gaps hold zeros. Gradients and the optimiser's state are flat buffers of the same layout.
class ParameterTable {
 public:
  Parameter add(std::string name, int rows, int cols, ParameterKind kind, Initial initial);

  /// Adds an entry of another table as it is, so that this table describes a part of the same flat buffers.
  void include(ParameterInfo info) { entries_.push_back(std::move(info)); }

  const std::vector<ParameterInfo>& entries() const { return entries_; }
  ParameterInfo& operator[](Parameter parameter) { return entries_[parameter.index]; }
  const ParameterInfo& operator[](Parameter parameter) const { return entries_[parameter.index]; }
  /// Returns the number of floats in a flat buffer, gaps included.
  size_t flat_size() const { return flat_size_; }
  /// Returns the number of weights.
  size_t count() const;

 private:
  std::vector<ParameterInfo> entries_;
  size_t flat_size_ = 0;
};

}  // namespace heed
