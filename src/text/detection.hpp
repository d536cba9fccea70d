#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

struct DetectedLanguage {
  /// This is as iso_code() gives it.
  std::string code;
  /// This is the share of the text that is in the language, in percent. It is halved if the answer is not reliable.
  int confidence = 0;
  bool is_reliable = false;
};

/// Lists up to three languages of a text, the likeliest first, by CLD2. `expected` ones are favoured in a short text.
std::vector<DetectedLanguage> detect_languages(std::string_view text, std::span<const std::string> expected = {});

}  // namespace heed
