#pragma once

#include <functional>
#include <span>
#include <vector>

#include "document/passage.hpp"
#include "translate/options.hpp"
#include "translate/workers.hpp"

namespace heed {

/// Gives one result for each line, as TextTranslator::translate() does.
using LineTranslator = std::function<std::vector<TranslatedLine>(std::vector<SourceLine>, const ProgressCallback&)>;

/// Turns passages into lines with codes, has each different line translated once, and fills in the passages' results.
void translate_passages(std::span<Passage* const> passages, const LineTranslator& translate,
                        const ProgressCallback& on_progress = {});

}  // namespace heed
