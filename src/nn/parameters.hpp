#pragma once

#include <cstdint>
#include <string>

#include "autodiff/parameter.hpp"

namespace heed {

/// Collects a model's parameters while its layers are built, naming each by its place.
class ParameterScope {
 public:
  explicit ParameterScope(ParameterTable& table) : table_(&table) {}

  ParameterScope operator/(const std::string& child) const;
  ParameterScope layer(int index) const { return *this / "layers" / std::to_string(index); }
  Parameter add(const std::string& name, int rows, int cols, ParameterKind kind, Initial initial) const;
  /// Returns a number that is unique to this place and the same in every run. It keys the place's dropout masks.
  uint64_t site() const;

 private:
  ParameterTable* table_;
  std::string prefix_;
};

/// Draws each parameter from the seed and its name alone, so models that differ in one part start alike in the rest.
void initialise(const ParameterTable& table, uint64_t seed, const DeviceBuffer& weights);

}  // namespace heed
