#include "interop/ctranslate2_file.hpp"

#include <limits>

#include "base/error.hpp"

namespace heed {
namespace {

// These are the numbers that CTranslate2 4 uses.
constexpr uint32_t binary_version = 6;
constexpr uint32_t transformer_revision = 7;
enum class VariableType : uint8_t { float32 = 0, int8 = 1, int16 = 2, int32 = 3 };

template <typename Number>
std::string packed(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string packed_text(const std::string& text) {
  return packed(static_cast<uint16_t>(text.size() + 1)) + text + '\0';
}

std::string variable_head(const Shape& shape, VariableType type, size_t bytes) {
  if (bytes > std::numeric_limits<uint32_t>::max()) refuse("CTranslate2 cannot hold a tensor of over 4 GiB");
  std::string head = packed(static_cast<uint8_t>(shape.size()));
  for (const int64_t size : shape) head += packed(static_cast<uint32_t>(size));
  return head + packed(type) + packed(static_cast<uint32_t>(bytes));
}

}  // namespace

void CTranslate2File::add_tensor(const std::string& name, const Shape& shape, Values values) {
  variables_[name] = {variable_head(shape, VariableType::float32, element_count(shape) * sizeof(float)),
                      std::move(values)};
}

void CTranslate2File::add_int8(const std::string& name, int8_t value) {
  variables_[name] = {variable_head({}, VariableType::int8, sizeof value) + packed(value)};
}

void CTranslate2File::add_int16(const std::string& name, int16_t value) {
  variables_[name] = {variable_head({}, VariableType::int16, sizeof value) + packed(value)};
}

void CTranslate2File::add_int32(const std::string& name, int32_t value) {
  variables_[name] = {variable_head({}, VariableType::int32, sizeof value) + packed(value)};
}

void CTranslate2File::add_float(const std::string& name, float value) {
  variables_[name] = {variable_head({}, VariableType::float32, sizeof value) + packed(value)};
}

void CTranslate2File::write(const Path& path) const {
  AtomicFile file(path);
  file.write(packed(binary_version) + packed_text("TransformerSpec") + packed(transformer_revision) +
             packed(static_cast<uint32_t>(variables_.size())));
  for (const auto& [name, variable] : variables_) {
    file.write(packed_text(name) + variable.head);
    if (!variable.values) continue;
    const std::vector<float> values = variable.values();
    file.write(std::as_bytes(std::span(values)));
  }
  file.write(packed(static_cast<uint32_t>(aliases_.size())));
  for (const auto& [name, original] : aliases_) file.write(packed_text(name) + packed_text(original));
  file.commit();
}

}  // namespace heed
