#include "server/request.hpp"

#include <utf8proc.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "io/json.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr int most_alternatives = 10;

int parse_alternatives(const std::string& text) {
  int count = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || stop != text.data() + text.size() || count < 0 || count > most_alternatives) {
    refuse("alternatives must be a whole number from 0 to {}", most_alternatives);
  }
  return count;
}

std::optional<uint16_t> leading_hex(std::string_view text, size_t digits) {
  uint16_t value = 0;
  if (text.size() < digits) return std::nullopt;
  const char* end = text.data() + digits;
  return std::from_chars(text.data(), end, value, 16).ptr == end ? std::optional(value) : std::nullopt;
}

/// A percent sign that starts no escape stands for itself.
std::string decode_field(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    size_t used = 1;
    if (const auto byte = text[0] == '%' ? leading_hex(text.substr(1), 2) : std::nullopt) {
      decoded += static_cast<char>(*byte);
      used = 3;
    } else if (const auto unit = text.starts_with("%u") ? leading_hex(text.substr(2), 4) : std::nullopt) {
      // JavaScript's escape() writes these.
      std::array<utf8proc_uint8_t, 4> bytes{};
      decoded.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(*unit, bytes.data()));
      used = 6;
    } else {
      decoded += text[0] == '+' ? ' ' : text[0];
    }
    text.remove_prefix(used);
  }
  return decoded;
}

}  // namespace

// cpp-httplib's own parser drops a field that comes twice, and most of a value that holds an equals sign.
FormFields parse_form(std::string_view text) {
  FormFields fields;
  while (!text.empty()) {
    const std::string_view field = text.substr(0, text.find('&'));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    const size_t equals = field.find('=');
    std::string name = decode_field(trim(field.substr(0, equals)));
    const std::string_view value = equals == std::string_view::npos ? "" : field.substr(equals + 1);
    // White space that was typed around a setting, such as a file's last line end, is no part of it.
    std::string decoded = decode_field(name == "q" ? value : trim(value));
    if (!name.empty()) fields.emplace(std::move(name), std::move(decoded));
  }
  return fields;
}

TranslateRequest request_from_form(const FormFields& fields) {
  TranslateRequest request;
  for (const auto& [name, value] : fields) {
    if (valid_utf8_prefix(value) < value.size()) refuse("a parameter is not UTF-8; send text as UTF-8");
    if (name == "q") request.texts.push_back(value);
    if (name == "s") request.suggestion = value;
    if (name == "source") request.source = value;
    if (name == "target") request.target = value;
    if (name == "format") request.format = value;
    if (name == "api_key") request.api_key = value;
    if (name == "alternatives" && !value.empty()) request.alternatives = parse_alternatives(value);
  }
  request.is_list = request.texts.size() > 1;
  return request;
}

TranslateRequest request_from_json(std::string_view body, FormFields query) {
  const Json object = parse_json(body, "the request");
  if (!object.is_object())
    refuse(R"(the request must be an object, such as {{"q": "Hello", "source": "en", "target": "de"}})");
  bool is_list = false;
  for (const auto& member : object.items()) {
    const std::string& name = member.key();
    const Json& value = member.value();
    if (value.is_null()) continue;
    query.erase(name);
    if (name != "q") {
      query.emplace(name, value.is_string() ? value.get<std::string>() : value.dump());
      continue;
    }
    is_list = value.is_array();
    for (const Json& text : is_list ? value : Json::array({value})) {
      if (!text.is_string()) refuse("q must be a string or a list of strings, not {}", json_excerpt(value));
      query.emplace(name, text.get<std::string>());
    }
  }
  TranslateRequest request = request_from_form(query);
  request.is_list |= is_list;
  return request;
}

}  // namespace heed
