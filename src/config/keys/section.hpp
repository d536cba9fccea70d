#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "config/key.hpp"

// The words that keys are declared in.
namespace heed {

/// Declares keys under one prefix, such as "model.encoder.". The Key that it returns is valid until the next one is
/// declared.
struct Section {
  std::vector<Key>* keys;
  std::string prefix;

  Section operator/(std::string_view child) const { return {keys, prefix + std::string(child) + "."}; }

  Key& operator()(std::string_view name, Field field, const Range& range, std::string_view description,
                  const Policy& policy) const;
  Key& operator()(std::string_view name, Field field, std::string_view description, const Policy& policy) const {
    return (*this)(name, std::move(field), Range{}, description, policy);
  }
  /// A number must have a range.
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number> && !std::is_same_v<Number, bool>>>
  Key& operator()(std::string_view name, Number* field, std::string_view description,
                  const Policy& policy) const = delete;

  /// Returns a key that shared code has declared in this section, so that one section can give it a default of its own.
  Key& declared(std::string_view name) const;
};

inline constexpr int max_dim = 16384;
inline constexpr Range any_seed{0, 0x1p64};
inline constexpr Range zero_to_one{0, 1};
inline constexpr Range below_one{.low = 0, .high = 1, .excludes_high = true};
constexpr Range above_zero(double high) { return {.low = 0, .high = high, .excludes_low = true}; }
constexpr Range count_from(int low) { return {static_cast<double>(low), 1e9}; }

/// Binds a field that holds the name itself, such as that of a registry's entry.
Choice one_of(std::string& field, std::vector<std::string_view> names);

/// Binds an enum, given the name of each enumerator.
template <typename Enum>
Choice one_of(Enum& field, const std::vector<std::pair<std::string_view, Enum>>& enumerators) {
  using Enumerator = std::pair<std::string_view, Enum>;
  Choice choice{
      .get =
          [&field, enumerators] {
            const auto found = std::ranges::find(enumerators, field, &Enumerator::second);
            return std::string(found == enumerators.end() ? "?" : found->first);
          },
      .set = [&field, enumerators](
                 std::string_view name) { field = std::ranges::find(enumerators, name, &Enumerator::first)->second; }};
  for (const Enumerator& enumerator : enumerators) choice.names.push_back(enumerator.first);
  return choice;
}

void data_keys(const Section& key, DataConfig& data);
void corpus_keys(const Section& key, CorpusConfig& corpus);
void tokenizer_keys(const Section& key, TokenizerConfig& tokenizer);
void model_keys(const Section& key, ModelConfig& model, const TokenizerConfig& tokenizer);
void self_attention_keys(const Section& key, SelfAttentionConfig& attention, Use transformer);
void cross_attention_keys(const Section& key, CrossAttentionConfig& attention, Use rnn);
void training_keys(const Section& key, TrainingConfig& training);
void decoding_keys(const Section& key, SearchConfig& search);
void text_keys(const Section& key, TextConfig& text);

}  // namespace heed
