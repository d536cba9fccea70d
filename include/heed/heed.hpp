#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "heed/error.hpp"

// This is heed as a library, for C++17 and later. All text is UTF-8. Bad input throws InputError, and any other failure
// another std::exception. Write heed::Translator, and so on: the inner namespace only keeps exported names apart.
namespace heed {
namespace v1 {

/// Returns text such as "0.1.0".
std::string version();

enum class LogLevel { info, warning, error };

/// heed logs to stderr, from `info` up unless this says otherwise.
void set_log_level(LogLevel level);

struct LoadOptions {
  /// Matrix products use 8-bit weights if this is set.
  bool int8 = false;
  /// With 0, every core is used.
  int threads = 0;
  /// Each is "key.path=value", as after --set.
  std::vector<std::string> settings;
  /// These four work as --verbatim, --protect, --glossary and --memory do.
  bool verbatim = false;
  std::vector<std::string> protect{};
  std::filesystem::path glossary{};
  std::filesystem::path memory{};
  /// This works as --device does.
  std::string device = "cpu";
};

struct TranslateOptions {
  /// Where these two are not given, the model's `decoding` settings hold.
  std::optional<int> beam;
  std::optional<float> length_penalty;
  /// Each line gets up to this many different translations.
  int n_best = 1;
  /// If this is set, a line's sentences are translated one by one even for a model that learnt from longer lines.
  bool split_sentences = false;
};

struct Hypothesis {
  std::string text;
  /// The score is log-probability / length ^ length_penalty.
  double score = 0;
};

struct Translation {
  /// The best comes first, and there is always one.
  std::vector<Hypothesis> hypotheses;
  /// This is empty unless the line was treated in a way that the user should know of.
  std::string warning;
  /// This is set if the line, or a sentence of it, was taken from the memory.
  bool from_memory = false;

  const std::string& text() const { return hypotheses.front().text; }
};

struct DocumentSettings {
  /// This is a name that --input-format takes, such as "html". If it is empty, the file's name decides.
  std::string format;
  /// This works as --encoding does.
  std::string encoding;
  /// `n_best` only widens the beam here.
  TranslateOptions decoding;
  /// This is told the share of the work that is done, by one thread at a time. It may throw to stop the work.
  std::function<void(double)> on_progress;
};

struct DocumentWarning {
  /// This counts from 1. In a Word document it counts paragraphs.
  std::int64_t line = 0;
  std::string message;
};

struct TranslatedDocument {
  /// These are the bytes of the translated file.
  std::string content;
  std::vector<DocumentWarning> warnings;
};

/// Holds a loaded model, which copies share. Any number of threads may call it: calls take turns, and each uses all
/// the model's threads.
class Translator {
 public:
  /// `model` is a model folder, or a config whose `output` is one.
  explicit Translator(const std::filesystem::path& model, const LoadOptions& options = {});

  /// Returns a translator for one direction of a multilingual model, which shares the loaded model. The languages are
  /// codes such as "de" or "deu_Latn", and an empty one is the config's. Throws InputError if the model lacks them.
  Translator for_languages(const std::string& source, const std::string& target) const;
  /// Lists each source language with each of its targets. The list is empty if the model does not know its languages.
  std::vector<std::pair<std::string, std::string>> language_pairs() const;

  std::string translate(const std::string& line, const TranslateOptions& options = {}) const;
  /// Returns one result for each line, in order. Batching makes this much faster than a call for each.
  std::vector<Translation> translate_all(const std::vector<std::string>& lines,
                                         const TranslateOptions& options = {}) const;
  /// Translates the bytes of a file, whose `name` tells the format and stands in messages.
  TranslatedDocument translate_document(const std::string& content, const std::string& name,
                                        const DocumentSettings& settings = {}) const;
  /// Does the same from one file to another, which changes only if all goes well.
  std::vector<DocumentWarning> translate_file(const std::filesystem::path& input, const std::filesystem::path& output,
                                              const DocumentSettings& settings = {}) const;
  /// Returns the natural logarithm of each target's probability, given its source.
  std::vector<double> score(const std::vector<std::string>& sources, const std::vector<std::string>& targets) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// The scores are in percent, as sacreBLEU gives them.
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
  /// This is the share of the budget that has been spent, from 0 to 1.
  double share_done = 0;
  double seconds_left = 0;
  /// These are means over the last few steps.
  double loss = 0;
  double tokens_a_second = 0;
};

struct TrainOptions {
  /// Says what to do if the output folder holds a run already.
  enum class Existing { refuse, resume, overwrite };

  Existing existing = Existing::refuse;
  /// With 0, every core is used.
  int threads = 0;
  /// Each is "key.path=value", as after --set.
  std::vector<std::string> settings;
  /// This is called after each step, on the caller's thread. Returning false saves the run and pauses it.
  std::function<bool(const Progress&)> on_progress;
  /// This works as --device does.
  std::string device = "cpu";
};

struct TrainResult {
  std::filesystem::path model;
  /// This is false if the run was paused.
  bool finished = false;
  std::int64_t steps = 0;
  /// These are the best model's scores on the validation set, once there has been a validation.
  std::optional<double> bleu;
  std::optional<double> chrf;
};

/// Does what `heed train CONFIG` does. Calls with different output folders may run at the same time.
TrainResult train(const std::filesystem::path& config, const TrainOptions& options = {});

}  // namespace v1

using namespace v1;

}  // namespace heed
