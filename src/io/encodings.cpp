#include "io/encodings.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

using namespace std::string_view_literals;

// Returns null for an unknown name. Suffixes such as //IGNORE would drop text silently, so they count as unknown.
iconv_t open_converter(std::string encoding) {
  if (encoding.find('/') != std::string::npos) return nullptr;
  const std::string lower = ascii_lowercase(encoding);
  if (lower == "latin-1") encoding = "latin1";
  if (lower == "utf-8-sig") encoding = "utf-8";
  if (lower == "shift_jis" || lower == "shift-jis") encoding = "cp932";
  iconv_t state = iconv_open("UTF-8", encoding.c_str());
  return reinterpret_cast<intptr_t>(state) == -1 ? nullptr : state;
}

}  // namespace

Converter::Converter(const std::string& encoding) : state_(open_converter(encoding)) {
  if (state_ == nullptr) {
    refuse("the encoding \"{}\" is unknown; `iconv -l` lists the names, such as windows-1252, gbk or utf-16le",
           encoding);
  }
}

Converter::~Converter() { iconv_close(state_); }

bool Converter::convert(std::string_view& bytes, std::string& text) {
  int error = E2BIG;
  while (error == E2BIG) {
    char* in = const_cast<char*>(bytes.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast): iconv only reads it
    size_t in_left = bytes.size();
    size_t room = 2 * in_left + 16;
    text.resize(text.size() + room);
    char* out = &text[text.size() - room];
    error = in_left > 0 && iconv(state_, &in, &in_left, &out, &room) == static_cast<size_t>(-1) ? errno : 0;
    text.resize(text.size() - room);
    bytes.remove_prefix(bytes.size() - in_left);
  }
  return error != EILSEQ;
}

void Converter::finish(std::string& text) {
  std::array<char, 16> held{};
  char* out = held.data();
  size_t room = held.size();
  iconv(state_, nullptr, nullptr, &out, &room);
  text.append(held.data(), out);
}

bool is_known_encoding(const std::string& encoding) {
  iconv_t state = open_converter(encoding);
  if (state != nullptr) iconv_close(state);
  return state != nullptr;
}

std::string evident_encoding(std::string_view first_bytes) {
  if (first_bytes.starts_with(byte_order_mark)) return "utf-8";
  if (first_bytes.starts_with("\xFF\xFE\0\0"sv)) return "utf-32le";
  if (first_bytes.starts_with("\0\0\xFE\xFF"sv)) return "utf-32be";
  if (first_bytes.starts_with("\xFF\xFE")) return "utf-16le";
  if (first_bytes.starts_with("\xFE\xFF")) return "utf-16be";

  std::string zeros;
  for (const char byte : first_bytes.substr(0, 4)) zeros += byte == 0 ? '0' : 'x';
  if (zeros == "x000") return "utf-32le";
  if (zeros == "000x") return "utf-32be";
  if (zeros == "x0x0") return "utf-16le";
  return zeros == "0x0x" ? "utf-16be" : "";
}

}  // namespace heed
