#pragma once

#include <string>

#include "data/pairs.hpp"

namespace heed {

/// Logs the first pair of a corpus, and warns if the first thousand seem to run against the config's languages.
class FirstPairs {
 public:
  FirstPairs(std::string name, Languages languages);

  void add(const TextPair& pair);
  /// Gives the warning for a corpus of fewer pairs.
  void finish() const;

 private:
  /// Holds what only one of the two languages has.
  struct Marks {
    std::u32string letters;
    /// English has no letter of its own among languages in the Latin script, so its commonest words stand in.
    bool english_words = false;

    bool are_in(const std::string& text) const;
  };

  void warn_if_swapped() const;

  std::string name_;
  Languages languages_;
  Marks source_;
  Marks target_;
  int pairs_ = 0;
  int forward_ = 0;
  int backward_ = 0;
};

}  // namespace heed
