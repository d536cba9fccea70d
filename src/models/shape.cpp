#include "models/shape.hpp"

#include "models/model.hpp"

namespace heed {

ParameterTable parameters_of(const ModelConfig& config, const VocabularyShape& vocabulary) {
  return Model(config, vocabulary).parameters();
}

double training_flops(const ModelConfig& config, const VocabularyShape& vocabulary) {
  double weights = static_cast<double>(vocabulary.target_size) * config.dim;
  const ParameterTable table = parameters_of(config, vocabulary);
  for (const ParameterInfo& info : table.entries()) {
    const bool once_a_sentence = info.name.ends_with(".bridge.weight");
    if (info.kind == ParameterKind::matrix && !once_a_sentence) weights += static_cast<double>(info.size());
  }
  return 6 * weights;
}

}  // namespace heed
