#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/os/files.hpp"

// A safetensors file holds the header's length in eight bytes, a JSON header, and the tensors end to end.
namespace heed {

using Shape = std::vector<int64_t>;
using Metadata = std::map<std::string, std::string>;

/// Gives text such as "[8000, 128]".
std::string shape_text(const Shape& shape);

/// Multiplies the sizes. Throws InputError if one is negative or the product is absurd.
size_t element_count(const Shape& shape);

struct StoredTensor {
  /// The type is spelled as in the file, such as "F32".
  std::string type;
  Shape shape;
  std::span<const std::byte> bytes;
};

/// Maps a safetensors file, and checks its header against its size. A fault is an InputError.
class TensorFile {
 public:
  explicit TensorFile(Path path);

  const Path& path() const { return path_; }
  const std::map<std::string, StoredTensor>& tensors() const { return tensors_; }
  /// Only files that heed wrote have checksums.
  bool has_checksums() const { return has_checksums_; }
  /// Refuses if there is no such entry.
  const std::string& metadata(const std::string& key) const;

  /// Returns a float32 tensor without checking its values.
  std::span<const float> floats(const std::string& name) const;
  /// Also checks the values against their checksum or, if the file has none, that they are finite.
  std::span<const float> checked_floats(const std::string& name) const;
  /// Lets a tensor that has been read leave this process's memory.
  void release(const std::string& name) const;
  void release(std::span<const std::byte> part) const { file_.release(part); }

 private:
  void read_header();

  Path path_;
  MappedFile file_;
  std::map<std::string, StoredTensor> tensors_;
  Metadata metadata_;
  bool has_checksums_ = false;
};

struct TensorToWrite {
  std::string name;
  Shape shape;
  /// Lends the values to its argument. It is called twice, because checksums come before the data.
  std::function<void(const std::function<void(std::span<const float>)>&)> lend;
};

/// Writes float32 tensors with their checksums, whole or not at all. Throws if a value is not finite.
void write_tensor_file(const Path& path, const std::vector<TensorToWrite>& tensors, Metadata metadata);

bool all_finite(std::span<const float> values);

}  // namespace heed
