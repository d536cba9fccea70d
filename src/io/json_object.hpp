#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace heed {

/// One line of JSON, for results and records. It keeps the JSON library, which is slow to compile, out of their files.
class JsonObject {
 public:
  JsonObject();
  /// Throws InputError unless `text` is an object.
  explicit JsonObject(std::string_view text);
  JsonObject(JsonObject&& other) noexcept;
  JsonObject& operator=(JsonObject&& other) noexcept;
  ~JsonObject();

  JsonObject& set(const std::string& key, std::string_view value);
  JsonObject& set(const std::string& key, double value);
  JsonObject& set(const std::string& key, std::integral auto value) { return set_integer(key, value); }
  JsonObject& set(const std::string& key, std::span<const std::string> values);
  JsonObject& set(const std::string& key, std::span<const double> values);
  JsonObject& set(const std::string& key, std::span<const JsonObject> values);
  JsonObject& set(const std::string& key, const JsonObject& value);
  JsonObject& set_flag(const std::string& key, bool value);
  /// Nested lists, [sizes[0]][sizes[1]]..., rounded to `decimals` places.
  JsonObject& set_array(const std::string& key, std::span<const float> values, std::span<const int> sizes,
                        int decimals);

  bool has(const std::string& key) const;
  /// Each throws InputError if the key is missing or holds another type.
  void get(const std::string& key, double& value) const;
  void get(const std::string& key, int64_t& value) const;
  void get(const std::string& key, std::string& value) const;

  /// With the keys in the order that they were set. A number that is not finite becomes null.
  std::string text(bool indented = false) const;

 private:
  JsonObject& set_integer(const std::string& key, int64_t value);

  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace heed
