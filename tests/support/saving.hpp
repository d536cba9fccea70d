#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <iconv.h>
#include <zlib.h>

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/random.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"

// The ways that other programs save text, made without the code under test.
namespace heed::testing {

using Strings = std::vector<std::string>;

inline std::string encoded(std::string text, const char* encoding) {
  iconv_t state = iconv_open(encoding, "UTF-8");
  std::string bytes(4 * text.size() + 4, '\0');
  char* in = text.data();
  char* out = bytes.data();
  size_t in_left = text.size();
  size_t room = bytes.size();
  EXPECT_EQ(iconv(state, &in, &in_left, &out, &room), 0U) << encoding;
  iconv_close(state);
  return bytes.substr(0, bytes.size() - room);
}

inline std::string gzipped(std::string bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

inline std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part) {
  std::string result;
  for (size_t at = text.find(old_part); at != std::string_view::npos; at = text.find(old_part)) {
    result.append(text.substr(0, at)).append(new_part);
    text.remove_prefix(at + old_part.size());
  }
  return result.append(text);
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

/// `text`, whose lines end in LF, with other line ends, in another encoding, and perhaps packed.
inline std::string saved_somehow(const std::string& text, Random& random) {
  std::string bytes = replaced(text, "\n", Strings{"\n", "\r\n", "\r"}[random.below(3)]);
  const std::string encoding = Strings{"", "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}[random.below(6)];
  if (!encoding.empty()) bytes = encoded("\uFEFF" + bytes, encoding.c_str());
  return random.below(2) == 0 ? bytes : gzipped(bytes);
}

/// A cleaned sentence of words drawn from `words`.
inline std::string random_sentence(const Strings& words, Random& random) {
  std::string sentence = words[random.below(words.size())];
  for (auto more = random.below(8); more > 0; --more) sentence += ' ' + words[random.below(words.size())];
  return sentence;
}

}  // namespace heed::testing
