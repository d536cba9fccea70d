#include "nn/residual.hpp"

namespace heed {

ResidualStack::ResidualStack(const ParameterScope& scope, int dim, NormPlace place, float epsilon, float dropout)
    : dim_(dim), epsilon_(epsilon), input_dropout_{dropout, scope.site()} {
  if (place == NormPlace::pre) final_norm_ = make_norm(scope / "final_norm");
}

NormParameters ResidualStack::make_norm(const ParameterScope& scope) const {
  return {scope.add("gain", 1, dim_, ParameterKind::vector, {.mean = 1}),
          scope.add("bias", 1, dim_, ParameterKind::vector, {}), epsilon_};
}

void ResidualStack::add_sublayer(const ParameterScope& norm_scope) {
  norms_.push_back(make_norm(norm_scope));
  dropouts_.push_back({input_dropout_.rate, norm_scope.site()});
}

const NormParameters& ResidualStack::norm_before(size_t index) const {
  return index < norms_.size() ? norms_[index] : *final_norm_;
}

ResidualStack::Stream::Stream(Context& context, const ResidualStack& stack, const Var& x, Indices row_keys)
    : context_(&context), stack_(&stack), row_keys_(std::move(row_keys)) {
  if (stack.final_norm_) {
    state_ = residual_norm(context, {}, x, stack.input_dropout_, row_keys_, stack.norm_before(0));
  } else {
    state_.normed = dropout(context, x, stack.input_dropout_, row_keys_);
  }
}

void ResidualStack::Stream::add(const Var& branch) {
  const bool pre = stack_->final_norm_.has_value();
  const NormParameters& norm = pre ? stack_->norm_before(done_ + 1) : stack_->norms_[done_];
  state_ =
      residual_norm(*context_, pre ? state_.sum : state_.normed, branch, stack_->dropouts_[done_], row_keys_, norm);
  ++done_;
}

}  // namespace heed
