#include "models/inference_model.hpp"

#include "backend/cpu/backend.hpp"
#include "models/model.hpp"

namespace heed {

FrozenModel::FrozenModel(const ModelConfig& config, const VocabularyShape& vocabulary, WeightSource& source,
                         Precision precision, int threads)
    : model_(std::make_unique<Model>(config, vocabulary)),
      weights_(std::make_unique<FrozenWeights>(model_->parameters(), source, precision, threads,
                                               [] { return make_backend(); })) {}

FrozenModel::~FrozenModel() = default;

const ModelConfig& FrozenModel::config() const { return model_->config(); }

const VocabularyShape& FrozenModel::vocabulary() const { return model_->vocabulary(); }

}  // namespace heed
