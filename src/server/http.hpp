#pragma once

#include <functional>
#include <string>

#include "server/options.hpp"
#include "server/request.hpp"

// This is the server's plumbing: connections, bodies and stopping. It knows nothing of the routes.
namespace heed {

struct HttpBody {
  std::string text;
  /// A multipart form has these, and no text.
  FormFields parts;
};

struct HttpRequest {
  std::string method;
  std::string path;
  /// This is what follows the question mark, still encoded.
  std::string query;
  std::string content_type;
  std::string authorization;
  /// Call this at most once. It throws for a body that is too large or malformed. One that is not read is skipped.
  std::function<HttpBody()> read_body;
  WantedCheck check_wanted;
};

struct HttpResponse {
  std::string content;
  std::string type = "application/json";
  int status = 200;
};

/// Many threads call this at once. What it throws becomes an error's answer.
using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

/// Answers requests until a stop signal. Those in hand then have `options.stop_timeout` seconds, and the process ends
/// one second after that at the latest.
void serve_http(const ServerOptions& options, const HttpHandler& handler);

}  // namespace heed
