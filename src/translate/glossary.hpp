#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/words.hpp"
#include "translate/aid_file.hpp"

namespace heed {

/// Lists terms with the translations that they must get.
class Glossary {
 public:
  /// A term has at most this many bytes.
  static constexpr size_t longest_term = 200;

  struct Match {
    Stretch stretch;
    /// Any one of these will do.
    const std::vector<std::string>* translations;
  };

  Glossary() = default;
  /// Reads any file of pairs. Throws InputError with the place of a bad entry.
  Glossary(const AidFile& aid, const Languages& languages);

  /// Both must be cleaned, and not empty.
  void add(const std::string& term, const std::string& translation);
  /// Finds whole words, in any case unless the term is an acronym. The longest matches win, and the rest come in order.
  std::vector<Match> find(std::string_view text) const;

 private:
  struct Entry {
    std::string term;
    std::vector<std::string> translations;
  };

  /// This is a trie of case-folded characters. A key holds a node's number and a character, and the root is 0.
  std::unordered_map<uint64_t, uint32_t> children_;
  /// A node has an entry for each way in which its term is written.
  std::unordered_map<uint32_t, std::vector<Entry>> entries_;
};

}  // namespace heed
