#include <array>

#include "base/error.hpp"
#include "nn/attention/scores/additive.hpp"
#include "nn/attention/scores/bilinear.hpp"
#include "nn/attention/scores/distance.hpp"
#include "nn/attention/scores/dot.hpp"
#include "nn/attention/scores/minus.hpp"
#include "nn/attention/scores/multiway.hpp"
#include "nn/attention/scores/none.hpp"
#include "nn/attention/scores/product.hpp"
#include "nn/names.hpp"

namespace heed {
namespace {

struct Registered {
  ScoreName about;
  std::unique_ptr<Mechanism> (*make)(const ParameterScope&, const ScoreShape&);
};

enum class Hidden { no, yes };

template <typename Kind>
constexpr Registered entry(std::string_view name, std::string_view formula, Hidden hidden) {
  return {{name, formula, hidden == Hidden::yes},
          [](const ParameterScope& scope, const ScoreShape& shape) -> std::unique_ptr<Mechanism> {
            return std::make_unique<Kind>(scope, shape);
          }};
}

constexpr std::array registry{
    entry<DotScore>("dot", "q . h", Hidden::no),
    entry<ScaledDotScore>("scaled_dot", "q . h / sqrt(d)", Hidden::no),
    entry<BilinearScore>("bilinear", "h' W q", Hidden::no),
    entry<AdditiveScore>("additive", "v' tanh(W h + U q)", Hidden::yes),
    entry<AdditiveScore>("concat", "v' tanh(W [h; q]), the same function as additive", Hidden::yes),
    entry<ProductScore>("product", "v' tanh(W (h * q))", Hidden::yes),
    entry<MinusScore>("minus", "v' tanh(W (h - q))", Hidden::yes),
    entry<MultiwayMechanism>("multiway", "a learned mixture of concat, bilinear, product and minus", Hidden::yes),
    entry<NoScore>("none", "the mean of the h, with no attention", Hidden::no),
    entry<DistanceScore>("distance", "-|q - h|^2 / sqrt(d)", Hidden::no),
};

}  // namespace

std::vector<ScoreName> score_names() {
  std::vector<ScoreName> names;
  names.reserve(registry.size());
  for (const Registered& each : registry) names.push_back(each.about);
  return names;
}

std::unique_ptr<Mechanism> make_score(std::string_view name, const ParameterScope& scope, const ScoreShape& shape) {
  for (const Registered& each : registry) {
    if (each.about.name == name) return each.make(scope, shape);
  }
  refuse("there is no attention score named '{}'", name);
}

}  // namespace heed
