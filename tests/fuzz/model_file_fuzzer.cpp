// Reads its input as a weights file and as a checkpoint. Seed it with a small model's files.

#include "checkpoint/checkpoints.hpp"
#include "io/tensor_file.hpp"
#include "memory_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  heed::read_or_refuse(data, size, [](const heed::Path& path) {
    const heed::TensorFile file(path);
    for (const auto& [name, tensor] : file.tensors()) {
      file.checked_floats(name);
      file.release(name);
    }
    heed::Checkpoint(path).step();
  });
  return 0;
}
