#include <algorithm>

#include "models/encoder.hpp"
#include "nn/registry.hpp"
#include "nn/residual.hpp"

namespace heed {
namespace {

/// Returns [T, width], with the rows under the kernel's taps. Past a sentence's ends it has -1, which reads as zeros.
Indices taps_of(Workspace& workspace, const Indices& offsets, int width, int spacing) {
  List<int> taps = workspace.list<int>(static_cast<size_t>(offsets.back()) * width);
  auto next = taps.begin();
  for (int s = 0; s + 1 < offsets.count(); ++s) {
    for (int row = offsets[s]; row < offsets[s + 1]; ++row) {
      for (int64_t tap = -width / 2; tap <= width / 2; ++tap) {
        const int64_t seen = row + tap * spacing;
        *next++ = seen >= offsets[s] && seen < offsets[s + 1] ? static_cast<int>(seen) : -1;
      }
    }
  }
  return workspace.indices(std::move(taps));
}

/// Stacks gated convolutions (Gehring et al. 2017), within the same residuals and norms as a Transformer's sublayers:
///   [a, b] = W taps + bias,  out = a * sigmoid(b)
/// taps is [T, width * D], and a and b are [T, D].
class CnnEncoder final : public Encoder {
 public:
  CnnEncoder(const ParameterScope& scope, const LayerConfig& config)
      : positions_(registries().positions.make(config.model.encoder_positions(), scope, config)),
        residuals_(scope, config),
        width_(config.model.encoder.kernel_width) {
    constexpr int64_t beyond_any_sentence = 1 << 24;
    int64_t spacing = 1;
    for (int i = 0; i < config.stack.layers; ++i) {
      layers_.push_back({{scope.layer(i) / "convolution", width_ * config.model.dim, 2 * config.model.dim},
                         static_cast<int>(spacing)});
      residuals_.add_sublayer(scope.layer(i) / "norm", config);
      spacing = std::min(spacing * config.model.encoder.dilation, beyond_any_sentence);
    }
  }

  Var encode(Context& context, const Var& embedded, const Tokens& source) const override {
    const int dim = embedded.cols();
    const Indices positions = positions_within(context, source.offsets);
    ResidualStack::Stream x(context, residuals_, positions_->embed(context, embedded, positions), source.keys);
    for (const Layer& layer : layers_) {
      const Var taps = gather(context, x.top(), taps_of(context, source.offsets, width_, layer.spacing));
      const Var halves = layer.convolution(context, reshape(context, taps, width_ * dim));
      const Var gate = apply(context, Activation::sigmoid, col_range(context, halves, dim, dim));
      x.add(multiply(context, col_range(context, halves, 0, dim), gate));
    }
    return x.top();
  }

 private:
  struct Layer {
    Linear convolution;
    int spacing;
  };

  std::unique_ptr<PositionScheme> positions_;
  ResidualStack residuals_;
  int width_;
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Encoder> make_cnn_encoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<CnnEncoder>(scope, LayerConfig{config, config.encoder, /*causal=*/false});
}

}  // namespace heed
