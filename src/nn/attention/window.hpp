#pragma once

#include <optional>
#include <span>

#include "nn/attention/mask.hpp"
#include "nn/config.hpp"
#include "nn/linear.hpp"

namespace heed {

/// Chooses where in its source sentence a query looks: everywhere, or in a local window (Luong et al. 2015).
class Window {
 public:
  Window(const ParameterScope& scope, const CrossAttentionConfig& config, int dim);

  /// queries is [Q, dim], and query i reads the sentence sentences[i]. `step` is the position in the target.
  /// Returns nothing if each query sees its whole sentence.
  std::optional<SparseMask> mask(Context& context, const Var& queries, std::span<const int> source_offsets,
                                 std::span<const int> sentences, int step) const;

 private:
  struct Predictor {
    Linear w;
    Projection v;
  };

  WindowType type_;
  int half_width_;
  std::optional<Predictor> predictor_;
};

}  // namespace heed
