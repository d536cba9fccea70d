#include "interop/foreign_weights.hpp"

#include <bit>
#include <cstring>

#include "base/error.hpp"

namespace heed {
namespace {

float from_bfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16U); }

// Moved into a float's fields, the exponent is 112 too small; the product mends that, for subnormals too.
float from_float16(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16U;
  const uint32_t magnitude = (bits & 0x7fffU) << 13U;
  if ((bits & 0x7c00U) == 0x7c00U) return std::bit_cast<float>(sign | magnitude | 0x7f800000U);
  return std::bit_cast<float>(sign | magnitude) * 0x1p112F;
}

template <typename Stored, typename Convert>
void gather(const ForeignTensor& tensor, Convert convert, float* out) {
  const bool is_matrix = tensor.shape.size() == 2;
  const int64_t rows = is_matrix ? tensor.shape.front() : 1;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t col = 0; col < tensor.shape.back(); ++col) {
      const size_t index = row * tensor.strides.front() + col * tensor.strides.back();
      Stored stored{};
      std::memcpy(&stored, tensor.bytes.data() + index * sizeof stored, sizeof stored);
      *out++ = convert(stored);
    }
  }
}

}  // namespace

void ForeignTensor::append_to(std::vector<float>& values) const {
  expect(shape.size() == 1 || shape.size() == 2, "only vectors and matrices are imported");
  const size_t start = values.size();
  values.resize(start + element_count(shape));
  if (type == "F32") {
    gather<float>(*this, std::identity(), values.data() + start);
  } else if (type == "F16" || type == "BF16") {
    type == "F16" ? gather<uint16_t>(*this, from_float16, values.data() + start)
                  : gather<uint16_t>(*this, from_bfloat16, values.data() + start);
  } else {
    refuse("the weights have the type {}, and only float32, float16 and bfloat16 can be imported", type);
  }
  if (release) release(bytes);
}

bool ForeignTensor::is_copy_of(const ForeignTensor& other) const {
  if (type != other.type || shape != other.shape || strides != other.strides || bytes.size() != other.bytes.size())
    return false;
  const bool is_same =
      bytes.data() == other.bytes.data() || std::memcmp(bytes.data(), other.bytes.data(), bytes.size()) == 0;
  for (const ForeignTensor* each : {this, &other}) {
    if (each->release) each->release(each->bytes);
  }
  return is_same;
}

ForeignWeights read_safetensors(const Path& file) {
  const auto stored = std::make_shared<TensorFile>(file);
  ForeignWeights weights;
  for (const auto& [name, tensor] : stored->tensors()) {
    Shape strides(tensor.shape.size(), 1);
    if (strides.size() == 2) strides.front() = tensor.shape.back();
    weights.tensors[name] = {tensor.type, tensor.shape,
                             strides,     tensor.bytes,
                             stored,      [stored](std::span<const std::byte> part) { stored->release(part); }};
  }
  return weights;
}

}  // namespace heed
