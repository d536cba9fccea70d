#pragma once

#include <string>

namespace heed {

/// The page on which to type a sentence, and see its translation and attention.
std::string translation_page(bool needs_key);

}  // namespace heed
