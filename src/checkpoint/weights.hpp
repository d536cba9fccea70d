#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "autodiff/weight_source.hpp"
#include "base/os/files.hpp"

namespace heed {

/// Returns a parameter's shape in a file, where a vector has one axis.
std::vector<int64_t> stored_shape(const ParameterInfo& parameter);

/// Writes a safetensors file, whole or not at all, with a checksum for each tensor and the fingerprint of the
/// tokenizer that the weights belong to. Throws if a weight is not finite, and leaves the old file as it was.
void write_weights(const Path& file, const ParameterTable& table, WeightSource& source, uint64_t tokenizer_fingerprint);

class TensorFile;

/// Maps a weights file. Each tensor's shape and checksum are checked as it is read, and a fault is an InputError.
class WeightsFile final : public WeightSource {
 public:
  explicit WeightsFile(const Path& file);
  ~WeightsFile() override;

  /// Refuses weights that were trained with another tokenizer.
  void check_tokenizer(uint64_t fingerprint) const;
  /// Refuses a file that lacks a parameter of `table`, has it in another shape, or has others.
  void check_against(const ParameterTable& table) const;

  std::span<const float> read(const ParameterInfo& parameter) override;
  void done(const ParameterInfo& parameter) override;
  void passed(std::span<const float> part) override;

 private:
  std::unique_ptr<TensorFile> file_;
};

}  // namespace heed
