#include "nn/residual.hpp"

#include "nn/registry.hpp"

namespace heed {

ResidualStack::ResidualStack(const ParameterScope& scope, const LayerConfig& config)
    : input_dropout_{config.model.dropout, scope.site()} {
  if (config.model.norm_embeddings) {
    input_norm_ = registries().norms.make(config.model.norm_type, scope / "input_norm", config);
  }
  if (config.model.norm == NormPlace::pre) {
    final_norm_ = registries().norms.make(config.model.norm_type, scope / "final_norm", config);
  }
}

void ResidualStack::add_sublayer(const ParameterScope& norm_scope, const LayerConfig& config) {
  norms_.push_back(registries().norms.make(config.model.norm_type, norm_scope, config));
  dropouts_.push_back({input_dropout_.rate, norm_scope.site()});
}

ResidualStack::Stream::Stream(Context& context, const ResidualStack& stack, Var x, Indices row_keys)
    : context_(&context), stack_(&stack), row_keys_(std::move(row_keys)) {
  if (stack.input_norm_) x = (*stack.input_norm_)(context, x);
  if (stack.final_norm_) {
    state_ = stack.norm_before(0).after_sum(context, {}, x, stack.input_dropout_, row_keys_);
  } else {
    state_.normed = dropout(context, x, stack.input_dropout_, row_keys_);
  }
}

void ResidualStack::Stream::add(const Var& branch) {
  const bool pre = stack_->final_norm_ != nullptr;
  const Norm& norm = pre ? stack_->norm_before(done_ + 1) : *stack_->norms_[done_];
  state_ = norm.after_sum(*context_, pre ? state_.sum : state_.normed, branch, stack_->dropouts_[done_], row_keys_);
  ++done_;
}

}  // namespace heed
