// Reads its input as a test set, as XLIFF or TMX, or as a gettext catalogue. Anything but valid text or an InputError
// is a finding. The first byte picks the format and the languages; the rest is the file.

#include <array>

#include "base/error.hpp"
#include "data/pairs.hpp"
#include "data/sentence_reader.hpp"
#include "memory_file.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

void check_text(const std::string& text) { expect(valid_utf8_prefix(text) == text.size(), "a reader gave bad UTF-8"); }

void read_for_scoring(const Path& path) {
  const std::array<SentenceFile, 3> files{
      {{path, TextRole::hypothesis}, {path, TextRole::reference}, {path, TextRole::source}}};
  const std::vector<std::vector<TextVersion>> all = read_versions(files, "");
  for (const std::vector<TextVersion>& of_file : all) {
    for (const TextVersion& version : of_file) {
      expect(version.sentences.size() == all[0][0].sentences.size(), "a test set's sides differ in length");
      for (const std::string& sentence : version.sentences) check_text(sentence);
    }
  }
}

void read_as_chosen(unsigned choice, const Path& path) {
  constexpr std::array formats{"", "sgm", "xliff", "tmx", "po", "mo", "aligned", "scoring"};
  const std::array<Languages, 4> languages{{{}, {"en", "de"}, {"de", "en"}, {"", "de-AT"}}};
  CorpusConfig corpus{.file = path, .format = formats.at(choice % 8)};
  if (corpus.format == "scoring") {
    read_for_scoring(path);
    return;
  }
  if (corpus.format == "aligned") corpus = {.source = path, .target = path};
  read_pairs(corpus, languages.at(choice / 8 % 4), [](const TextPair& pair) {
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
