#pragma once

// These are the three parts of a new key, `training.gradient_scale`. They stand together here so that the example
// compiles without being part of heed. The comments say where each part of a real key goes.

#include "config/keys/section.hpp"

namespace heed::example {

// 1. The field goes in its component's config struct, here TrainingConfig in src/config/config.hpp. Its initialiser is
//    the key's default, and should leave heed's behaviour as it was, because older model folders lack the key.
struct ScalingConfig {
  float gradient_scale = 1;
};

// 2. The declaration goes in its section's file, here src/config/keys/training.cpp. It gives the name, the field, the
//    range, the description for the manual, and the policy. src/config/policy.hpp has the policies to choose from.
inline void scaling_keys(const Section& key, ScalingConfig& training) {
  key("gradient_scale", &training.gradient_scale, above_zero(100), "Each gradient is multiplied by this.",
      policy::training);
}

// 3. The component reads the field from its const struct. The value has been checked by then.
inline float scaled_gradient(const ScalingConfig& training, float gradient) {
  return training.gradient_scale * gradient;
}

}  // namespace heed::example
