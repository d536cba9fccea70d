#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "config/defaults.hpp"
#include "config/document.hpp"
#include "config/merge.hpp"
#include "io/lines.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

// Whole numbers may be written as 1e5 or 8.0. The range is checked later, on the field itself.
template <typename Number>
bool read_number(const Json& value, Number& field) {
  if (!value.is_number()) return false;
  const auto real = value.get<double>();
  if constexpr (std::is_same_v<Number, uint64_t>) {
    if (value.is_number_unsigned()) {
      field = value.get<uint64_t>();
      return true;
    }
  }
  if (std::is_integral_v<Number> && real != std::floor(real)) return false;
  if (real < static_cast<double>(std::numeric_limits<Number>::lowest())) return false;
  if (real >= static_cast<double>(std::numeric_limits<Number>::max())) return false;
  field = static_cast<Number>(real);
  return true;
}

bool is_text(const Json& value) {
  return value.is_string() && value.get_ref<const std::string&>().find('\0') == std::string::npos;
}

// Returns the name of each key and of each section.
std::vector<std::string> names_in(const std::vector<Key>& keys) {
  std::vector<std::string> names;
  for (const Key& key : keys) {
    for (size_t dot = key.name.find('.'); dot != std::string::npos; dot = key.name.find('.', dot + 1)) {
      if (std::ranges::count(names, key.name.substr(0, dot)) == 0) names.push_back(key.name.substr(0, dot));
    }
    names.push_back(key.name);
  }
  return names;
}

class ConfigReader {
 public:
  explicit ConfigReader(const ConfigDocument& document) : document_(document) {}

  Config read() {
    Config widest = config_with_all_keys();
    check_names(document_.root(), "", keys_of(widest));
    read_keys(keys_of(config_), "");
    if (document_.find("tokenizer.source") != nullptr || document_.find("tokenizer.target") != nullptr) {
      read_side(config_.tokenizer.source, "tokenizer.source.");
      read_side(config_.tokenizer.target, "tokenizer.target.");
    }
    apply_architecture_defaults(config_);
    // To give a formula is to choose the score, which a paused run or a base model must then not replace.
    for (const AttentionBlock& block : attention_blocks(config_.model)) {
      if (block.config.score == "formula") config_.given.insert(std::string(block.key) + ".score");
    }
    return config_;
  }

 private:
  void check_names(const Json& section, const std::string& prefix, const std::vector<Key>& keys) const {
    const std::vector<std::string> known = names_in(keys);
    for (auto member = section.begin(); member != section.end(); ++member) {
      const std::string name = prefix + member.key();
      if (std::ranges::count(known, name) == 0) refuse_unknown(name, *member, known);
      if (member.key().find('.') != std::string::npos) {
        refuse("{}: write {} as nested objects; dotted keys are for --set", document_.origin(name), name);
      }
      if (find_key(keys, name) != nullptr || member->is_null()) continue;
      if (!member->is_object()) {
        refuse("{}: {} must be an object of keys such as {}, not {}", document_.origin(name), name,
               *(std::ranges::find(known, name) + 1), json_excerpt(*member));
      }
      check_names(*member, name + ".", keys);
    }
  }

  // A misspelt section is reported with a key inside it, which is how --set spelt it.
  [[noreturn]] void refuse_unknown(const std::string& name, const Json& value,
                                   const std::vector<std::string>& known) const {
    if (value.is_object() && !value.empty()) refuse_unknown(name + "." + value.begin().key(), value.front(), known);
    refuse("{}: unknown key {}; the nearest known key is {}", document_.origin(name), name, nearest_name(name, known));
  }

  void read_keys(const std::vector<Key>& keys, std::string_view prefix) {
    for (const Key& key : keys) {
      const Json* value = key.name.starts_with(prefix) ? document_.find(key.name) : nullptr;
      if (value == nullptr) continue;
      const bool has_right_type =
          std::visit([&](const auto& field) { return read_value(key, *value, field); }, key.field);
      if (!has_right_type || !holds_accepted_value(key)) {
        const bool is_formula = key.name.ends_with(".score") && value->dump().find('(') != std::string::npos;
        refuse("{}: {} must be {}, not {}{}", document_.origin(key.name), key.name, accepted_values(key),
               json_excerpt(*value), is_formula ? "; a score that is written out goes under the key `formula`" : "");
      }
      config_.given.insert(key.name);
    }
  }

