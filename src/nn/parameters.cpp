#include "nn/parameters.hpp"

#include <numbers>

#include "base/hash.hpp"
#include "base/random.hpp"

namespace heed {

ParameterScope ParameterScope::operator/(const std::string& child) const {
  ParameterScope inner = *this;
  inner.prefix_ += child + '.';
  return inner;
}

Parameter ParameterScope::add(const std::string& name, int rows, int cols, ParameterKind kind, Initial initial) const {
  return table_->add(prefix_ + name, rows, cols, kind, initial);
}

uint64_t ParameterScope::site() const { return hash(prefix_); }

void initialise(const ParameterTable& table, uint64_t seed, const DeviceBuffer& weights) {
  for (const ParameterInfo& info : table.entries()) {
    Random random(hash(info.name, seed));
    const double half_range = std::numbers::sqrt3 * info.initial.spread;
    const HostCopy drawn(weights.backend(), info.within(weights));
    for (float& weight : drawn.values()) {
      weight = static_cast<float>(info.initial.mean + half_range * (2 * random.uniform() - 1));
    }
    drawn.write_back();
  }
}

}  // namespace heed
