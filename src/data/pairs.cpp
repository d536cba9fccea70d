#include "data/pairs.hpp"

#include <array>

#include "base/error.hpp"
#include "data/corpus_files.hpp"
#include "data/first_pairs.hpp"
#include "data/formats/formats.hpp"
#include "data/sentence_reader.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

// Reads on to the end, and counts the lines up to the last that is not blank. `line` is the one read last.
int64_t count_lines(SentenceReader& reader, std::string line) {
  int64_t count = 0;
  do {
    if (!is_blank(line)) count = reader.line_number();
  } while (reader.next(line));
  return count;
}

void read_aligned(const CorpusConfig& corpus, const Languages& languages, const PairSink& sink, bool notices) {
  SentenceReader source(corpus.source, corpus.encoding, TextRole::source, languages.source);
  SentenceReader target(corpus.target, corpus.encoding, TextRole::reference, languages.target);
  SentenceReader::match(std::array{&source, &target}, notices);
  int64_t given = 0;
  TextPair pair;
  for (int64_t line = 1;; ++line) {
    const bool has_source = source.next(pair.source);
    const bool has_target = target.next(pair.target);
    if (!has_source || !has_target) {
      const int64_t source_lines = has_source ? count_lines(source, pair.source) : line - 1;
      const int64_t target_lines = has_target ? count_lines(target, pair.target) : line - 1;
      if (source_lines < line && target_lines < line) return;
      refuse("{} has {} lines, but {} has {}; aligned files need one line for each other's line", source.name(),
             source_lines, target.name(), target_lines);
    }
    // Blank lines count as pairs only once a real pair follows them.
    if (is_blank(pair.source) && is_blank(pair.target)) continue;
    while (++given < line) {
      TextPair blank{.line = given};
      sink(blank);
    }
    pair.line = line;
    sink(pair);
  }
}

void read_files(const CorpusConfig& corpus, const Languages& languages, const PairSink& sink, bool notices) {
  FirstPairs first(corpus_name(corpus), languages);
  const PairSink watched = [&](TextPair& pair) {
    if (notices) first.add(pair);
    sink(pair);
  };
  if (corpus.file.empty()) {
    read_aligned(corpus, languages, watched, notices);
  } else {
    read_pair_file({std::make_unique<TextStream>(corpus.file, corpus.encoding), corpus, languages, notices}, watched);
  }
  first.finish();
}

}  // namespace

void read_pairs(const CorpusConfig& corpus, const Languages& languages, const PairSink& sink, bool notices,
                Split split) {
  const Languages own = corpus.languages.or_else(languages);
  const PairSink labelled = [&](TextPair& pair) {
    pair.languages = corpus.languages;
    sink(pair);
  };
  for (const CorpusConfig& files : corpus_files(corpus, split, own, notices)) {
    read_files(files, own, corpus.languages == Languages() ? sink : labelled, notices);
  }
}

std::vector<TextPair> read_pairs(const std::vector<CorpusConfig>& corpora, const Languages& languages, Split split) {
  std::vector<TextPair> pairs;
  for (const CorpusConfig& corpus : corpora) {
    const size_t before = pairs.size();
    read_pairs(
        corpus, languages, [&](TextPair& pair) { pairs.push_back(std::move(pair)); }, /*notices=*/true, split);
    if (pairs.size() == before) refuse("there is no sentence pair in {}", corpus_name(corpus));
  }
  return pairs;
}

std::string corpus_name(const CorpusConfig& corpus) {
  return corpus.file.empty() ? corpus.source.string() + " and " + corpus.target.string() : corpus.file.string();
}

}  // namespace heed
