#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tokenizer/tokenizer.hpp"

namespace heed {

/// Gives what Tokenizer::encode does, several times faster on a corpus, by remembering words. Each thread needs its
/// own.
class BulkEncoder {
 public:
  BulkEncoder(Tokenizer tokenizer, size_t most_words) : tokenizer_(std::move(tokenizer)), most_words_(most_words) {}

  /// Replaces the contents of `ids`.
  void encode(std::string_view text, std::vector<int>& ids);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void append_word(std::string_view word, std::vector<int>& ids);

  Tokenizer tokenizer_;
  size_t most_words_;
  std::unordered_map<std::string, std::vector<int>, Hash, std::equal_to<>> words_;
};

}  // namespace heed
