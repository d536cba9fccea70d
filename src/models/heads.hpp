#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "autodiff/weight_source.hpp"
#include "models/attention_map.hpp"
#include "nn/config.hpp"

namespace heed {

/// Names one head of a model. Both numbers count from 0.
struct Head {
  AttentionKind kind;
  int layer;
  int head;
};

/// Lists every head, in the order of record_attention()'s maps.
std::vector<Head> heads_of(const ModelConfig& config);

/// Gives a model's weights with zeros wherever they read the output of some heads. That masks the heads exactly as
/// Michel et al. (2019) do, and costs a model that masks nothing no time.
class WithoutHeads final : public WeightSource {
 public:
  /// `weights` must outlive this.
  WithoutHeads(WeightSource& weights, const ModelConfig& config, std::span<const Head> masked);

  std::span<const float> read(const ParameterInfo& parameter) override;
  void done(const ParameterInfo& parameter) override { weights_->done(parameter); }
  void passed(std::span<const float> part) override {
    if (zeroed_.empty()) weights_->passed(part);
  }

 private:
  struct Columns {
    int first;
    int count;
  };

  WeightSource* weights_;
  /// Both go by the name of a parameter.
  std::multimap<std::string, Columns> zeroed_;
  std::map<std::string, std::vector<float>> copies_;
  std::mutex mutex_;
};

}  // namespace heed
