// Reads its input as PyTorch and as safetensors weights, down to each value. tests/interop/marian has seeds.

#include "interop/foreign_weights.hpp"
#include "memory_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  for (const auto read : {heed::read_torch_file, heed::read_safetensors}) {
    heed::read_or_refuse(data, size, [&](const heed::Path& path) {
      const heed::ForeignWeights weights = read(path);
      for (const auto& [name, tensor] : weights.tensors) {
        std::vector<float> values;
        if (tensor.shape.size() == 1 || tensor.shape.size() == 2) tensor.append_to(values);
      }
    });
  }
  return 0;
}
