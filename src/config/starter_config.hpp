#pragma once

#include <vector>

#include "data/corpus_config.hpp"

namespace heed {

struct StarterChoices {
  /// If there is none, the bundled corpus is used.
  std::vector<CorpusConfig> corpora;
  /// A language that is left out is taken from its file's name, if that ends in one.
  Languages languages;
  bool recurrent = false;
  double minutes = 10;
  bool overwrite = false;
};

/// Writes a commented config that trains as it is, into runs/ beside it.
void write_starter_config(const Path& file, StarterChoices choices);

}  // namespace heed
