#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/config_file.hpp"
#include "config/schema.hpp"
#include "io/json.hpp"

namespace heed {
namespace {

std::string new_line(int indent) { return "\n" + std::string(2 * static_cast<size_t>(indent), ' '); }

std::string text_or_null(const std::string& text) { return text.empty() ? "null" : json_string(text); }

// The keys whose names start with `prefix`, as nested objects in the schema's order.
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

std::string reference_row(const Key& key, size_t prefix_size) {
  std::string initial = value_as_json(key);
  std::erase(initial, '"');
  return fmt::format("| `{}` | {} | {} | {}{} |\n", key.name.substr(prefix_size),
                     initial == "null" ? "" : "`" + initial + "`", accepted_values(key), key.description,
                     key.use.with.empty() ? "" : fmt::format(" Only with {}.", key.use.with));
}

std::string reference_table(const std::vector<Key>& keys, std::string_view title, std::string_view prefix,
                            bool with_subsections) {
  std::string table = fmt::format("\n### {}\n\n| Key | Default | Takes | Meaning |\n|---|---|---|---|\n", title);
  for (const Key& key : keys) {
    const bool nested = key.name.find('.', prefix.size()) != std::string::npos;
    if (key.name.starts_with(prefix) && (with_subsections || !nested)) table += reference_row(key, prefix.size());
  }
  return table;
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

std::string config_to_json(const Config& config) {
  Config copy = config;
  int version = format_version;
  std::vector<Key> keys = keys_of(copy);
  keys.insert(keys.begin(), Key{"format_version", &version});
  return object_as_json(keys, "", 0) + "\n";
}

std::string config_reference() {
  Config config;
  apply_architecture_defaults(config);
  const std::vector<Key> keys = keys_of(config);
  CorpusConfig corpus;
  std::string tables = reference_table(keys, "Top level", "", false) + reference_table(keys, "`data`", "data.", false) +
                       reference_table(keys_of(corpus, ""), "A corpus", ".", false);
  for (const std::string section : {"tokenizer", "model", "model.encoder", "model.decoder", "training", "decoding"}) {
    tables += reference_table(keys, "`" + section + "`", section + ".", section != "model");
  }
  return tables;
}

}  // namespace heed
