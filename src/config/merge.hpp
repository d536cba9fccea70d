#pragma once

#include <string_view>

#include "config/config.hpp"

// A run that starts from something saved merges its config with the saved one, as each key's policy says. The result
// has not been validated.
namespace heed {

/// Returns the config that a paused run goes on with: what `asked` gives, and otherwise what the run has used so far.
/// Refuses a change that the checkpoint cannot follow, and logs the others.
Config resumed_config(Config asked, const Config& saved);

/// Refuses to resume because of `change`, and says what to do instead.
[[noreturn]] void refuse_resume(const Path& folder, std::string_view change);

/// Returns the config that fine-tunes the model whose config is `base`. Refuses a given key that the weights cannot
/// follow.
Config fine_tuning_config(Config asked, const Config& base);

/// Gives `config` the architecture and the tokenizer's units of `base`, whatever it had before.
void take_model(Config& config, const Config& base);

}  // namespace heed
