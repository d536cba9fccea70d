#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "tensor/view.hpp"

namespace heed {

/// A View that shares in owning its memory. Copies and parts refer to the same floats.
class Tensor : public View {
 public:
  Tensor() = default;
  /// With no owner, the memory must outlive the tensor.
  explicit Tensor(const View& view, std::shared_ptr<void> owner = {}) : View(view), owner_(std::move(owner)) {}

  /// `view` lies within this tensor.
  Tensor part(const View& view) const { return Tensor(view, owner_); }

 private:
  std::shared_ptr<void> owner_;
};

/// A list from Workspace::list(), whose memory is reused from step to step.
template <typename Item>
using List = std::pmr::vector<Item>;

/// A read-only list of integers that is cheap to copy, so that a backward pass can keep it.
class Indices : public std::span<const int> {
 public:
  Indices() = default;
  /// With no owner, the integers must outlive the backward pass.
  explicit Indices(std::span<const int> values, std::shared_ptr<void> owner = {})
      : std::span<const int>(values), owner_(std::move(owner)) {}

  int count() const { return static_cast<int>(size()); }
  Indices range(int first, int length) const { return Indices(subspan(first, length), owner_); }

 private:
  std::shared_ptr<void> owner_;
};

}  // namespace heed
