#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/budget.hpp"
#include "config/config.hpp"
#include "config/policy.hpp"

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
  /// This completes the sentence "It is used only with ...".
  std::string_view with;
};

/// When a rule runs. A rule may read what the earlier stages, and the earlier keys of its own stage, have set.
enum class Stage {
  /// It runs as the config is read, so it sees no RunFacts.
  architecture,
  /// The next three run when training starts, once the corpus has been scanned.
  before_size,
  size,
  after_size,
  /// It runs once the corpus has been tokenised.
  tokenised,
};

/// Computes a default that depends on other keys, on the corpus or on the budget.
struct DefaultRule {
  /// Each returns nothing where the rule does not apply.
  using Number = std::function<std::optional<double>(const Config&, const RunFacts&)>;
  using Name = std::function<std::optional<std::string_view>(const Config&, const RunFacts&)>;
  using Function = std::variant<Number, Name>;

  Stage stage;
  Function value;
  std::string_view description;
};

/// A config key, bound to its field in one Config. Its fixed default is that field's member initialiser.
struct Key {
  std::string name;
  Field field;
  /// Only a number has a range.
  Range range;
  std::string_view description;
  Policy policy;
  Use use;
  std::vector<DefaultRule> rules;
  /// These are spelt as value_as_text() spells them.
  std::vector<std::string_view> exportable_values;
  /// Whether a string key also takes a whole number, as a column's name does.
  bool takes_number = false;
  /// Whether two values that differ only in their spaces are the same.
  bool ignores_spaces = false;

  // A declaration chains these.
  Key& only_with(Use condition);
  Key& default_by(Stage stage, DefaultRule::Function value, std::string_view rule_description);
  Key& default_if(bool architecture_applies, double value, std::string_view rule_description);
  Key& default_if(bool architecture_applies, std::string_view choice, std::string_view rule_description);
  Key& exportable(std::vector<std::string_view> values);
  Key& or_number();
};

/// Returns null if there is no such key.
const Key* find_key(const std::vector<Key>& keys, std::string_view name);

/// Says what the key takes, such as "a whole number from 1 to 256".
std::string accepted_values(const Key& key);
bool holds_accepted_value(const Key& key);
/// `indent` is the depth of the line that the value starts on.
std::string value_as_json(const Key& key, int indent = 0);
/// Returns the JSON without its quotes.
std::string value_as_text(const Key& key);
/// `from` and `to` are the same key of two configs.
void copy_value(const Key& from, const Key& to);

/// Returns the name in `known` that `name` was most likely meant to be. Names may be dotted paths.
std::string nearest_name(std::string_view name, const std::vector<std::string>& known);

template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <typename... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace heed
