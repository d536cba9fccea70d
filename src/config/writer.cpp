#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/config_file.hpp"
#include "config/schema.hpp"
#include "io/json.hpp"

namespace heed {
namespace {

std::string new_line(int indent) { return "\n" + std::string(2 * static_cast<size_t>(indent), ' '); }

std::string text_or_null(const std::string& text) { return text.empty() ? "null" : json_string(text); }

// Writes the keys whose names start with `prefix` as nested objects in the schema's order.
std::string object_as_json(const std::vector<Key>& keys, const std::string& prefix, int indent) {
  std::vector<std::string> members;
  std::string last_section;
  for (const Key& key : keys) {
    if (!key.name.starts_with(prefix)) continue;
    const size_t dot = key.name.find('.', prefix.size());
    const std::string child = key.name.substr(prefix.size(), dot - prefix.size());
    if (child == last_section) continue;
    last_section = child;
    members.push_back(fmt::format("{}\"{}\": {}", new_line(indent + 1), child,
                                  dot == std::string::npos
                                      ? value_as_json(key, indent + 1)
                                      : object_as_json(keys, key.name.substr(0, dot + 1), indent + 1)));
  }
  return fmt::format("{{{}{}}}", fmt::join(members, ","), new_line(indent));
}

std::string corpora_as_json(std::vector<CorpusConfig>& corpora, int indent) {
  std::vector<std::string> objects;
  objects.reserve(corpora.size());
  for (CorpusConfig& corpus : corpora) objects.push_back(object_as_json(keys_of(corpus, ""), ".", indent));
  if (objects.size() == 1) return objects.front();
  return objects.empty() ? "null" : fmt::format("[{}]", fmt::join(objects, ", "));
}

std::string texts_as_json(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_string(text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace

std::string value_as_json(const Key& key, int indent) {
  return std::visit(Overloaded{[](const Choice& choice) { return json_string(choice.get()); },
                               [](std::string* text) { return text_or_null(*text); },
                               [](Path* path) { return text_or_null(path->string()); },
                               [](std::vector<std::string>* texts) { return texts_as_json(*texts); },
                               [&](std::vector<CorpusConfig>* corpora) { return corpora_as_json(*corpora, indent); },
                               [](auto* plain) { return fmt::format("{}", *plain); }},
                    key.field);
}

std::string value_as_text(const Key& key) {
  std::string text = value_as_json(key);
  std::erase(text, '"');
  return text;
}

std::string config_to_json(const Config& config) {
  Config copy = config;
  int version = format_version;
  std::vector<Key> keys = keys_of(copy);
  keys.insert(keys.begin(), Key{.name = "format_version", .field = &version, .policy = policy::training});
  return object_as_json(keys, "", 0) + "\n";
}

}  // namespace heed
