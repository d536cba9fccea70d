#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "data/formats/formats.hpp"
#include "io/file_kinds.hpp"
#include "text/unicode.hpp"

namespace heed {

// Each is defined in its format's own file.
PairReader read_table, read_xlsx, read_json_lines, read_tbx, read_tmx, read_po, read_mo, read_xliff,
    read_test_set_pairs;
FormatTest looks_like_xlsx, looks_like_json_lines, looks_like_tbx, looks_like_tmx, looks_like_po, looks_like_mo,
    looks_like_xliff, looks_like_test_set;

std::vector<CorpusFormat>& corpus_formats() {
  static std::vector<CorpusFormat> all{
      {"tsv", {".tsv", ".tab"}, read_table},
      {"csv", {".csv"}, read_table},
      {"xlsx", {".xlsx", ".xlsm"}, read_xlsx, looks_like_xlsx},
      {"jsonl", {".jsonl", ".ndjson", ".json"}, read_json_lines, looks_like_json_lines},
      {"xliff", {".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"}, read_xliff, looks_like_xliff},
      {"sgm", {".sgm", ".sgml"}, read_test_set_pairs, looks_like_test_set},
      {"tbx", {".tbx"}, read_tbx, looks_like_tbx},
      // TMX takes any XML that the three above have not recognised.
      {"tmx", {".tmx"}, read_tmx, looks_like_tmx},
      {"po", {".po"}, read_po, looks_like_po},
      {"mo", {".mo", ".gmo"}, read_mo, looks_like_mo},
  };
  return all;
}

namespace {

template <typename Test>
const CorpusFormat* first_format(const Test& test) {
  const auto found = std::ranges::find_if(corpus_formats(), test);
  return found == corpus_formats().end() ? nullptr : &*found;
}

const CorpusFormat* format_named(const CorpusConfig& corpus) {
  const CorpusFormat* found = first_format([&](const CorpusFormat& format) { return format.name == corpus.format; });
  if (found == nullptr) {
    refuse("{}: the format \"{}\" is unknown; choose one of {}", corpus.file.string(), corpus.format,
           fmt::join(corpus_format_names(), ", "));
  }
  return found;
}

const CorpusFormat* format_by_contents(std::string_view head) {
  return first_format(
      [&](const CorpusFormat& format) { return format.recognises != nullptr && format.recognises(trim(head)); });
}

}  // namespace

std::vector<std::string_view> corpus_format_names() {
  std::vector<std::string_view> names;
  for (const CorpusFormat& format : corpus_formats()) names.push_back(format.name);
  return names;
}

const CorpusFormat* format_by_extension(const Path& path) {
  const std::string extension = ascii_lowercase(without_compression_ending(path).extension().string());
  return first_format([&](const CorpusFormat& format) { return std::ranges::count(format.extensions, extension) > 0; });
}

void read_pair_file(PairFile file, const PairSink& sink) {
  const CorpusFormat* format =
      file.config.format.empty() ? format_by_extension(file.config.file) : format_named(file.config);
  if (format == nullptr) format = format_by_contents(file.stream->peek());
  if (format != nullptr) file.config.format = format->name;
  (format != nullptr ? format->read : read_table)(std::move(file), sink);
}

}  // namespace heed
