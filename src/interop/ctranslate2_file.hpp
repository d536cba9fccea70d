#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/tensor_file.hpp"

namespace heed {

/// Collects the variables of a CTranslate2 model.bin, and writes it.
class CTranslate2File {
 public:
  using Values = std::function<std::vector<float>()>;

  /// `values` is called as the tensor is written, so only one is in memory at a time.
  void add_tensor(const std::string& name, const Shape& shape, Values values);
  void add_int8(const std::string& name, int8_t value);
  void add_int16(const std::string& name, int16_t value);
  void add_int32(const std::string& name, int32_t value);
  void add_float(const std::string& name, float value);
  /// A tied table is stored once, and its other names are aliases.
  void add_alias(const std::string& name, const std::string& original) { aliases_[name] = original; }

  void write(const Path& path) const;

 private:
  struct Variable {
    /// The head has the shape, the type and the size, and a scalar's value too.
    std::string head;
    Values values;
  };

  std::map<std::string, Variable> variables_;
  std::map<std::string, std::string> aliases_;
};

}  // namespace heed
