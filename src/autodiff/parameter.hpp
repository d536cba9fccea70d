#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace heed {

enum class ParameterKind {
  vector,     ///< One row: a bias or a gain.
  matrix,     ///< A layer's weights, [out, in].
  embedding,  ///< A row for each token; also the output layer's weights.
  positions,  ///< A row for each position.
};

/// Starting values: mean + spread * a uniform variable of variance one.
struct Initial {
  float mean = 0;
  float spread = 0;
};

struct ParameterInfo {
  std::string name;
  int rows;
  int cols;
  ParameterKind kind;
  Initial initial;
  /// In floats, from the start of the flat buffer.
  size_t offset;

  size_t size() const { return static_cast<size_t>(rows) * cols; }
  template <typename Float>
  std::span<Float> within(std::span<Float> flat) const {
    return flat.subspan(offset, size());
  }
};

/// A handle to an entry of a ParameterTable. The default is no parameter.
struct Parameter {
  int index = -1;
  explicit operator bool() const { return index >= 0; }
};

/// Names and shapes over one flat buffer, in which each parameter starts on a cache line and the gaps hold zeros.
class ParameterTable {
 public:
  Parameter add(std::string name, int rows, int cols, ParameterKind kind, Initial initial);

  const std::vector<ParameterInfo>& entries() const { return entries_; }
  const ParameterInfo& operator[](Parameter parameter) const { return entries_[parameter.index]; }
  /// Floats in the flat buffer, gaps included.
  size_t flat_size() const { return flat_size_; }
  /// The number of weights.
  size_t count() const;

 private:
  std::vector<ParameterInfo> entries_;
  size_t flat_size_ = 0;
};

/// Where a model's weights are read from: a file, or a trainer's buffer. Called from several threads at once.
class WeightSource {
 public:
  virtual ~WeightSource() = default;
  /// Exactly parameter.size() floats, valid until done(parameter).
  virtual std::span<const float> read(const ParameterInfo& parameter) = 0;
  virtual void done(const ParameterInfo& /*parameter*/) {}
};

class FlatWeightSource final : public WeightSource {
 public:
  explicit FlatWeightSource(std::span<const float> flat) : flat_(flat) {}
  std::span<const float> read(const ParameterInfo& parameter) override { return parameter.within(flat_); }

 private:
  std::span<const float> flat_;
};

}  // namespace heed
