#include "server/request.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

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

}  // namespace

TranslateRequest request_from_form(const FormFields& fields) {
  TranslateRequest request;
  for (const auto& [name, value] : fields) {
    if (valid_utf8_prefix(value) < value.size()) refuse("a parameter is not UTF-8; send text as UTF-8");
    if (name == "q") request.texts.push_back(value);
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
