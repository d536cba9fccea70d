#include "tokenizer/training.hpp"

#include <sentencepiece_trainer.h>

#include <array>
#include <stdexcept>
#include <system_error>
#include <unordered_map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "text/unicode.hpp"
#include "tokenizer/segmenter.hpp"

namespace heed {
namespace {

using Sentences = std::vector<std::string_view>;
using CharacterCounts = std::unordered_map<char32_t, int64_t>;

// They are <unk>, <s> and </s>.
constexpr int special_pieces = 3;

/// Counts the characters that are to have an id. Those rarer than one in five million are noise in a large corpus.
CharacterCounts alphabet_of(const Sentences& sentences) {
  constexpr int64_t rarity = 5'000'000;
  constexpr char32_t trainers_own_mark = 0x2585;
  CharacterCounts counts;
  int64_t total = 0;
  for (const std::string_view sentence : sentences) {
    for (size_t position = 0; position < sentence.size(); ++total) ++counts[next_character(sentence, position)];
  }
  std::erase_if(counts, [&](const auto& entry) { return entry.second * rarity < total; });
  counts.erase(trainers_own_mark);
  counts.erase(first_character(word_mark));
  counts[' '] = total;
  return counts;
}

/// Feeds the sentences to SentencePiece, with a space for each character outside the alphabet.
class Feed : public sentencepiece::SentenceIterator {
 public:
  Feed(const Sentences& sentences, const CharacterCounts& alphabet) : sentences_(&sentences), alphabet_(&alphabet) {
    load();
  }

  bool done() const override { return index_ >= sentences_->size(); }
  void Next() override {
    ++index_;
    load();
  }
  const std::string& value() const override { return value_; }
  sentencepiece::util::Status status() const override { return {}; }

 private:
  void load() {
    value_.clear();
    const std::string_view sentence = index_ < sentences_->size() ? (*sentences_)[index_] : "";
    for (size_t begin = 0, end = 0; begin < sentence.size(); begin = end) {
      const bool known = alphabet_->contains(next_character(sentence, end));
      value_ += known ? sentence.substr(begin, end - begin) : " ";
    }
  }

  const Sentences* sentences_;
  const CharacterCounts* alphabet_;
  size_t index_ = 0;
  std::string value_;
};

const char* sentencepiece_name(UnitType type) {
  constexpr std::array names{"bpe", "unigram", "char", "word"};
  return names.at(static_cast<size_t>(type));
}

std::string train(const UnitConfig& units, bool split_digits, const Sentences& sentences, std::string_view key) {
  if (sentences.empty()) {
    refuse("no training pair is under {} bytes a side, so {} cannot be trained; give one sentence a line",
           longest_sample_sentence, key);
  }
  CharacterCounts alphabet = alphabet_of(sentences);
  if (units.type == UnitType::word)
    std::erase_if(alphabet, [](const auto& entry) { return is_no_break_space(entry.first); });
  const int least = special_pieces + (units.type == UnitType::word ? 1 : static_cast<int>(alphabet.size()));
  if (units.size < least) {
    refuse("{0}.size is {1}, too few for this corpus's {2} characters and {3} special tokens: set it to at least {4}",
           key, units.size, alphabet.size(), special_pieces, least);
  }
  // There is no byte fallback: every character of the corpus has an id, so its 256 ids would never be trained.
  std::unordered_map<std::string, std::string> options{
      {"model_type", sentencepiece_name(units.type)},
      {"vocab_size", std::to_string(units.size)},
      {"hard_vocab_limit", "false"},
      {"character_coverage", "1"},
      {"normalization_rule_name", "identity"},
      {"max_sentence_length", std::to_string(longest_sample_sentence)},
      {"num_threads", "4"},  // This is fixed, because the order of unigram's sums follows it.
      {"minloglevel", "2"}};
  if (split_digits && units.type != UnitType::word) options["split_digits"] = "true";
  Feed feed(sentences, alphabet);
  std::string model;
  try {
    if (const auto status = sentencepiece::SentencePieceTrainer::Train(options, &feed, &model); !status.ok()) {
      refuse("{} cannot be trained on this corpus; try another {}.type or size. SentencePiece says: {}", key, key,
             status.message());
    }
  } catch (const std::system_error&) {
    throw std::runtime_error(
        fmt::format("training {} needs four threads, which the system does not let start; {}", key, thread_limit_cure));
  }
  return model;
}

std::string model_for(const UnitConfig& units, bool split_digits,
                      std::initializer_list<const std::vector<std::string>*> sides, std::string_view key) {
  if (!units.model.empty()) {
    std::string model = read_file(units.model);
    const Segmenter checked(model, fmt::format("{}.model, {},", key, units.model.string()));
    return model;
  }
  Sentences sentences;
  for (const auto* side : sides) {
    for (const std::string& sentence : *side) {
      if (sentence.size() <= longest_sample_sentence) sentences.emplace_back(sentence);
    }
  }
  log::info("training {} ({}) on {} sentences", key, sentencepiece_name(units.type), sentences.size());
  return train(units, split_digits, sentences, key);
}

// A few spaces are slips. Many mean that the text was split into words beforehand.
bool is_unspaced_cjk(const std::vector<std::string>& sentences) {
  int64_t joined = 0;
  int64_t spaced = 0;
  for (const std::string& sentence : sentences) {
    bool after_cjk = false;
    bool after_space = false;
    for (size_t position = 0; position < sentence.size();) {
      const char32_t character = next_character(sentence, position);
      if (after_cjk && is_cjk(character)) ++(after_space ? spaced : joined);
      after_space = character == ' ';
      if (!after_space) after_cjk = is_cjk(character);
    }
  }
  return joined > 500 * spaced;
}

void note_shrinking(const UnitConfig& units, const Tokenizer& tokenizer, std::string_view key) {
  if (units.model.empty() && units.type != UnitType::character && tokenizer.size() < units.size) {
    log::info("{}.size is {}, but the corpus gives only {} pieces; the vocabulary shrinks to that", key, units.size,
              tokenizer.size());
  }
}

}  // namespace

int count_characters(const TextSample& sample) {
  Sentences sentences(sample.source.begin(), sample.source.end());
  sentences.insert(sentences.end(), sample.target.begin(), sample.target.end());
  return static_cast<int>(alphabet_of(sentences).size());
}

Tokenizers make_tokenizers(const TokenizerConfig& config, const TextSample& sample) {
  TokenizerParts parts{.unspaced_cjk = is_unspaced_cjk(sample.target)};
  if (config.shared()) {
    parts.source_model = model_for(config.units, config.split_digits, {&sample.source, &sample.target}, "tokenizer");
  } else {
    parts.source_model = model_for(config.source.value_or(config.units), config.split_digits, {&sample.source},
                                   config.source ? "tokenizer.source" : "tokenizer");
    parts.target_model = model_for(config.target.value_or(config.units), config.split_digits, {&sample.target},
                                   config.target ? "tokenizer.target" : "tokenizer");
  }
  return Tokenizers(std::move(parts));
}

void log_shrinking(const TokenizerConfig& config, const Tokenizers& tokenizers) {
  note_shrinking(config.source.value_or(config.units), tokenizers.source(),
                 config.source ? "tokenizer.source" : "tokenizer");
  if (config.shared()) return;
  note_shrinking(config.target.value_or(config.units), tokenizers.target(),
                 config.target ? "tokenizer.target" : "tokenizer");
}

}  // namespace heed
