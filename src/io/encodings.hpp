#pragma once

#include <string>
#include <string_view>

namespace heed {

/// Converts one encoding to UTF-8, a block at a time.
class Converter {
 public:
  /// Throws InputError if iconv does not know `encoding`.
  explicit Converter(const std::string& encoding);
  ~Converter();
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  /// Takes from `bytes` all but an unfinished last character. Returns false if it stopped at bytes that mean nothing.
  bool convert(std::string_view& bytes, std::string& text);
  /// Gives up a last letter that was held back in case an accent followed.
  void finish(std::string& text);

 private:
  void* state_;
};

bool is_known_encoding(const std::string& encoding);

/// Names the Unicode encoding that a file's first bytes show, by a byte-order mark or by their zeros, or returns "".
/// ICU's detector cannot stand in: it takes Russian in UTF-16 with no mark for Latin-1.
std::string evident_encoding(std::string_view first_bytes);

}  // namespace heed
