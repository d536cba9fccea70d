#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/config.hpp"

namespace heed {

/// A field that takes one of a few names.
struct Choice {
  std::vector<std::string_view> names;
  std::function<std::string()> get;
  std::function<void(std::string_view)> set;
};

using Field = std::variant<bool*, int*, int64_t*, uint64_t*, float*, double*, std::string*, Path*,
                           std::vector<std::string>*, std::vector<CorpusConfig>*, Choice>;

struct Range {
  double low = 0;
  double high = 0;
  bool excludes_low = false;
  bool excludes_high = false;

  bool contains(double value) const {
    return (excludes_low ? value > low : value >= low) && (excludes_high ? value < high : value <= high);
  }
};

/// Whether the config's other keys give this one a meaning.
struct Use {
  bool holds = true;
  /// Completes "used only with ...".
  std::string_view with;
};

/// A config key, bound to its field in one Config.
struct Key {
  std::string name;
  Field field;
  std::string_view description;
  /// Of a number.
  Range range;
  Use use;
};

/// The schema. A side of the tokenizer has keys only if it has units of its own. Each Use is as of this call.
std::vector<Key> keys_of(Config& config);
/// `name` is the corpus's own key, such as "data.train.0".
std::vector<Key> keys_of(CorpusConfig& corpus, const std::string& name);

/// Null if there is none.
const Key* find_key(const std::vector<Key>& keys, std::string_view name);

/// What the key takes, such as "a whole number from 1 to 256".
std::string accepted_values(const Key& key);
/// Whether its field holds one of those.
bool holds_accepted_value(const Key& key);
/// Its field, as JSON. `indent` is the depth of the line that it starts on.
std::string value_as_json(const Key& key, int indent = 0);
/// Between the same key of two configs.
void copy_value(const Key& from, const Key& to);

/// The name in `known` that `name` was most likely meant to be. Names may be dotted paths.
std::string nearest_name(std::string_view name, const std::vector<std::string>& known);

/// Sets the keys whose defaults depend on the architecture, unless they are in config.given.
void apply_architecture_defaults(Config& config);

template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <typename... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace heed
