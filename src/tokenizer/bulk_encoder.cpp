#include "tokenizer/bulk_encoder.hpp"

#include <algorithm>

namespace heed {

void BulkEncoder::encode(std::string_view text, std::vector<int>& ids) {
  if (!tokenizer_.encodes_by_word() || tokenizer_.frame_size() > 0) {
    ids = tokenizer_.encode(text);
    return;
  }
  ids.clear();
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(' ', begin), text.size());
    append_word(text.substr(begin, end - begin), ids);
  }
  ids.push_back(tokenizer_.end());
}

void BulkEncoder::append_word(std::string_view word, std::vector<int>& ids) {
  constexpr size_t longest_remembered = 40;
  if (const auto found = words_.find(word); found != words_.end()) {
    for (const int id : found->second) ids.push_back(id);
    return;
  }
  std::vector<int> encoded = tokenizer_.encode(word);
  encoded.pop_back();
  ids.insert(ids.end(), encoded.begin(), encoded.end());
  if (words_.size() >= most_words_) words_.clear();
  if (word.size() <= longest_remembered) words_.emplace(word, std::move(encoded));
}

}  // namespace heed
