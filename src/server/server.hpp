#pragma once

#include "server/options.hpp"
#include "server/service.hpp"

namespace heed {

/// Answers HTTP requests until a stop signal, and then finishes those that it has taken, as far as the time allows.
void serve(Service& service, const ServerOptions& options);

}  // namespace heed
