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

  /// Takes from `bytes` all but an unfinished last character. False if it stopped at bytes that mean nothing.
  bool convert(std::string_view& bytes, std::string& text);
  /// Gives up a last letter that was held back in case an accent followed.
  void finish(std::string& text);

 private:
  void* state_;
};

bool is_known_encoding(const std::string& encoding);

/// The Unicode encoding that a file's first bytes show, by a byte-order mark or by their zeros. Else empty.
std::string evident_encoding(std::string_view first_bytes);

/// A guess for bytes that are not UTF-8, to offer in a message.
std::string likely_encoding(std::string_view bytes);

}  // namespace heed
