#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "translate/aid_file.hpp"

namespace heed {

struct MemoryMatch {
  std::string source;
  std::string target;
  /// This is in percent, and is 100 only for an exact match.
  int similarity = 100;

  bool is_exact() const { return similarity == 100; }
};

/// A translation memory holds pairs that have been translated before.
class Memory {
 public:
  static constexpr int least_similarity = 70;

  /// Reads any corpus. Of pairs with the same source, the last counts.
  Memory(const AidFile& aid, const Languages& languages);

  /// Texts are the same if they are after cleaning.
  std::optional<MemoryMatch> find(std::string_view text) const;
  /// Returns the most similar pair, if it reaches least_similarity. That is the share of the longer text's words and
  /// punctuation marks that need no edit, whatever their case.
  std::optional<MemoryMatch> find_near(std::string_view text) const;

 private:
  struct Entry {
    const std::string* source;
    std::string target;
    std::vector<uint32_t> words;
  };

  std::vector<Entry> entries_;
  std::unordered_map<std::string, uint32_t> by_source_;
  std::unordered_map<uint32_t, std::vector<uint32_t>> by_word_;
};

}  // namespace heed
