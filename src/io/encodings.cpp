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

// Null if unknown. Suffixes such as //IGNORE would drop text silently, so they count as unknown.
iconv_t open_converter(std::string encoding) {
  if (encoding.find('/') != std::string::npos) return nullptr;
  const std::string lower = ascii_lowercase(encoding);
  if (lower == "latin-1") encoding = "latin1";
  if (lower == "utf-8-sig") encoding = "utf-8";
  if (lower == "shift_jis" || lower == "shift-jis") encoding = "cp932";
  iconv_t state = iconv_open("UTF-8", encoding.c_str());
  return reinterpret_cast<intptr_t>(state) == -1 ? nullptr : state;
}

/// Text in `trial` should have at least `share` of its non-ASCII characters between `first` and `last`.
struct Candidate {
  const char* name;
  const char* trial;
  char32_t first;
  char32_t last;
  double share;
  int least_characters;
};

constexpr std::array<Candidate, 7> legacy_encodings{{
    {"shift_jis", "cp932", 0x3041, 0x30FF, 0.25, 2},
    {"euc-jp", "euc-jp", 0x3041, 0x30FF, 0.4, 8},
    {"euc-kr", "euc-kr", 0xAC00, 0xD7A3, 0.95, 20},
    {"gbk", "gb2312", 0x3000, 0xFFEF, 0.7, 1},
    {"big5", "big5", 0x3000, 0xFFEF, 0.9, 8},
    {"gbk", "gbk", 0x3000, 0xFFEF, 0.7, 1},
    {"windows-1251", "windows-1251", 0x400, 0x45F, 0.8, 1},
}};

bool fits(const Candidate& candidate, std::string_view bytes) {
  std::string text;
  if (!is_known_encoding(candidate.trial) || !Converter(candidate.trial).convert(bytes, text)) return false;
  int foreign = 0;
  int expected = 0;
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    foreign += character >= 0x80 ? 1 : 0;
    expected += character >= candidate.first && character <= candidate.last ? 1 : 0;
  }
  return foreign >= candidate.least_characters && expected >= candidate.share * foreign;
}

// In Latin scripts, accented letters mostly stand alone among ASCII ones.
bool looks_latin(std::string_view bytes) {
  const auto high = [&](size_t index) {
    return index < bytes.size() && static_cast<unsigned char>(bytes[index]) >= 0x80;
  };
  int total = 0;
  int alone = 0;
  for (size_t index = 0; index < bytes.size(); ++index) {
    total += high(index) ? 1 : 0;
    alone += high(index) && !high(index - 1) && !high(index + 1) ? 1 : 0;
  }
  return 3 * alone >= total;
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

std::string likely_encoding(std::string_view bytes) {
  if (bytes.find("\n\0"sv) != std::string_view::npos) return "utf-16le";
  if (bytes.find("\0\n"sv) != std::string_view::npos) return "utf-16be";
  if (!looks_latin(bytes)) {
    for (const Candidate& candidate : legacy_encodings) {
      if (fits(candidate, bytes)) return candidate.name;
    }
  }
  return "windows-1252";
}

}  // namespace heed
