#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "data/pairs.hpp"
#include "text/spans.hpp"
#include "tokenizer/tokenizers.hpp"
#include "translate/options.hpp"
#include "translate/pair_attention.hpp"
#include "translate/routes.hpp"
#include "translate/word_alignment.hpp"
#include "translate/workers.hpp"

namespace heed {

class Glossary;
struct SegmentRequest;

struct ScoredPair {
  double log_probability = 0;
  /// These are the target's pieces, end-of-sentence included, and the log-probability of each.
  std::vector<std::string> tokens;
  std::vector<double> token_scores;
  std::string warning;
};

/// Either may be empty. They hold for the lines that are in the config's languages.
struct AidFiles {
  Path glossary;
  Path memory;
  std::string encoding;
};

/// Translates text with a model or an ensemble. It is thread-safe: calls take turns, and each uses all the threads.
class TextTranslator {
 public:
  /// `config` and `tokenizers` are the first model's.
  TextTranslator(Config config, Tokenizers tokenizers, std::vector<std::shared_ptr<const InferenceModel>> models,
                 int threads, const AidFiles& aids = {});

  const Config& config() const { return config_; }
  const Tokenizers& tokenizers() const { return tokenizers_; }
  int threads() const { return threads_; }

  /// Tells whether a line's languages choose what the model does.
  bool is_multilingual() const;
  /// Lists the directions. A model of one direction may not know its languages, which are then empty.
  std::vector<Languages> language_pairs() const;

  /// Throws InputError for options that contradict each other or the model.
  void check(const DecodeOptions& options) const;

  /// Throws InputError unless the model can translate these languages, which may be empty as those of a line may.
  void check(const Languages& languages) const { routes_(languages); }

  /// Fills in the languages that are left open, as far as the model knows them. Throws as check() does.
  const Languages& languages(const Languages& asked = {}) const { return routes_(asked).languages; }

  /// Returns one result for each line, in order. Lines are valid UTF-8, and need no cleaning.
  std::vector<TranslatedLine> translate(std::span<const SourceLine> lines, const DecodeOptions& options,
                                        const ProgressCallback& on_progress = {}) const;

  /// Measures how likely the model finds each target, given its source.
  std::vector<ScoredPair> score(std::span<const TextPair> pairs, const ProgressCallback& on_progress = {}) const;

  /// Returns the first model's attention over each pair. A blank target stands for the model's own translation.
  /// Each side is cut to its first `longest_attended` pieces. No source may be blank.
  std::vector<PairAttention> attend(std::span<const TextPair> pairs, const SearchConfig& search) const;

  /// Calls visit(index, attention) for each pair, on any thread and in any order. It passes over a pair that
  /// attend_words() cannot take.
  void attend_words(std::span<const TextPair> pairs,
                    const std::function<void(size_t, const WordAttention&)>& visit) const;

 private:
  void each_pair(std::span<const TextPair> pairs,
                 const std::function<void(Searcher&, const Tokenizers&, size_t)>& job) const;
  void search(std::span<SegmentRequest* const> requests, const DecodeOptions& options,
              const ProgressCallback& on_progress) const;

  Config config_;
  Tokenizers tokenizers_;
  std::vector<std::shared_ptr<const InferenceModel>> models_;
  int threads_;
  LanguageRoutes routes_;
  SpanFinder span_finder_;
  std::shared_ptr<const Glossary> glossary_;
  std::shared_ptr<const Memory> memory_;
  mutable std::mutex turn_;
  mutable Workers workers_;
};

}  // namespace heed
