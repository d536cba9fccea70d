#pragma once

#include <atomic>
#include <cstddef>
#include <string>

#include "server/service.hpp"

namespace heed {

struct ServerOptions {
  std::string host = "127.0.0.1";
  /// 0: any free one.
  int port = 5000;
  /// Empty: none is asked for.
  std::string api_key;
  size_t max_body = size_t{1} << 20U;
  /// Requests that may wait or be translated at once.
  int max_queue = 128;
  /// The origin, or "*", whose pages may read the answers. Empty: none but the server's own.
  std::string allowed_origin;
};

/// Answers HTTP requests until `stop` is raised, and then finishes those that it has taken.
void serve(Service& service, const ServerOptions& options, const std::atomic<bool>& stop);

}  // namespace heed
