#include "experiment/variants.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "experiment/names.hpp"

namespace heed {
namespace {

constexpr size_t most_variants = 1000;

std::vector<Sweep> merged_sweeps(std::vector<Sweep> sweeps, std::span<const Sweep> given) {
  for (const Sweep& sweep : given) {
    const auto same = std::ranges::find(sweeps, sweep.key, &Sweep::key);
    if (same == sweeps.end()) {
      sweeps.push_back(sweep);
    } else if (same->from_file) {
      *same = sweep;
    } else {
      refuse("--vary names {} twice; give all its values in one list", sweep.key);
    }
  }
  return sweeps;
}

std::string without_quotes(const std::string& value) {
  const bool quoted = value.size() > 2 && value.front() == '"' && value.back() == '"';
  return quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

Variant Variant::with(const Sweep& sweep, const std::string& value) const {
  Variant result = *this;
  (sweep.from_file ? result.own_settings : result.last_settings).push_back(sweep.key + "=" + value);
  return result;
}

void check_sweep(const Sweep& sweep) {
  if (sweep.key == "output") refuse("output cannot vary: each run gets a folder of its own under --out");
  if (sweep.values.empty()) refuse("{} has no values to try; give at least one", sweep.key);
  for (const std::string& value : sweep.values) {
    if (std::ranges::count(sweep.values, value) > 1) refuse("the values for {} have {} twice", sweep.key, value);
  }
}

std::vector<Variant> expand_variants(const ExperimentFile& file, std::span<const Sweep> vary) {
  std::vector<Variant> variants;
  for (const NamedSettings& named : file.variants) {
    if (std::ranges::count(variants, named.name, &Variant::name) > 0) {
      refuse("compare.variants has two named \"{}\"; give each its own name", named.name);
    }
    variants.push_back({named.name, named.settings, {}});
  }
  if (variants.empty()) variants.emplace_back();

  const std::vector<Sweep> sweeps = merged_sweeps(file.vary, vary);
  std::vector<std::string> keys(sweeps.size());
  std::ranges::transform(sweeps, keys.begin(), &Sweep::key);
  keys = distinct_endings(keys, '.');
  for (size_t index = 0; index < sweeps.size(); ++index) {
    check_sweep(sweeps[index]);
    if (variants.size() * sweeps[index].values.size() > most_variants) {
      refuse("the grid has more than {} variants; vary fewer keys or values at once", most_variants);
    }
    for (const Variant& variant : std::exchange(variants, {})) {
      for (const std::string& value : sweeps[index].values) {
        variants.push_back(variant.with(sweeps[index], value));
        variants.back().name +=
            fmt::format("{}{}={}", variant.name.empty() ? "" : ", ", keys[index], without_quotes(value));
      }
    }
  }
  if (variants[0].name.empty()) variants[0].name = "baseline";
  return variants;
}

}  // namespace heed
