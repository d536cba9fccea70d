#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace heed {

struct ServerOptions {
  std::string host = "127.0.0.1";
  /// Port 0 takes any free one.
  int port = 5000;
  /// If this is empty, clients need no key.
  std::string api_key;
  size_t max_body = size_t{1} << 20U;
  size_t max_upload = size_t{16} << 20U;
  /// A translated file can be fetched for this many seconds.
  int file_lifetime = 1800;
  /// Clients' better translations are added to this file. If it is empty, they are refused.
  std::filesystem::path suggestions;
  /// This many requests may wait or be translated at once.
  int max_queue = 128;
  /// Pages of this origin, or of any with "*", may read the answers. If it is empty, only the server's own may.
  std::string allowed_origin;
  /// After a stop signal, the requests in hand have this many seconds. Docker kills a container after ten.
  int stop_timeout = 8;
};

}  // namespace heed
