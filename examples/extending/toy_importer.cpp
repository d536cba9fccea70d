// This is a whole importer, for a made-up family of pre-norm Transformers whose config.json reads
//   {"model_type": "toy", "width": 8, "depth": 2, "heads": 2}

#include "interop/importers/registry.hpp"

namespace heed {

ForeignModel read_toy(const ForeignFolder& folder) {
  // A key that is not set here keeps heed's default.
  Config config;
  ModelConfig& model = config.model;
  model.dim = folder.settings.count("width");
  model.encoder.layers = model.decoder.layers = folder.settings.count("depth");
  model.encoder.heads = model.decoder.heads = folder.settings.count("heads", /*absent=*/1);
  model.encoder.ffn_dim = model.decoder.ffn_dim = 4 * model.dim;

  const Tokenizers tokenizers({.source_model = folder.read("pieces.model")});

  // heed's parameters are on the left, and the folder's tensors on the right. A `*` carries one part of the name over,
  // so "decoder.layers.1.ffn.in.bias" is read from "decoder.1.up.bias". Several tensors are stacked in their order.
  const TensorNames names{{
      {"embedding", {"words"}},
      {"output.bias", {"word_bias"}},
      {"*.layers.*.self.qkv.*", {"*.*.q.*", "*.*.k.*", "*.*.v.*"}},
      {"*.layers.*.self.out.*", {"*.*.o.*"}},
      {"*.layers.*.cross.query.*", {"*.*.source_q.*"}},
      {"*.layers.*.cross.kv.*", {"*.*.source_k.*", "*.*.source_v.*"}},
      {"*.layers.*.cross.out.*", {"*.*.source_o.*"}},
      {"*.layers.*.ffn.in.*", {"*.*.up.*"}},
      {"*.layers.*.ffn.out.*", {"*.*.down.*"}},
      {"*.layers.*.*.*", {"*.*.*.*"}},  // The norms, such as "self_norm.gain", have heed's own names.
      {"*.final_norm.*", {"*.norm.*"}},
  }};
  return {config, tokenizers, names};
}

}  // namespace heed
