#include "config/starter_config.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/installation.hpp"
#include "config/config_file.hpp"
#include "data/corpus_files.hpp"
#include "io/byte_stream.hpp"
#include "io/file_kinds.hpp"
#include "io/json.hpp"
#include "nn/names.hpp"
#include "text/languages.hpp"

namespace heed {
namespace {

constexpr std::string_view starter_text =
    R"json(// A heed config. Paths are relative to this file, and each key that is left out has a default that is fitted to the
// corpus and the time. `heed train --dry-run` on this file checks it, and estimates time and memory.
{{
  // The model folder. Its config.json will show every setting.
  "output": {output},

  "data": {{
    // Codes such as "en" and "de". They pick the columns or languages of a file of pairs, and `heed serve` lists them.
    "source_language": {source_language},
    "target_language": {target_language},
    // "valid" picks the best model; without it, some training pairs are held out. `heed evaluate` scores "test".
    // "valid": {{"source": "valid.en", "target": "valid.de"}},
    // "test": {{"file": "test.tsv"}},
    // Two aligned files, or {{"file": "pairs.tsv"}} (also .csv .xlsx .jsonl .tmx .xlf .po, a folder or an archive), or a list.
    "train": {train}
  }},

  // Subwords, learnt from the corpus: "bpe" or "unigram". For Chinese, try {{"source": {{"type": "char"}}}}.
  "tokenizer": {{"type": "bpe"}},

  "model": {{
    // "dim": 256,
    // A Transformer learns faster with "token_shift": true on both sides, but `heed export` then refuses it.
    // The encoder is "transformer", "rnn" or "cnn", and the decoder "transformer" or "rnn".
    "encoder": {{"type": "{architecture}"}},
    // Scores: {scores}.
    "decoder": {{"type": "{architecture}", "attention": {{"score": "{score}"}}}}
  }},

  "training": {{
    // To fine-tune a model, such as one from `heed import`, name its folder, and delete "tokenizer" and "model" above.
    // "init_from": "models/opus-mt-en-de",
    // More time gives a better model. "max_epochs" and "max_steps" are budgets that repeat exactly.
    "max_minutes": {minutes:g}
  }}
}}
)json";

// Without a given language, a name such as "train.de" or "train.de.gz" tells it.
std::string language_of(const std::string& given, const Path& file) {
  const std::string ending = without_compression_ending(file).extension().string();
  return given.empty() && ending.size() > 1 && is_language(ending.substr(1)) ? language_tag(ending.substr(1)) : given;
}

std::string language_json(const std::string& language) { return language.empty() ? "null" : json_string(language); }

// A path under the config's folder is written as a relative one, so that the two can move together.
std::string path_json(const Path& file, const Path& folder) {
  const Path whole = std::filesystem::absolute(file).lexically_normal();
  const Path relative = whole.lexically_relative(folder);
  const bool is_inside = !relative.empty() && *relative.begin() != ".." && *relative.begin() != "~";
  return json_string((is_inside ? relative : whole).string());
}

std::string corpus_json(const CorpusConfig& corpus, const Path& folder) {
  if (!corpus.file.empty()) return fmt::format(R"({{"file": {}}})", path_json(corpus.file, folder));
  return fmt::format(R"({{"source": {}, "target": {}}})", path_json(corpus.source, folder),
                     path_json(corpus.target, folder));
}

// This finds a missing file, or an archive whose sides cannot be told apart, before the config is written.
void check_files(const CorpusConfig& corpus, const Languages& languages) {
  for (const CorpusConfig& files : corpus_files(corpus, Split::train, languages, /*notices=*/false)) {
    for (const Path& file : {files.file, files.source, files.target}) {
      if (file.empty() || std::filesystem::exists(file_on_disk(file))) continue;
      refuse("{} does not exist; check the path", file.string());
    }
  }
}

CorpusConfig bundled_corpus() {
  const std::optional<Path> data = installed_file("share", "data");
  if (!data) refuse("name your corpus, with --source and --target or with --file");
  log::info("no corpus was named, so data.train is the bundled synthetic one; put your own files in its place");
  return {.source = *data / "train.en", .target = *data / "train.de"};
}

}  // namespace

void write_starter_config(const Path& file, StarterChoices choices) {
  if (std::filesystem::exists(file) && !choices.overwrite) {
    refuse("{} exists; choose another name, or add --overwrite to replace it", file.string());
  }
  if (choices.corpora.empty()) choices.corpora = {bundled_corpus()};
  const Languages languages{language_of(choices.languages.source, choices.corpora[0].source),
                            language_of(choices.languages.target, choices.corpora[0].target)};
  const Path folder = std::filesystem::absolute(file).lexically_normal().parent_path();
  std::string train;
  for (const CorpusConfig& corpus : choices.corpora) {
    check_files(corpus, languages);
    train += (train.empty() ? "" : ",\n      ") + corpus_json(corpus, folder);
  }
  std::string scores;
  for (const ScoreName& score : score_names()) scores.append(scores.empty() ? "" : ", ").append(score.name);
  const std::string text =
      fmt::format(starter_text, fmt::arg("output", json_string("runs/" + file.stem().string())),
                  fmt::arg("source_language", language_json(languages.source)),
                  fmt::arg("target_language", language_json(languages.target)),
                  fmt::arg("train", choices.corpora.size() == 1 ? train : "[\n      " + train + "\n    ]"),
                  fmt::arg("architecture", choices.recurrent ? "rnn" : "transformer"),
                  fmt::arg("score", choices.recurrent ? "additive" : "scaled_dot"), fmt::arg("scores", scores),
                  fmt::arg("minutes", choices.minutes));
  parse_config(text, file, {}, /*quiet=*/true);
  std::filesystem::create_directories(folder);
  write_file(file, text);
  log::info("wrote {0}; next: heed train {0}", file.string());
}

}  // namespace heed
