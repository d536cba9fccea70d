#pragma once

#include <functional>
#include <string>

#include "document/document.hpp"

namespace heed::testing {

using Rewrite = std::function<std::string(const std::string&)>;

/// Translates a document by rewriting each of its lines.
inline std::string rewritten(std::string bytes, std::string_view format, const Rewrite& rewrite,
                             const Languages& languages = {"en", "de"}, std::vector<std::string>* warnings = nullptr) {
  Document document(std::move(bytes), format_called(format), {"file", languages});
  translate_passages(document.passages(), [&](const std::vector<SourceLine>& lines, const ProgressCallback&) {
    std::vector<TranslatedLine> results;
    results.reserve(lines.size());
    for (const SourceLine& line : lines) results.push_back({{{rewrite(line.text)}}});
    return results;
  });
  std::string result = document.put_back();
  for (const Passage* passage : document.passages()) {
    if (warnings != nullptr) warnings->insert(warnings->end(), passage->warnings.begin(), passage->warnings.end());
  }
  return result;
}

inline std::string same(const std::string& line) { return line; }

}  // namespace heed::testing
