#include "text/detection.hpp"

#ifndef HEED_HAS_CLD2
#include <mutex>

#include "base/log.hpp"

std::vector<heed::DetectedLanguage> heed::detect_languages(std::string_view /*text*/,
                                                           std::span<const std::string> /*expected*/) {
  static std::once_flag once;
  std::call_once(
      once, [] { log::warn("this heed was built without the library CLD2, so it cannot tell a text's language"); });
  return {};
}
#else
#include <array>
#include <cstdio>
// CLD2's header uses FILE, and does not include it.
#include <cld2/public/compact_lang_det.h>
#include <cld2/public/encodings.h>

#include "text/clean.hpp"
#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {

std::vector<DetectedLanguage> detect_languages(std::string_view text, std::span<const std::string> expected) {
  constexpr size_t enough = size_t{1} << 16U;
  const std::string sample = clean_text(text.size() > enough ? text.substr(0, character_start(text, enough)) : text);
  // CLD2 heeds only a few hints.
  constexpr size_t most_hints = 4;
  std::string listed;
  for (const std::string& code : expected.first(expected.size() > most_hints ? 0 : expected.size()))
    listed += (listed.empty() ? "" : ",") + iso_code(code);

  std::array<CLD2::Language, 3> languages{};
  std::array<int, 3> percents{};
  std::array<double, 3> scores{};
  int read = 0;
  int valid = 0;
  bool is_reliable = false;
  const auto detect = [&](const char* hint, int flags) {
    const CLD2::CLDHints hints{hint, nullptr, CLD2::UNKNOWN_ENCODING, CLD2::UNKNOWN_LANGUAGE};
    languages.fill(CLD2::UNKNOWN_LANGUAGE);
    CLD2::ExtDetectLanguageSummaryCheckUTF8(sample.c_str(), static_cast<int>(sample.size()), true, &hints, flags,
                                            languages.data(), percents.data(), scores.data(), nullptr, &read,
                                            &is_reliable, &valid);
    return is_reliable && languages[0] != CLD2::UNKNOWN_LANGUAGE;
  };
  // On a few words CLD2 is often sure and wrong.
  constexpr size_t shortest_sure = 24;
  const bool is_sure = sample.size() >= shortest_sure && detect(nullptr, 0);
  if (!is_sure) detect(listed.c_str(), CLD2::kCLDFlagBestEffort);

  std::vector<DetectedLanguage> found;
  for (size_t rank = 0; rank < languages.size(); ++rank) {
    if (languages[rank] == CLD2::UNKNOWN_LANGUAGE || percents[rank] == 0) continue;
    found.push_back({iso_code(CLD2::LanguageCode(languages[rank])), percents[rank] / (is_sure ? 1 : 2), is_sure});
  }
  return found;
}

}  // namespace heed
#endif
