#pragma once

#include <vector>

#include "config/config.hpp"
#include "report/comparison.hpp"

namespace heed {

/// Lists the keys whose values are not the same in all the configs, of which the first is the baseline's. A key has
/// "followed" if neither that config nor the baseline's counts it as given.
std::vector<Setting> differing_settings(std::vector<Config> configs);

}  // namespace heed