  void read_side(std::optional<UnitConfig>& side, const std::string& prefix) {
    side = config_.tokenizer.units;
    if (document_.find(prefix + "type") != nullptr || document_.find(prefix + "size") != nullptr) side->model.clear();
    read_keys(keys_of(config_), prefix);
  }

  CorpusConfig read_corpus(const std::string& name, const Json& value) {
    CorpusConfig corpus;
    if (is_text(value)) return {.file = document_.resolve(name, value.get<std::string>())};
    if (!value.is_object()) {
      refuse(R"({}: {} must be {{"source": FILE, "target": FILE}} or {{"file": FILE}}, not {})", document_.origin(name),
             name, json_excerpt(value));
    }
    const std::vector<Key> keys = keys_of(corpus, name);
    check_names(value, name + ".", keys);
    read_keys(keys, "");
    return corpus;
  }

  bool read_value(const Key& key, const Json& value, std::vector<CorpusConfig>* corpora) {
    if (!value.is_array()) corpora->push_back(read_corpus(key.name, value));
    for (size_t i = 0; value.is_array() && i < value.size(); ++i) {
      corpora->push_back(read_corpus(fmt::format("{}.{}", key.name, i), value[i]));
    }
    return true;
  }
  bool read_value(const Key& key, const Json& value, Path* path) const {
    if (is_text(value)) *path = document_.resolve(key.name, value.get<std::string>());
    return is_text(value);
  }
  static bool read_value(const Key& key, const Json& value, std::string* text) {
    const bool is_number = key.takes_number && value.is_number_unsigned();
    if (!is_text(value) && !is_number) return false;
    *text = is_number ? json_excerpt(value) : value.get<std::string>();
    return true;
  }
  static bool read_value(const Key& /*key*/, const Json& value, std::vector<std::string>* texts) {
    if (value.is_object() || !std::all_of(value.begin(), value.end(), is_text)) return false;
    // A lone string iterates as a list of one.
    for (const Json& text : value) texts->push_back(text.get<std::string>());
    return true;
  }
  static bool read_value(const Key& /*key*/, const Json& value, const Choice& choice) {
    const bool is_known = value.is_string() && std::ranges::count(choice.names, value.get<std::string>()) > 0;
    if (is_known) choice.set(value.get<std::string>());
    return is_known;
  }
  static bool read_value(const Key& /*key*/, const Json& value, bool* flag) {
    if (value.is_boolean()) *flag = value.get<bool>();
    return value.is_boolean();
  }
  template <typename Number>
  static bool read_value(const Key& /*key*/, const Json& value, Number* number) {
    return read_number(value, *number);
  }

  const ConfigDocument& document_;
  Config config_;
};

void note_unused(const std::vector<Key>& keys, const Config& config, const ConfigDocument& document) {
  for (const Key& key : keys) {
    const bool is_chosen =
        config.given.contains(key.name) && (!document.is_stored() || document.is_overridden(key.name));
    if (is_chosen && !key.use.holds)
      log::info("{} has no effect here: it is used only with {}", key.name, key.use.with);
  }
}

}  // namespace

Config config_of(const ConfigDocument& document, bool quiet) {
  Config config = ConfigReader(document).read();

  // The model that will be fine-tuned is not known yet, so a default one stands in. Training checks the merged config.
  Config known = config;
  if (!config.training.init_from.empty() && !document.is_stored()) {
    take_model(known, Config());
    for (const Key& key : keys_of(known)) {
      if (key.policy.fine_tune == FineTune::must_match) known.given.erase(key.name);
    }
  }
  try {
    check_config(known);
  } catch (const InputError& error) {
    refuse("{}: {}", document.file().string(), error.what());
  }
  if (!quiet) note_unused(keys_of(known), known, document);
  return config;
}

Config training_config_of(const ConfigDocument& document, bool quiet) {
  const Path& file = document.file();
  Config config = config_of(document, quiet);
  if (config.output.empty())
    refuse(R"({}: output is missing. Name the model folder, as "output": "runs/en-de")", file.string());
  if (config.data.train.empty()) {
    refuse(R"({}: data.train is missing. Name the corpus, as "data": {{"train": {{"source": "train.en", "target": )"
           R"("train.de"}}}})",
           file.string());
  }
  return config;
}

Config parse_config(std::string_view json, const Path& file, const Overrides& overrides, bool quiet) {
  return config_of(ConfigDocument(json, file, overrides), quiet);
}

Config read_config(const Path& file, const Overrides& overrides, bool quiet) {
  return training_config_of(ConfigDocument(read_text(file), file, overrides), quiet);
}

}  // namespace heed
