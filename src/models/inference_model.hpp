#pragma once

#include <memory>

#include "autodiff/weight_source.hpp"
#include "base/vocabulary_shape.hpp"
#include "nn/config.hpp"
#include "tensor/device.hpp"
#include "tensor/kinds.hpp"

namespace heed {

class Model;
class PackedWeights;

/// Holds a model and its own copy of the weights, packed for inference on one device. It is read-only, so any number of
/// threads may share it.
class InferenceModel {
 public:
  InferenceModel(const ModelConfig& config, const VocabularyShape& vocabulary, WeightSource& source,
                 Precision precision, const Device& device, int threads);
  ~InferenceModel();

  const ModelConfig& config() const;
  const VocabularyShape& vocabulary() const;
  const Device& device() const { return *device_; }
  const Model& model() const { return *model_; }
  const PackedWeights& weights() const { return *weights_; }

 private:
  const Device* device_;
  std::unique_ptr<Model> model_;
  std::unique_ptr<PackedWeights> weights_;
};

}  // namespace heed
