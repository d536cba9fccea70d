#include "interop/importers/bart_layers.hpp"

#include "base/error.hpp"

namespace heed {

ModelConfig read_bart_sizes(const ForeignSettings& settings, const char* usual_activation) {
  std::string activation = settings.text("activation_function", usual_activation);
  if (activation == "silu") activation = "swish";
  if (activation != "relu" && activation != "gelu" && activation != "swish") {
    refuse("{}: activation_function is {}, and heed has only relu, gelu and swish", settings.file(), activation);
  }
  ModelConfig model{.dim = settings.count("d_model"), .norm_epsilon = 1e-5F};
  for (const auto& [side, stack] :
       {std::pair<std::string, StackConfig*>{"encoder", &model.encoder}, {"decoder", &model.decoder}}) {
    stack->layers = settings.count(side + "_layers");
    stack->heads = settings.count(side + "_attention_heads");
    stack->ffn_dim = settings.count(side + "_ffn_dim");
    stack->activation = activation;
  }
  return model;
}

void add_bart_layers(TensorNames& names) {
  const std::string layer = "model.*.layers.*.";
  const std::vector<TensorName> rows{
      {"*.layers.*.self.qkv.*",
       {layer + "self_attn.q_proj.*", layer + "self_attn.k_proj.*", layer + "self_attn.v_proj.*"}},
      {"*.layers.*.self.out.*", {layer + "self_attn.out_proj.*"}},
      {"*.layers.*.self_norm.gain", {layer + "self_attn_layer_norm.weight"}},
      {"*.layers.*.self_norm.bias", {layer + "self_attn_layer_norm.bias"}},
      {"*.layers.*.cross.query.*", {layer + "encoder_attn.q_proj.*"}},
      {"*.layers.*.cross.kv.*", {layer + "encoder_attn.k_proj.*", layer + "encoder_attn.v_proj.*"}},
      {"*.layers.*.cross.out.*", {layer + "encoder_attn.out_proj.*"}},
      {"*.layers.*.cross_norm.gain", {layer + "encoder_attn_layer_norm.weight"}},
      {"*.layers.*.cross_norm.bias", {layer + "encoder_attn_layer_norm.bias"}},
      {"*.layers.*.ffn.in.*", {layer + "fc1.*"}},
      {"*.layers.*.ffn.out.*", {layer + "fc2.*"}},
      {"*.layers.*.ffn_norm.gain", {layer + "final_layer_norm.weight"}},
      {"*.layers.*.ffn_norm.bias", {layer + "final_layer_norm.bias"}},
  };
  names.rows.insert(names.rows.end(), rows.begin(), rows.end());
}

}  // namespace heed
