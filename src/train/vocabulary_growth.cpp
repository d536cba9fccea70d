#include "train/vocabulary_growth.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/hash.hpp"
#include "base/random.hpp"
#include "models/shape.hpp"
#include "text/unicode.hpp"
#include "tokenizer/growth.hpp"

namespace heed {
namespace {

std::set<std::string> characters_of(const std::vector<std::string>& sentences, const UnitConfig& units) {
  if (units.type == UnitType::word) return {};
  std::set<std::string> characters;
  std::unordered_set<char32_t> seen;
  for (const std::string& sentence : sentences) {
    for (size_t begin = 0, end = 0; begin < sentence.size(); begin = end) {
      if (seen.insert(next_character(sentence, end)).second) characters.insert(sentence.substr(begin, end - begin));
    }
  }
  return characters;
}

double root_mean_square(std::span<const float> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

/// Returns the old pieces whose mean a new one starts as. The model has read and written a missing character as the
/// unknown token, and a new language is most like the others.
std::vector<int> relatives_of(const Vocabulary& vocabulary, int id, int old_size) {
  if (vocabulary.kind(id) != PieceKind::tag) return {vocabulary.unknown()};
  std::vector<int> ids(old_size);
  std::iota(ids.begin(), ids.end(), 0);
  const auto is_other = [&](int each) { return vocabulary.kind(each) != PieceKind::tag; };
  if (!std::ranges::all_of(ids, is_other)) std::erase_if(ids, is_other);
  return ids;
}

}  // namespace

void settle_languages(DataConfig& data) {
  for (std::string Languages::*side : {&Languages::source, &Languages::target}) {
    const auto agrees = [&](const CorpusConfig& corpus) {
      return language_tag(corpus.languages.*side) == language_tag(data.train[0].languages.*side);
    };
    if (data.train.empty() || !std::ranges::all_of(data.train, agrees)) continue;
    data.languages.*side = data.languages_of(data.train[0]).*side;
  }
}

Tokenizers tokenizers_for(const Tokenizers& tokenizers, const Config& config, const RawCorpus& raw) {
  const DataConfig& data = config.data;
  const bool is_fine_tuning = !config.training.init_from.empty();
  if (!is_fine_tuning && data.train.size() == 1) return tokenizers;
  VocabularyNeeds needs{.needs_prefixes = data.source_prefix.empty()};
  for (const CorpusConfig& corpus : data.train) needs.directions.push_back(data.languages_of(corpus));
  if (is_fine_tuning && config.training.add_characters) {
    TextSample sample = raw.sample();
    sample.source.push_back(data.source_prefix);
    needs.source_characters = characters_of(sample.source, config.tokenizer.source.value_or(config.tokenizer.units));
    needs.target_characters = characters_of(sample.target, config.tokenizer.target.value_or(config.tokenizer.units));
  }
  Tokenizers grown = grown_tokenizers(tokenizers, needs);
  if (is_fine_tuning) return grown;
  // All of an untrained model's pieces are equally new.
  TokenizerParts parts = grown.parts();
  parts.new_source_pieces = parts.new_target_pieces = 0;
  return Tokenizers(std::move(parts));
}

GrownWeights::GrownWeights(SavedModel base, Tokenizers grown)
    : base_(std::move(base)),
      table_(parameters_of(base_.config.model, base_.tokenizers.shape())),
      grown_(std::move(grown)) {}

const ParameterInfo& GrownWeights::old(const std::string& name) const {
  return *std::ranges::find(table_.entries(), name, &ParameterInfo::name);
}

std::span<const float> GrownWeights::read(const ParameterInfo& parameter) {
  const std::span<const float> known = base_.weights->read(old(parameter.name));
  if (known.size() == parameter.size()) return known;

  // The output layer's bias is a table of one column. A table's new rows get some noise, which tells them apart.
  const bool is_table = parameter.kind == ParameterKind::embedding;
  const size_t width = is_table ? parameter.cols : 1;
  const double noise = is_table ? root_mean_square(known) / 10 : 0;
  const auto old_size = static_cast<int>(known.size() / width);
  const Vocabulary& vocabulary =
      (parameter.name == "source_embedding" ? grown_.source() : grown_.target()).vocabulary();
  values_.assign(parameter.size(), 0);
  std::ranges::copy(known, values_.begin());
  Random random(hash(parameter.name));
  for (int id = old_size; id < vocabulary.size(); ++id) {
    const std::span<float> row = std::span(values_).subspan(id * width, width);
    const std::vector<int> relatives = relatives_of(vocabulary, id, old_size);
    for (const int relative : relatives) {
      for (size_t col = 0; col < width; ++col)
        row[col] += known[relative * width + col] / static_cast<float>(relatives.size());
    }
    for (float& value : row) value += static_cast<float>(noise * random.normal());
  }
  base_.weights->done(old(parameter.name));
  return values_;
}

void GrownWeights::done(const ParameterInfo& parameter) {
  base_.weights->done(old(parameter.name));
  values_ = std::vector<float>();
}

double GrownWeights::embedding_size() {
  if (grown_.parts().new_source_pieces + grown_.parts().new_target_pieces == 0) return 0;
  const ParameterInfo& table = old(base_.config.model.shares_input_table() ? "embedding" : "target_embedding");
  const double size = root_mean_square(base_.weights->read(table));
  base_.weights->done(table);
  return size;
}

}  // namespace heed
