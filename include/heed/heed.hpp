#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heed/error.hpp"

// heed as a library, for C++17 and later. All text is UTF-8. Bad input throws InputError, and any other failure another
// std::exception. Write heed::Translator, and so on: the inner namespace only keeps the exported names apart.
namespace heed {
namespace v1 {

/// Such as "0.1.0".
std::string version();

enum class LogLevel { info, warning, error };

/// heed logs to stderr, from `info` up unless this says otherwise.
void set_log_level(LogLevel level);

struct LoadOptions {
  /// Use 8-bit weights in matrix products.
  bool int8 = false;
  /// 0: every core.
  int threads = 0;
  /// Each is "key.path=value", as after --set.
  std::vector<std::string> settings;
};

struct TranslateOptions {
  /// Where these two are not given, the model's `decoding` settings hold.
  std::optional<int> beam;
  std::optional<float> length_penalty;
  /// Up to this many different translations of each line.
  int n_best = 1;
  /// Translate a line's sentences one by one, and rejoin them.
  bool split_sentences = false;
};

struct Hypothesis {
  std::string text;
  /// log-probability / length ^ length_penalty
  double score = 0;
};

struct Translation {
  /// Best first, and never none.
  std::vector<Hypothesis> hypotheses;
  /// Empty, or what the user should know of how the line was treated.
  std::string warning;

  const std::string& text() const { return hypotheses.front().text; }
};

/// A loaded model. Copies share it. Any number of threads may call it: calls take turns, and each uses all its threads.
class Translator {
 public:
  /// `model` is a model folder, or a config whose `output` is one.
  explicit Translator(const std::filesystem::path& model, const LoadOptions& options = {});

  std::string translate(const std::string& line, const TranslateOptions& options = {}) const;
  /// One result for each line, in order. Much faster than a call for each.
  std::vector<Translation> translate_all(const std::vector<std::string>& lines,
                                         const TranslateOptions& options = {}) const;
  /// The natural logarithm of each target's probability, given its source.
  std::vector<double> score(const std::vector<std::string>& sources, const std::vector<std::string>& targets) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// In percent, as sacreBLEU gives them.
struct Scores {
  double bleu = 0;
  double chrf = 0;
  double ter = 0;
  std::string bleu_signature;
};

/// references[r][i] is the r-th reference translation of sentence i.
Scores evaluate(const std::vector<std::string>& hypotheses, const std::vector<std::vector<std::string>>& references);

struct Progress {
  std::int64_t step = 0;
  /// Of the budget, from 0 to 1.
  double share_done = 0;
  double seconds_left = 0;
  /// Means over the last few steps.
  double loss = 0;
  double tokens_a_second = 0;
};

struct TrainOptions {
  /// What to do if the output folder holds a run already.
  enum class Existing { refuse, resume, overwrite };

  Existing existing = Existing::refuse;
  /// 0: every core.
  int threads = 0;
  /// Each is "key.path=value", as after --set.
  std::vector<std::string> settings;
  /// Called after each step, on the caller's thread. Returning false saves the run and pauses it.
  std::function<bool(const Progress&)> on_progress;
};

struct TrainResult {
  std::filesystem::path model;
  /// False if the run was paused.
  bool finished = false;
  std::int64_t steps = 0;
  /// The best model's, on the validation set. None if there has been no validation.
  std::optional<double> bleu;
  std::optional<double> chrf;
};

/// As `heed train CONFIG`. Calls with different output folders may run at the same time.
TrainResult train(const std::filesystem::path& config, const TrainOptions& options = {});

}  // namespace v1

using namespace v1;

}  // namespace heed
