#include "io/text_stream.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/file_kinds.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr size_t peeked_bytes = size_t{1} << 14U;
constexpr size_t longest_character = 4;
// Text in a legacy encoding all but never has this many non-ASCII bytes that are valid UTF-8 by chance.
constexpr size_t proof_of_utf8 = 8;

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool is_utf8_name(std::string_view encoding) { return encoding.empty() || encoding == "utf-8" || encoding == "utf8"; }

size_t non_ascii_bytes(std::string_view bytes) { return bytes.size() - std::ranges::count_if(bytes, is_ascii); }

// Tells whether `bytes` are a UTF-8 character without its end. Every start can go on with 0x80 or with 0xBF.
bool is_unfinished_character(std::string_view bytes) {
  if (bytes.empty() || bytes.size() >= longest_character || valid_utf8_prefix(bytes) > 0) return false;
  return std::ranges::any_of(std::string_view("\x80\xBF"), [&](char next) {
    return valid_utf8_prefix(std::string(bytes) + std::string(longest_character, next)) > 0;
  });
}

// ICU's detector cannot stand in: it rates 谢谢 in GBK as likely UTF-8, and 你好吗 in UTF-8 as windows-1252.
bool is_surely_utf8(std::string_view bytes) {
  const size_t valid = valid_utf8_prefix(bytes);
  return (valid == bytes.size() || is_unfinished_character(bytes.substr(valid))) &&
         non_ascii_bytes(bytes.substr(0, valid)) >= proof_of_utf8;
}

int64_t count_of(char wanted, std::string_view text) {
  int64_t count = 0;
  for (size_t at = text.find(wanted); at != std::string_view::npos; at = text.find(wanted, at + 1)) ++count;
  return count;
}

}  // namespace

TextStream::TextStream(const Path& path, const std::string& encoding) : TextStream(ByteStream(path), encoding) {}

TextStream::TextStream(ByteStream bytes, const std::string& encoding)
    : bytes_(std::move(bytes)), encoding_(ascii_lowercase(encoding)) {
  if (!is_utf8_name(encoding_)) converter_.emplace(encoding);
}

std::string TextStream::peek() {
  while (!ended_ && undecoded_.size() < peeked_bytes) ended_ = !bytes_.read(undecoded_);
  std::string head = undecoded_.substr(0, peeked_bytes);
  std::erase(head, '\0');
  std::ranges::replace(head, '\r', '\n');
  return head.erase(0, head.find_first_not_of("\xEF\xBB\xBF\xFE\xFF"));
}

void TextStream::assume(const std::string& encoding) {
  // A true UTF-16 or UTF-32 file is evident, so such a declaration is left over from before a conversion.
  const std::string lower = ascii_lowercase(encoding);
  if (encoding_.empty() && !lower.starts_with("utf") && !lower.ends_with("ascii") && is_known_encoding(lower)) {
    encoding_ = lower;
  }
}

bool TextStream::read(std::string& text) {
  if (failing_) refuse_bytes();
  if (!ended_) ended_ = !bytes_.read(undecoded_);
  if (!chosen_) {
    if (!ended_ && undecoded_.size() < longest_character && !undecoded_.ends_with('\n')) return true;
    choose_encoding();
  }
  const size_t held = text.size();
  decode(text);
  if (!started_ && text.size() > held) {
    started_ = true;
    if (std::string_view(text).substr(held).starts_with(byte_order_mark)) text.erase(held, byte_order_mark.size());
  }
  const std::string_view added = std::string_view(text).substr(held);
  line_feeds_ += count_of('\n', added);
  if (line_feeds_ == 0) returns_ += count_of('\r', added);
  return !ended_ || failing_ || !added.empty();
}

bool TextStream::read_bytes(std::string& bytes) {
  if (undecoded_.empty()) return bytes_.read(bytes);
  bytes += undecoded_;
  undecoded_.clear();
  return true;
}

// What the bytes show outranks the setting, because one setting serves both of two aligned files.
void TextStream::choose_encoding() {
  chosen_ = true;
  refuse_if_not_text(undecoded_, name());
  if (std::string evident = evident_encoding(undecoded_); !evident.empty()) {
    encoding_ = std::move(evident);
  } else if (is_utf8_name(encoding_) || is_surely_utf8(undecoded_)) {
    encoding_ = "utf-8";
  }
  converter_.reset();
  if (encoding_ != "utf-8") converter_.emplace(encoding_);
}

void TextStream::decode(std::string& text) {
  std::string_view rest = undecoded_;
  if (converter_) {
    failing_ = !converter_->convert(rest, text);
    if (ended_) converter_->finish(text);
  } else {
    const size_t valid = valid_utf8_prefix(rest);
    text += rest.substr(0, valid);
    rest.remove_prefix(valid);
    failing_ = rest.size() >= longest_character || std::ranges::any_of(rest, is_ascii);
  }
  if (ended_ && !rest.empty() && !failing_) {
    failing_ = true;
    cut_short_ = converter_ || is_unfinished_character(rest);
  }
  undecoded_.erase(0, undecoded_.size() - rest.size());
}

void TextStream::refuse_bytes() const {
  const int64_t line = 1 + (line_feeds_ > 0 ? line_feeds_ : returns_);
  if (cut_short_) {
    // A lone byte of this size is also a small letter in the older encodings of Europe.
    const bool may_be_letter = !converter_ && undecoded_.size() == 1 && static_cast<uint8_t>(undecoded_[0]) >= 0xDF;
    refuse(
        "{}, line {}: the file is cut short, inside a character; copy or download it again, or remove its last line{}",
        name(), line, may_be_letter ? ". If it is whole, then it is not valid UTF-8; name its encoding" : "");
  }
  const std::string_view line_end = std::string_view(undecoded_).substr(0, undecoded_.find_first_of("\t\r\n"));
  if (!converter_ && line_end.size() > 1 && is_unfinished_character(line_end)) {
    refuse(
        "{}, line {}: not valid UTF-8, because the text is cut short inside a character; mend the line. If the whole "
        "file has another encoding, name it with --encoding, or with \"encoding\" in the config",
        name(), line);
  }
  refuse(
      "{}, line {}: not valid {}. If the whole file has another encoding, such as windows-1252 or gbk, name it with "
      "--encoding, or with \"encoding\" beside the file's name in the config; otherwise save it as UTF-8, or mend the "
      "line",
      name(), line, converter_ ? encoding_ : "UTF-8");
}

}  // namespace heed
