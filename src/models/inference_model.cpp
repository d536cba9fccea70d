#include "models/inference_model.hpp"

#include "models/model.hpp"

namespace heed {

InferenceModel::InferenceModel(const ModelConfig& config, const VocabularyShape& vocabulary, WeightSource& source,
                               Precision precision, const Device& device, int threads)
    : device_(&device),
      model_(std::make_unique<Model>(config, vocabulary)),
      weights_(std::make_unique<PackedWeights>(model_->parameters(), source, precision, device, threads)) {}

InferenceModel::~InferenceModel() = default;

const ModelConfig& InferenceModel::config() const { return model_->config(); }

const VocabularyShape& InferenceModel::vocabulary() const { return model_->vocabulary(); }

}  // namespace heed
