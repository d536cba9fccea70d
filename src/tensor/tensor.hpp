#pragma once

#include <memory>
#include <memory_resource>
#include <utility>
#include <vector>

#include "tensor/kernel_arguments.hpp"

namespace heed {

/// A View that shares in owning its memory. Its copies and its parts refer to the same elements.
class Tensor : public View {
 public:
  Tensor() = default;
  /// If there is no owner, the memory must outlive the tensor.
  explicit Tensor(const View& view, std::shared_ptr<void> owner = {}) : View(view), owner_(std::move(owner)) {}

  /// Returns `view`, which lies within this tensor, as one more owner of the memory.
  Tensor part(const View& view) const { return Tensor(view, owner_); }

 private:
  std::shared_ptr<void> owner_;
};

/// A list on the host. It comes from Workspace::list(), which reuses its memory from step to step.
template <typename Item>
using List = std::pmr::vector<Item>;

/// An IndexView that shares in owning its list. It comes from Workspace::indices(), and is cheap to copy.
class Indices : public IndexView {
 public:
  Indices() = default;
  Indices(const IndexView& view, std::shared_ptr<void> owner) : IndexView(view), owner_(std::move(owner)) {}

  Indices range(int first, int length) const { return {IndexView::range(first, length), owner_}; }

 private:
  std::shared_ptr<void> owner_;
};

}  // namespace heed
