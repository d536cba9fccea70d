#include "experiment/caveats.hpp"

#include <set>

#include "models/shape.hpp"

namespace heed {

std::vector<std::string> caveats_on_scores(std::span<const ModelConfig> models) {
  std::set<std::string> used;
  std::set<std::string> projected;
  for (const ModelConfig& model : models) {
    for (const AttentionBlock& block : attention_blocks(model)) {
      used.insert(block.config.score);
      if (&block.stack != &model.decoder || model.decoder.projects_attention()) projected.insert(block.config.score);
    }
  }

  std::vector<std::string> caveats;
  if (used.contains("additive") && used.contains("concat")) {
    caveats.emplace_back("additive and concat are one function, written in two ways.");
  }
  if (used.contains("product")) caveats.emplace_back("product is v' tanh(W (h * q)), and not the dot product.");
  if (projected.contains("bilinear")) {
    caveats.emplace_back("Behind the learned projections of heads, bilinear can express no more than dot.");
  }
  if (projected.contains("minus")) {
    caveats.emplace_back("Behind the learned projections of heads, minus can express as much as additive.");
  }
  return caveats;
}

}  // namespace heed
