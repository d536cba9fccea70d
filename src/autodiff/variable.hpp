#pragma once

#include <memory>

#include "tensor/workspace.hpp"

namespace heed {

/// Where the gradient of one variable adds up. It takes memory only once something reaches it.
class Gradient {
 public:
  Gradient(int rows, int cols) : rows_(rows), cols_(cols) {}
  /// This one adds up in memory that the caller owns, as a parameter's does.
  explicit Gradient(const View& memory) : rows_(memory.rows), cols_(memory.cols), tensor_(memory) {}
  /// This one is the gradient of a block of `whole`'s variable.
  Gradient(std::shared_ptr<Gradient> whole, int first_row, int rows, int first_col, int cols)
      : rows_(rows), cols_(cols), whole_(std::move(whole)), first_row_(first_row), first_col_(first_col) {}
  /// This one is the gradient of `whole`'s variable, reshaped.
  Gradient(std::shared_ptr<Gradient> whole, int cols) : cols_(cols), whole_(std::move(whole)), reshapes_(true) {}

  /// Tells whether anything has been added. A block or a reshaping adds to its whole, and cannot tell.
  bool reached() const { return reached_; }
  void forget() { reached_ = false; }

  /// Returns the place for a kernel that can overwrite as well as add, which spares zeroing it.
  Target target(Workspace& workspace);
  /// Returns the place for a kernel that can only add.
  View sum(Workspace& workspace);
  void add(Workspace& workspace, const View& term);
  /// Does what add() does, but may keep the memory, so nothing else may refer to `term`.
  void absorb(Workspace& workspace, Tensor term);
  /// Hands the sum over, and the taker may write to it.
  Tensor take() { return std::exchange(tensor_, {}); }

 private:
  int rows_ = 0;
  int cols_;
  Tensor tensor_;
  bool reached_ = false;
  std::shared_ptr<Gradient> whole_;
  int first_row_ = 0;
  int first_col_ = 0;
  bool reshapes_ = false;
};

/// A matrix in a computation. The two halves are shared apart, so a backward pass keeps a value only if it needs it.
struct Var {
  Tensor value;
  /// This is null unless the context is recording.
  std::shared_ptr<Gradient> gradient;

  explicit operator bool() const { return static_cast<bool>(value); }
  int rows() const { return value.rows; }
  int cols() const { return value.cols; }
};

}  // namespace heed
