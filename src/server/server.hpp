#pragma once

#include <atomic>
#include <cstddef>
#include <string>

#include "server/service.hpp"

namespace heed {

struct ServerOptions {
  std::string host = "127.0.0.1";
  /// Port 0 takes any free one.
  int port = 5000;
  /// If this is empty, clients need no key.
  std::string api_key;
  size_t max_body = size_t{1} << 20U;
  /// This many requests may wait or be translated at once.
  int max_queue = 128;
  /// Pages of this origin, or of any with "*", may read the answers. If it is empty, only the server's own may.
  std::string allowed_origin;
};

/// Answers HTTP requests until `stop` is raised, and then finishes those that it has taken.
void serve(Service& service, const ServerOptions& options, const std::atomic<bool>& stop);

}  // namespace heed
