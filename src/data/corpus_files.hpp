#pragma once

#include <vector>

#include "data/corpus_config.hpp"

namespace heed {

/// Returns the files of pairs, and the aligned files, that `corpus` stands for. That is `corpus` itself unless it names
/// a folder, an archive or a glob. From those it takes the files of `split` and of the `languages`, by the rules of
/// docs/data.md, and refuses if their names leave a doubt. With `notices`, it logs what it passes over.
std::vector<CorpusConfig> corpus_files(const CorpusConfig& corpus, Split split, const Languages& languages,
                                       bool notices);

}  // namespace heed
