#include "autodiff/variable.hpp"

namespace heed {

Target Gradient::target(Workspace& workspace) {
  if (whole_) {
    const View all = whole_->sum(workspace);
    return {reshapes_ ? all.reshaped(cols_) : all.block(first_row_, rows_, first_col_, cols_), true};
  }
  if (!tensor_) tensor_ = workspace.tensor(rows_, cols_);
  return {tensor_, std::exchange(reached_, true)};
}

View Gradient::sum(Workspace& workspace) {
  const Target place = target(workspace);
  if (!place.accumulate) workspace.run("fill")->fill(place.view, 0);
  return place.view;
}

void Gradient::add(Workspace& workspace, const View& term) {
  const Target place = target(workspace);
  workspace.run("copy and add")->axpby(1, term, place.accumulate ? 1 : 0, place.view);
}

void Gradient::absorb(Workspace& workspace, Tensor term) {
  if (whole_ || tensor_ || !term.contiguous()) return add(workspace, term);
  tensor_ = std::move(term);
  reached_ = true;
}

}  // namespace heed
