#include "config/document.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "base/error.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> parts_of(std::string_view key) {
  std::vector<std::string> parts(1);
  for (const char letter : key) letter == '.' ? void(parts.emplace_back()) : parts.back().push_back(letter);
  return parts;
}

std::optional<size_t> as_index(const std::string& part) {
  size_t index = 0;
  const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), index);
  return error == std::errc() && end == part.data() + part.size() ? std::optional(index) : std::nullopt;
}

Json& slot_for(Json& root, const std::string& key) {
  Json* node = &root;
  for (const std::string& part : parts_of(key)) {
    const std::optional<size_t> index = as_index(part);
    if (node->is_array()) {
      if (!index || *index > node->size()) {
        refuse("--set {}: `{}` stands where a list has {} items. Give an item's number, from 0, or set the whole list",
               key, part, node->size());
      }
      node = &(*node)[*index];
    } else {
      if (!node->is_object()) *node = Json::object();
      node = &(*node)[part];
    }
  }
  return *node;
}

// Such a key takes `2024` as a name, not as a number.
bool takes_text(const std::string& key) {
  Config config;
  CorpusConfig corpus;
  config.tokenizer.source = config.tokenizer.target = UnitConfig{};
  const auto is_text = [](const Key* found) {
    return found != nullptr &&
           (std::holds_alternative<Path*>(found->field) || std::holds_alternative<std::string*>(found->field));
  };
  const auto is_its_corpus = [&](const Key& outer) {
    return std::holds_alternative<std::vector<CorpusConfig>*>(outer.field) && key.starts_with(outer.name + ".");
  };
  const std::vector<Key> keys = keys_of(config);
  if (std::ranges::none_of(keys, is_its_corpus)) return is_text(find_key(keys, key));
  return is_text(find_key(keys_of(corpus, ""), key.substr(key.rfind('.'))));
}

Json value_of(const std::string& key, const std::string& text) {
  if (!Json::accept(text)) return text;
  Json value = parse_json(text, "--set " + key);
  return (value.is_number() || value.is_boolean()) && takes_text(key) ? Json(text) : value;
}

}  // namespace

ConfigDocument::ConfigDocument(std::string_view text, const Path& file, const Overrides& overrides,
                               const Overrides& own_settings)
    : file_(file), root_(parse_json(text, file.string())) {
  if (!root_.is_object())
    refuse("{}: a config is one JSON object, in braces, not {}", file.string(), json_excerpt(root_));
  take_format_version();
  for (const std::string& assignment : own_settings) apply(assignment);
  const std::vector<std::string> own = std::exchange(overridden_, {});
  for (const std::string& assignment : overrides) apply(assignment);
  let_formulas_win(own);
  if (const auto section = root_.find("compare"); section != root_.end()) {
    compare_section_ = std::move(*section);
    root_.erase(section);
  }
}

void ConfigDocument::take_format_version() {
  const auto version = root_.find("format_version");
  if (version == root_.end()) return;
  if (!version->is_number_unsigned() || *version == 0) {
    refuse("{}: format_version must be a whole number from 1, not {}", file_.string(), json_excerpt(*version));
  }
  if (version->get<uint64_t>() > format_version) {
    refuse("{} has format version {}, from a newer heed. This one ({}) reads versions up to {}: upgrade it",
           file_.string(), json_excerpt(*version), HEED_VERSION, format_version);
  }
  root_.erase(version);
  is_stored_ = true;
}

void ConfigDocument::apply(const std::string& assignment) {
  const size_t equals = assignment.find('=');
  const std::string key = assignment.substr(0, equals);
  const std::vector<std::string> parts = parts_of(key);
  if (equals == std::string::npos || std::ranges::count(parts, "") > 0 || std::ssize(parts) > max_json_depth) {
    refuse("--set {}: write it as key.path=value, such as model.dim=256", assignment);
  }
  slot_for(root_, key) = value_of(key, assignment.substr(equals + 1));
  overridden_.push_back(key);
}

// A formula that is set or unset from outside would otherwise lose to the score that the file names.
void ConfigDocument::let_formulas_win(std::vector<std::string> assigned) {
  assigned.insert(assigned.end(), overridden_.begin(), overridden_.end());
  for (const std::string& key : assigned) {
    if (!key.ends_with(".formula")) continue;
    const std::string section = key.substr(0, key.rfind('.'));
    const auto covers_score = [&](const std::string& other) { return (section + ".score.").starts_with(other + "."); };
    const Json* score = find(section + ".score");
    if (score == nullptr || std::ranges::any_of(assigned, covers_score)) continue;
    if (find(key) != nullptr || *score == "formula") slot_for(root_, section).erase("score");
  }
}

const Json* ConfigDocument::find(std::string_view key) const {
  const Json* node = &root_;
  for (const std::string& part : parts_of(key)) {
    const std::optional<size_t> index = as_index(part);
    if (node->is_array() && index && *index < node->size()) {
      node = &(*node)[*index];
    } else if (node->contains(part)) {
      node = &(*node)[part];
    } else {
      return nullptr;
    }
  }
  return node->is_null() ? nullptr : node;
}

bool ConfigDocument::is_overridden(std::string_view key) const {
  return std::ranges::any_of(overridden_,
                             [&](const std::string& set) { return key == set || key.starts_with(set + "."); });
}

std::string ConfigDocument::origin(std::string_view key) const { return is_overridden(key) ? "--set" : file_.string(); }

Path ConfigDocument::resolve(std::string_view key, const std::string& path) const {
  if (path.empty()) return {};
  std::error_code ignored;
  // A config that comes through a pipe has no folder of its own.
  const bool from_working_folder = is_overridden(key) || file_ == "-" || fs::is_other(file_, ignored);
  Path whole = (from_working_folder ? fs::current_path() : fs::absolute(file_).parent_path()) / path;
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  if (path.starts_with("~/") && home != nullptr) whole = fs::absolute(home + path.substr(1));
  // After a symbolic link, ".." leads to the parent of the link's target.
  if (std::ranges::count(whole, Path("..")) > 0) {
    const Path folder = fs::weakly_canonical(whole.parent_path(), ignored);
    if (!folder.empty()) whole = folder / whole.filename();
  }
  whole = whole.lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

}  // namespace heed
