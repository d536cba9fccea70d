#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"
#include "data/blob.hpp"

namespace heed {

// The cache's files hold plain values as this machine lays them out, and strings after their lengths.

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <typename Value>
std::string_view raw_bytes(const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return as_text(std::as_bytes(std::span(&value, 1)));
}

template <typename Value>
void write_value(BlobWriter& writer, const Value& value) {
  writer.write(raw_bytes(value));
}

inline void write_string(BlobWriter& writer, std::string_view text) {
  write_value(writer, uint64_t{text.size()});
  writer.write(text);
}

class RecordReader {
 public:
  explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  template <typename Value>
  Value value() {
    Value result{};
    std::memcpy(&result, take(sizeof result).data(), sizeof result);
    return result;
  }
  std::string_view string() { return take(value<uint64_t>()); }

 private:
  std::string_view take(size_t size) {
    expect(size <= rest_.size(), "a record of the cache is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace heed
