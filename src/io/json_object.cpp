#include "io/json_object.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "base/error.hpp"

namespace heed {
namespace {

nlohmann::ordered_json nested_lists(std::span<const float> values, std::span<const int> sizes, double scale) {
  if (sizes.empty()) return std::round(values[0] * scale) / scale;
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  const size_t each = values.size() / sizes[0];
  for (int i = 0; i < sizes[0]; ++i)
    list.push_back(nested_lists(values.subspan(i * each, each), sizes.subspan(1), scale));
  return list;
}

}  // namespace

struct JsonObject::Value {
  nlohmann::ordered_json json = nlohmann::ordered_json::object();

  const nlohmann::ordered_json& number(const std::string& key) const {
    const auto found = json.find(key);
    if (found == json.end() || !found->is_number()) refuse("a stored record has no number named \"{}\"", key);
    return *found;
  }
};

JsonObject::JsonObject() : value_(std::make_unique<Value>()) {}

JsonObject::JsonObject(std::string_view text) : JsonObject() {
  value_->json = nlohmann::ordered_json::parse(text, nullptr, false);
  if (!value_->json.is_object()) refuse("a stored record is not a JSON object");
}

JsonObject::JsonObject(JsonObject&& other) noexcept = default;
JsonObject& JsonObject::operator=(JsonObject&& other) noexcept = default;
JsonObject::~JsonObject() = default;

JsonObject& JsonObject::set(const std::string& key, std::string_view value) {
  value_->json[key] = value;
  return *this;
}

JsonObject& JsonObject::set(const std::string& key, double value) {
  value_->json[key] = value;
  return *this;
}

JsonObject& JsonObject::set_integer(const std::string& key, int64_t value) {
  value_->json[key] = value;
  return *this;
}

JsonObject& JsonObject::set(const std::string& key, std::span<const std::string> values) {
  value_->json[key] = nlohmann::ordered_json::array_t(values.begin(), values.end());
  return *this;
}

JsonObject& JsonObject::set(const std::string& key, std::span<const double> values) {
  value_->json[key] = nlohmann::ordered_json::array_t(values.begin(), values.end());
  return *this;
}

JsonObject& JsonObject::set(const std::string& key, std::span<const JsonObject> values) {
  nlohmann::ordered_json& list = value_->json[key] = nlohmann::ordered_json::array();
  for (const JsonObject& object : values) list.push_back(object.value_->json);
  return *this;
}

JsonObject& JsonObject::set(const std::string& key, const JsonObject& value) {
  value_->json[key] = value.value_->json;
  return *this;
}

JsonObject& JsonObject::set_flag(const std::string& key, bool value) {
  value_->json[key] = value;
  return *this;
}

JsonObject& JsonObject::set_array(const std::string& key, std::span<const float> values, std::span<const int> sizes,
                                  int decimals) {
  value_->json[key] = nested_lists(values, sizes, std::pow(10.0, decimals));
  return *this;
}

bool JsonObject::has(const std::string& key) const { return value_->json.contains(key); }

void JsonObject::get(const std::string& key, std::string& value) const {
  const auto found = value_->json.find(key);
  if (found == value_->json.end() || !found->is_string()) refuse("a stored record has no text named \"{}\"", key);
  found->get_to(value);
}

void JsonObject::get(const std::string& key, double& value) const { value_->number(key).get_to(value); }

void JsonObject::get(const std::string& key, int64_t& value) const { value_->number(key).get_to(value); }

std::string JsonObject::text(bool indented) const {
  // A path may be any bytes.
  return value_->json.dump(indented ? 1 : -1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace heed
