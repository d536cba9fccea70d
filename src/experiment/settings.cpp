#include "experiment/settings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "config/schema.hpp"
#include "io/json.hpp"

namespace heed {

std::vector<Setting> differing_settings(std::vector<Config> configs) {
  std::vector<std::vector<Key>> keys;
  keys.reserve(configs.size());
  for (Config& config : configs) {
    config.output.clear();
    keys.push_back(keys_of(config));
  }
  std::vector<Setting> settings;
  Config all = config_with_all_keys();
  for (const Key& any : keys_of(all)) {
    Setting setting{any.name};
    for (size_t system = 0; system < configs.size(); ++system) {
      const Key* key = find_key(keys[system], any.name);
      setting.values.push_back(key != nullptr ? json_text(OrderedJson::parse(value_as_json(*key))) : "null");
      const bool was_set =
          configs[system].given.contains(any.name) || configs[0].given.contains(any.name) || any.rules.empty();
      const bool has_moved = !was_set && setting.values.back() != setting.values[0];
      setting.remarks.emplace_back(key != nullptr && !key->use.holds ? "unused" : has_moved ? "followed" : "");
    }
    if (std::ranges::count(setting.values, setting.values[0]) < std::ssize(configs)) settings.push_back(setting);
  }
  return settings;
}

}  // namespace heed
