#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "data/corpus.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"

namespace heed::testing {

/// Rows of TSV whose sentences are all distinct: a word and a number, then up to `longest` letters.
inline std::string numbered_rows(int count, int longest = 12, std::string_view word = "s") {
  Random random(count);
  std::string rows;
  for (int row = 0; row < count; ++row) {
    const std::string letters(1 + random.below(longest), 'x');
    rows += fmt::format("{0} {1} {2}\tt{0} {1} {2}\n", word, row, letters);
  }
  return rows;
}

/// A folder for corpora and their cache.
class WithCorpora : public ::testing::Test {
 protected:
  CorpusConfig corpus(const Path& name, std::string_view rows, double weight = 1) const {
    return {.file = folder.write(name, rows), .weight = weight};
  }
  /// With a validation set of its own, so that nothing is held out.
  DataConfig config(std::vector<CorpusConfig> train) const {
    return {.train = std::move(train), .valid = {corpus("valid.tsv", "v\tw\n")}, .cache = folder.path() / "cache"};
  }
  static Corpus characters_of(const RawCorpus& raw, int threads = 1) {
    return {raw, raw.tokenizers({.units = {UnitType::character}}), threads};
  }

  ScratchFolder folder;
};

/// Every pair as "source<TAB>target".
inline std::vector<std::string> rows_of(const Corpus& corpus) {
  std::vector<std::string> rows;
  std::vector<int> source;
  std::vector<int> target;
  for (int64_t pair = 0; pair < corpus.size(); ++pair) {
    corpus.read(pair, source, target);
    rows.push_back(corpus.tokenizers().source().decode(source) + '\t' + corpus.tokenizers().target().decode(target));
  }
  return rows;
}

}  // namespace heed::testing
