#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/options.hpp"
#include "server/request.hpp"

// This is the server's plumbing: connections, bodies and stopping. It knows nothing of the routes.
namespace heed {

struct HttpBody {
  std::string text;
  /// A multipart form has these, and no text.
  FormFields parts;
  /// Its part "file" is here instead.
  std::optional<Upload> file;
};

struct HttpRequest {
  std::string method;
  std::string path;
  /// This is what follows the question mark, still encoded.
  std::string query;
  std::string content_type;
  std::string authorization;
  /// The client reached the server's root by this URL, which has no slash at its end.
  std::string base_url;
  /// Call this at most once. It throws for a body that is over the limit, or malformed. One that is not read is
  /// skipped.
  std::function<HttpBody(size_t limit)> read_body;
  WantedCheck check_wanted;
};

struct HttpResponse {
  std::string content;
  std::string type = "application/json";
  int status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
};

/// Many threads call this at once. What it throws becomes an error's answer.
using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

/// Answers requests until a stop signal. Those in hand then have `options.stop_timeout` seconds, and the process ends
/// one second after that at the latest. `tidy` is called many times a second.
void serve_http(const ServerOptions& options, const HttpHandler& handler, const std::function<void()>& tidy);

}  // namespace heed
