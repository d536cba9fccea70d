#include "autodiff/parameter.hpp"

#include <utility>

namespace heed {

Parameter ParameterTable::add(std::string name, int rows, int cols, ParameterKind kind, Initial initial) {
  constexpr size_t cache_line_floats = 16;
  entries_.push_back({std::move(name), rows, cols, kind, initial, flat_size_});
  flat_size_ += (entries_.back().size() + cache_line_floats - 1) / cache_line_floats * cache_line_floats;
  return {static_cast<int>(entries_.size()) - 1};
}

size_t ParameterTable::count() const {
  size_t total = 0;
  for (const ParameterInfo& entry : entries_) total += entry.size();
  return total;
}

}  // namespace heed
