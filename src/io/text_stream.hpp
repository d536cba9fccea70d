#pragma once

#include <optional>
#include <string>

#include "io/byte_stream.hpp"
#include "io/encodings.hpp"

namespace heed {

/// Decodes a ByteStream to valid UTF-8, with no byte-order mark.
class TextStream {
 public:
  TextStream(const Path& path, const std::string& encoding);
  explicit TextStream(ByteStream bytes, const std::string& encoding = {});

  /// Returns the first bytes, undecoded but without zeros or a byte-order mark, so that ASCII reads as itself in any
  /// encoding. Each CR becomes LF. Like assume(), it may be called only before the first read().
  std::string peek();
  /// Takes the encoding that the file declares for itself, if the user gave none and iconv knows it.
  void assume(const std::string& encoding);

  /// Appends some text, perhaps none, after waiting at most once. Returns false at the end. The text before a byte that
  /// cannot be decoded is given out first; the call after that throws.
  bool read(std::string& text);
  /// Appends bytes as they are, for a format that is not text. It takes the place of read().
  bool read_bytes(std::string& bytes);
  bool ready() const { return ended_ || bytes_.ready(); }
  /// Tells whether the next read() will throw.
  bool failing() const { return failing_; }

  const std::string& name() const { return bytes_.name(); }
  const Path& part() const { return bytes_.part(); }
  std::optional<double> progress() const { return bytes_.progress(); }

 private:
  void choose_encoding();
  void decode(std::string& text);
  [[noreturn]] void refuse_bytes() const;

  ByteStream bytes_;
  std::string encoding_;
  std::optional<Converter> converter_;
  std::string undecoded_;
  bool chosen_ = false;
  bool started_ = false;
  bool ended_ = false;
  bool failing_ = false;
  bool cut_short_ = false;
  int64_t line_feeds_ = 0;
  int64_t returns_ = 0;
};

}  // namespace heed
