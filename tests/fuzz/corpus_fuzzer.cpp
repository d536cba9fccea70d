// Reads its input as lines and as a corpus. Anything but valid text or an InputError is a finding.
// The first byte picks the format and settings; the rest is the file.

#include <array>

#include "base/error.hpp"
#include "data/pairs.hpp"
#include "io/lines.hpp"
#include "memory_file.hpp"
#include "text/clean.hpp"
#include "text/sentences.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

void check_text(const std::string& text) {
  expect(valid_utf8_prefix(text) == text.size(), "a reader gave bad UTF-8");
  const std::string cleaned = clean_text(text);
  expect(cleaned.find_first_of("\r\n\t") == std::string::npos, "cleaning left a break");
  for (const std::string_view sentence : split_sentences(cleaned, "de")) {
    expect(!sentence.empty() && valid_utf8_prefix(sentence) == sentence.size(), "a sentence is empty or cut");
  }
}

void read_as_chosen(unsigned choice, const Path& path) {
  constexpr std::array formats{"", "tsv", "csv", "jsonl", "tmx", "po", "lines", "aligned"};
  constexpr std::array encodings{"", "", "gbk", "utf-16"};
  constexpr std::array columns{"", "", "2", "de"};
  CorpusConfig corpus{.file = path,
                      .format = formats.at(choice % 8),
                      .encoding = encodings.at(choice / 8 % 4),
                      .source_column = columns.at(choice / 64)};
  if (corpus.format == "lines") {
    for (const std::string& line : read_lines(path, corpus.encoding)) check_text(line);
    return;
  }
  if (corpus.format == "aligned") corpus = {.source = path, .target = path};
  read_pairs(corpus, choice / 32 % 2 == 0 ? Languages() : Languages{"en", "de"}, [](const TextPair& pair) {
    check_text(pair.source);
    check_text(pair.target);
  });
}

}  // namespace
}  // namespace heed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  if (size == 0) return 0;
  heed::read_or_refuse(data + 1, size - 1, [&](const heed::Path& path) { heed::read_as_chosen(data[0], path); });
  return 0;
}
