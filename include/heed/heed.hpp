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

/// Sends those messages to `handler` instead, or to stderr again if it is empty. Any thread may call the handler, which
/// must not throw.
void set_log_handler(std::function<void(LogLevel, const std::string&)> handler);

/// This is told the share of the work that is done, by one thread at a time. It may throw to stop the work, and must
/// not use the translator that calls it.
using ShareCallback = std::function<void(double)>;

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
  /// If this is given, it works as --precision does, in place of `int8`.
  std::string precision{};
};

struct TranslateOptions {
  /// Where these two are not given, the model's `decoding` settings hold.
  std::optional<int> beam;
  std::optional<float> length_penalty;
  /// Each line gets up to this many different translations.
  int n_best = 1;
  /// If this is set, a line's sentences are translated one by one even for a model that learnt from longer lines.
  bool split_sentences = false;
  ShareCallback on_progress{};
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
  /// `n_best` only widens the beam here, and the callback below takes the place of its own.
  TranslateOptions decoding;
  ShareCallback on_progress;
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

/// Holds one layer's attention. Target query t is the step that writes piece t.
struct LayerAttention {
  /// This is "encoder", "decoder" or "cross".
  std::string kind;
  /// This counts from 1.
  int layer = 1;
  int heads = 0;
  int queries = 0;
  int keys = 0;
  /// This is [heads, queries, keys].
  std::vector<float> weights;
  /// Only `multiway` has this. It is [heads, queries, 4], with the shares of concat, bilinear, product and minus.
  std::vector<float> mixture;
};

struct SentenceAttention {
  std::string source;
  std::string target;
  /// Both end in end-of-sentence.
  std::vector<std::string> source_pieces;
  std::vector<std::string> target_pieces;
  std::vector<LayerAttention> maps;
  /// This is set if a side was cut to its first 200 pieces.
  bool shortened = false;
};

/// Chooses what to draw, as the options of `heed attention` do. What is left empty means all.
struct AttentionView {
  std::string kind;
  std::optional<int> layer;
  std::optional<int> head;
  bool mean_of_heads = false;
};

std::string attention_svg(const SentenceAttention& attention, const AttentionView& view = {});

/// Each pair has a source word and a target word. Words have spaces between them, and count from 0.
using Links = std::vector<std::pair<int, int>>;

/// Holds a loaded model, which copies share. Any number of threads may call it: calls take turns, and each uses all
/// the model's threads. A process made by fork() loads the model again when it first needs it.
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
  std::vector<double> score(const std::vector<std::string>& sources, const std::vector<std::string>& targets,
                            const ShareCallback& on_progress = {}) const;
  /// An empty target stands for the model's own translation.
  SentenceAttention attention(const std::string& source, const std::string& target = {}) const;
  /// Does what `heed align` does. `reverse` may be null, or else translates the other way.
  std::vector<Links> align(const std::vector<std::string>& sources, const std::vector<std::string>& targets,
                           const Translator* reverse = nullptr, const ShareCallback& on_progress = {}) const;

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

/// These work as --tokenize and --lowercase do.
struct ScoringOptions {
  std::string tokenize;
  bool lowercase = false;
};

/// references[r][i] is the r-th reference translation of sentence i.
Scores evaluate(const std::vector<std::string>& hypotheses, const std::vector<std::vector<std::string>>& references,
                const ScoringOptions& options = {});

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
  /// If this is given, it stands for the content of the config, and that file need not exist.
  std::optional<std::string> config_json{};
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

/// Has a config key and the values to try, each written as after --set.
using KeyValues = std::pair<std::string, std::vector<std::string>>;
/// Has the name of a system or a metric, and its files.
using FileGroup = std::pair<std::string, std::vector<std::filesystem::path>>;

/// Each field works as the option of `heed compare` with that name does. Give a config, or models, or only systems.
struct CompareRequest {
  std::filesystem::path out;
  std::filesystem::path config;
  /// This is as in TrainOptions.
  std::optional<std::string> config_json;
  std::vector<KeyValues> vary;
  std::optional<KeyValues> tune;
  std::optional<int> seeds;
  std::string equal = "steps";
  std::vector<std::filesystem::path> models;
  std::vector<FileGroup> systems;
  std::vector<FileGroup> scores;
  std::vector<std::string> lower_is_better;
  std::string metric = "bleu";
  std::filesystem::path source;
  std::vector<std::filesystem::path> references;
  std::string tokenize;
  std::string encoding;
  std::vector<std::string> settings;
  /// With 0, every core is used.
  int threads = 0;
  std::string device = "cpu";
  /// This is told the share of the training that is done, ten times a second, on the caller's thread. Returning false
  /// saves the runs and pauses them.
  std::function<bool(double)> on_progress;
};

/// Writes a report into `out`, where results.json has every figure. Returns the tables and findings as text, or nothing
/// if the work was paused.
std::optional<std::string> compare(const CompareRequest& request);

}  // namespace v1

using namespace v1;

}  // namespace heed
