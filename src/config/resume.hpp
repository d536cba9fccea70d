#pragma once

#include "config/config.hpp"

namespace heed {

/// The config that a paused run goes on with: what `asked` gives, and otherwise what the run has used so far.
/// Refuses a change that the checkpoint cannot follow, and logs the others.
Config resumed_config(Config asked, const Config& saved);

/// Refuses to resume because of `change`, and says what to do instead.
[[noreturn]] void refuse_resume(const Path& folder, std::string_view change);

}  // namespace heed
