#include "config/keys/section.hpp"
#include "data/formats/formats.hpp"

namespace heed {
namespace {

constexpr Policy data_filter = policy::usage.with(FineTune::own);
constexpr Policy data_files = policy::path_of(data_filter);

}  // namespace

void data_keys(const Section& key, DataConfig& data) {
  key("source_language", &data.languages.source,
      "The source's language code, such as `en`. It picks the side in TMX, in JSON Lines and under a header, and is "
      "told to a multilingual model.",
      policy::usage);
  key("target_language", &data.languages.target, "The target's language code, which is used in the same way.",
      policy::usage);
  key("source_prefix", &data.source_prefix,
      "Text that the model reads before each source sentence, such as a prompt. It replaces a multilingual model's "
      "own.",
      policy::usage);
  key("train", &data.train, "The sentence pairs to learn from. They are required.", data_files);
  key("valid", &data.valid,
      "The pairs on which training measures its progress. If there are none, some are held out of `train`.",
      data_files);
  key("test", &data.test, "The pairs that `heed evaluate` and `heed compare` score.", data_files);
  key("max_length", &data.max_length, {1, 65536},
      "A training pair is dropped if either side has more pieces than this.", data_filter);
  key("max_length_ratio", &data.max_length_ratio, {1, 65536},
      "A training pair is dropped if one side has this many times the other's pieces.", data_filter);
  key("cache", &data.cache, "The folder that keeps tokenised corpora. By default it is the user's cache folder.",
      data_files);
}

// A corpus is one value of a key such as `data.train`, so its parts share that key's policy.
void corpus_keys(const Section& key, CorpusConfig& corpus) {
  const Use aligned{corpus.file.empty(), "two aligned files"};
  const Use paired{!corpus.file.empty(), "`file`"};
  std::vector<std::string_view> formats = corpus_format_names();
  formats.insert(formats.begin(), "auto");
  const Choice format{formats, [&corpus] { return corpus.format.empty() ? "auto" : corpus.format; },
                      [&corpus](std::string_view chosen) { corpus.format = chosen == "auto" ? "" : chosen; }};
  key("source", &corpus.source, "A file with one sentence a line.", data_files).only_with(aligned);
  key("target", &corpus.target, "A file with their translations, line for line.", data_files).only_with(aligned);
  key("file", &corpus.file,
      "A file of pairs, in place of `source` and `target`. It may also be a folder, an archive or a glob.", data_files);
  key("format", format, "The file's format. With `auto`, the file's name decides.", data_files).only_with(paired);
  key("source_column", &corpus.source_column,
      "The name of a column or field, or a column's number from 1. By default it is found from the header and "
      "the first rows.",
      data_files)
      .or_number()
      .only_with(paired);
  key("target_column", &corpus.target_column, "The target's column, named in the same way.", data_files)
      .or_number()
      .only_with(paired);
  key("encoding", &corpus.encoding,
      "A text encoding, such as `windows-1252`. By default it is UTF-8, or what the file itself declares.", data_files);
  key("source_language", &corpus.languages.source, "The source's language, if it is not `data.source_language`.",
      data_files);
  key("target_language", &corpus.languages.target, "The target's language, if it is not `data.target_language`.",
      data_files);
  key("weight", &corpus.weight, above_zero(1e4),
      "How many times an epoch sees each pair. A fraction takes a sample of the pairs.", data_files);
}

}  // namespace heed
