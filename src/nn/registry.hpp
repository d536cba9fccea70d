#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "nn/attention/score.hpp"
#include "nn/feed_forward.hpp"
#include "nn/norm.hpp"
#include "nn/positions.hpp"

namespace heed {

/// Holds the kinds of one layer, under the names that configs use. A kind is a subclass of Layer whose constructor
/// takes a ParameterScope and a Config.
template <typename Layer, typename Config>
class Registry {
 public:
  struct Entry {
    std::string_view name;
    std::string_view formula;
    std::unique_ptr<Layer> (*make)(const ParameterScope&, const Config&);
  };

  template <typename Kind>
  void add(std::string_view name, std::string_view formula = {}) {
    for (const Entry& entry : entries_) expect(entry.name != name, "two kinds of a layer have one name");
    entries_.push_back({name, formula, [](const ParameterScope& scope, const Config& config) -> std::unique_ptr<Layer> {
                          return std::make_unique<Kind>(scope, config);
                        }});
  }

  std::unique_ptr<Layer> make(std::string_view name, const ParameterScope& scope, const Config& config) const {
    for (const Entry& entry : entries_) {
      if (entry.name == name) return entry.make(scope, config);
    }
    refuse("this heed has no kind of layer named '{}'", name);
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

struct Registries {
  Registry<Mechanism, ScoreConfig> scores;
  Registry<Normalizer, AttentionConfig> normalizers;
  Registry<PositionScheme, LayerConfig> positions;
  Registry<Norm, LayerConfig> norms;
  Registry<FeedForward, LayerConfig> feed_forwards;
};

/// Returns the kinds that registry.cpp lists. A test may add its own before it builds a model.
Registries& registries();

}  // namespace heed
