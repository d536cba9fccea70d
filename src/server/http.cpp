#include "server/http.hpp"

#include <httplib.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <chrono>
#include <cstring>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/signals.hpp"
#include "base/os/sockets.hpp"
#include "io/json.hpp"
#include "server/threads.hpp"

// NOLINTBEGIN(readability-redundant-string-cstr): cpp-httplib 0.10 takes no std::string in these places.
namespace heed {
namespace {

using Clock = std::chrono::steady_clock;
using httplib::ContentReader;
using httplib::Request;
using httplib::Response;

constexpr std::chrono::seconds longest_idle(2);
/// When the queue is full, the spare connections ask for /health, or hear that it is full.
constexpr int spare_connections = 64;
/// A client that is still sending does not hear a refusal, so this much of an unwanted body is read and dropped.
constexpr size_t most_surplus = size_t{64} << 20U;
constexpr const char* bad_body = "the request's body is cut short or malformed";

HttpResponse error_response(int status, std::string_view message) {
  return {.content = json_text({{"error", message}}), .status = status};
}

/// The library hands out its own variable as const, in every hook.
Request& writable(const Request& request) { return const_cast<Request&>(request); }

/// The library lets a handler read the body of only some methods, and takes an unread body for the next request. So
/// every request is routed as `POST /`, with its real method and path as its parameters.
httplib::Server::HandlerResponse disguise(const Request& request, Response& /*response*/) {
  Request& changed = writable(request);
  changed.params = {{"method", std::exchange(changed.method, "POST")}, {"path", std::exchange(changed.path, "/")}};
  return httplib::Server::HandlerResponse::Unhandled;
}

class Body {
 public:
  Body(const Request& request, const ContentReader& reader)
      : request_(request),
        reader_(reader),
        is_whole_(!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {}

  HttpBody read(size_t limit) {
    HttpBody body;
    if (is_whole_) return body;
    was_read_ = true;
    std::string* filling = &body.text;
    size_t size = 0;
    const auto take = [&](const char* data, size_t count) {
      size += count;
      if (size <= limit) filling->append(data, count);
      return size <= limit + most_surplus;
    };
    const auto start_part = [&](const auto& part) {
      size += part.name.size() + sizeof(FormFields::value_type);
      if (size <= limit && part.name == "file") filling = &body.file.emplace(Upload{part.filename}).content;
      if (size <= limit && part.name != "file") filling = &body.parts.emplace(part.name, "")->second;
      return take("", 0);
    };
    is_whole_ = request_.is_multipart_form_data() ? reader_(start_part, take) : reader_(take);
    if (size > limit) {
      throw HttpError(413, fmt::format("the request is larger than {} bytes; send it in parts", limit));
    }
    if (!is_whole_) throw HttpError(400, bad_body);
    return body;
  }

  /// Skips the body if nobody wanted it, whatever it holds. Returns whether the next request can be found.
  bool finish() {
    if (is_whole_ || was_read_) return is_whole_;
    writable(request_).headers.erase("Content-Type");
    writable(request_).headers.erase("Content-Encoding");
    size_t size = 0;
    return reader_([&size](const char* /*data*/, size_t count) { return (size += count) <= most_surplus; });
  }

 private:
  const Request& request_;
  const ContentReader& reader_;
  bool is_whole_;
  bool was_read_ = false;
};

/// Watches the other end of a request. The library hides the socket, so only a slow request pays for finding it.
class Peer {
 public:
  explicit Peer(const Request& request) : request_(request) {}

  bool has_left() {
    if (Clock::now() < start_ + glance) return false;
    if (!socket_) socket_ = find_connection(request_.remote_addr, request_.remote_port);
    return !socket_ || has_hung_up(*socket_);
  }

 private:
  const Request& request_;
  Clock::time_point start_ = Clock::now();
  std::optional<int> socket_;
};

/// Sends an error and ends the connection, which the library does only for a provider of content that fails.
void send_last(const HttpResponse& answer, const Request& request, Response& response) {
  response.status = answer.status;
  response.set_header("Connection", "close");
  const auto provide = [content = answer.content, address = request.remote_addr, port = request.remote_port](
                           size_t /*offset*/, size_t /*length*/, httplib::DataSink& sink) {
    sink.write(content.data(), content.size());
    if (const auto socket = port > 0 ? find_connection(address, port) : std::nullopt) linger(*socket, longest_idle);
    return false;
  };
  response.set_content_provider(answer.content.size(), answer.type.c_str(), provide);
}

/// A reverse proxy tells in these headers what the client asked for. Each may be a list, whose first is the client's.
std::string base_url(const Request& request) {
  const auto told = [&](const char* header, const std::string& otherwise) {
    const std::string value = request.get_header_value(header);
    return value.empty() ? otherwise : value.substr(0, value.find(','));
  };
  const std::string url =
      fmt::format("{}://{}{}", told("X-Forwarded-Proto", "http"), told("X-Forwarded-Host", told("Host", "localhost")),
                  told("X-Forwarded-Prefix", ""));
  return url.substr(0, url.find_last_not_of('/') + 1);
}

class Listener {
 public:
  Listener(const ServerOptions& options, const HttpHandler& handler, const std::function<void()>& tidy)
      : options_(options), handler_(handler), tidy_(tidy), threads_(options.max_queue + spare_connections) {
    http_.new_task_queue = [this] { return new Dispatcher(*this); };
    http_.set_tcp_nodelay(true).set_idle_interval(glance);
    http_.set_keep_alive_max_count(1000).set_keep_alive_timeout(longest_idle.count());
    if (!options.allowed_origin.empty()) {
      http_.set_default_headers({{"Access-Control-Allow-Origin", options.allowed_origin},
                                 {"Access-Control-Allow-Headers", "Content-Type, Authorization"}});
    }
    http_.set_pre_routing_handler(disguise);
    http_.Post("/", [this](const Request& request, Response& response, const ContentReader& reader) {
      respond(request, response, reader);
    });
    http_.set_error_handler([](const Request& request, Response& response) {
      const bool is_ours = response.has_header("Content-Type");
      if (!is_ours) send_last(error_response(response.status, "the request is not valid HTTP"), request, response);
    });
  }

  /// Returns the port.
  int bind() {
    int listener = -1;
    // The library's default would let a second server share the port unnoticed.
    http_.set_socket_options([&listener](int socket) {
      reuse_address(socket);
      listener = socket;
    });
    errno = 0;
    const char* host = options_.host.c_str();
    const int port = options_.port == 0 ? http_.bind_to_any_port(host)
                                        : (http_.bind_to_port(host, options_.port) ? options_.port : -1);
    if (port < 0) {
      refuse("cannot listen on {}, port {}: {}. Choose another --host or --port", options_.host, options_.port,
             listener < 0 ? "the host is unknown" : std::strerror(errno));
    }
    // The library's backlog of five would keep a burst of clients waiting for seconds.
    lengthen_backlog(listener);
    return port;
  }

  void run() {
    if (!http_.listen_after_bind() && !stop_flag()) {
      throw std::runtime_error("the server can no longer accept connections");
    }
  }

 private:
  /// The library's accepting loop calls this for each new connection, and whenever none has come for a while.
  class Dispatcher final : public httplib::TaskQueue {
   public:
    /// This is void in older versions of the library, and bool in newer ones.
    using Queued = decltype(std::declval<httplib::TaskQueue>().enqueue({}));

    explicit Dispatcher(Listener& listener) : listener_(listener) {}
    Queued enqueue(std::function<void()> connection) override {
      listener_.threads_.add(std::move(connection));
      on_idle();
      return static_cast<Queued>(true);
    }
    void on_idle() override {
      listener_.tidy_();
      listener_.stop_if_signalled();
    }
    void shutdown() override { listener_.threads_.finish(); }

   private:
    Listener& listener_;
  };

  void stop_if_signalled() {
    if (!stop_flag()) return;
    deadline_ = Clock::now() + std::chrono::seconds(options_.stop_timeout);
    // Neither a slow client nor a batch that has begun can hold the process past this.
    exit_after(options_.stop_timeout + 1);
    http_.stop();
    log::info("stopping; the requests in hand have {} seconds (--stop-timeout)", options_.stop_timeout);
  }

  void respond(const Request& request, Response& response, const ContentReader& reader) {
    Body body(request, reader);
    Peer peer(request);
    const size_t mark = request.target.find('?');
    const HttpResponse answer = answer_to({.method = request.get_param_value("method"),
                                           .path = request.get_param_value("path"),
                                           .query = mark == std::string::npos ? "" : request.target.substr(mark + 1),
                                           .content_type = request.get_header_value("Content-Type"),
                                           .authorization = request.get_header_value("Authorization"),
                                           .base_url = base_url(request),
                                           .read_body = [&](size_t limit) { return body.read(limit); },
                                           .check_wanted = [&] { check_wanted(peer); }});
    if (answer.status == 429) response.set_header("Retry-After", "1");
    if (!body.finish()) {
      send_last(answer.status >= 400 ? answer : error_response(400, bad_body), request, response);
      return;
    }
    response.status = answer.status;
    // The library must know the real method again, since the answer to HEAD has no body.
    writable(request).method = request.get_param_value("method");
    // A client that kept its connection would keep its thread from those that wait.
    if (threads_.is_crowded()) response.set_header("Connection", "close");
    for (const auto& [name, value] : answer.headers) response.set_header(name.c_str(), value);
    if (answer.status != 204) response.set_content(answer.content, answer.type.c_str());
  }

  HttpResponse answer_to(const HttpRequest& request) const {
    try {
      return handler_(request);
    } catch (const HttpError& error) {
      return error_response(error.status(), error.what());
    } catch (const InputError& error) {
      return error_response(400, error.what());
    } catch (const std::exception& error) {
      log::write(log::Level::error, error.what());
      return error_response(500, "the server failed; its log says why");
    }
  }

  void check_wanted(Peer& peer) const {
    if (Clock::now() >= deadline_.load()) {
      throw HttpError(503, "the server is stopping, and had no time to finish this request; send it again later");
    }
    if (peer.has_left()) refuse("the client closed the connection");
  }

  const ServerOptions& options_;
  const HttpHandler& handler_;
  const std::function<void()>& tidy_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  httplib::Server http_;
  ConnectionThreads threads_;
};

}  // namespace

void serve_http(const ServerOptions& options, const HttpHandler& handler, const std::function<void()>& tidy) {
  Listener listener(options, handler, tidy);
  const int port = listener.bind();
  const bool is_local = options.host.starts_with("127.") || options.host == "localhost" || options.host == "::1";
  if (!is_local && options.api_key.empty())
    log::warn("anyone who can reach this port may use it; HEED_API_KEY sets a key");
  const bool is_ipv6 = options.host.find(':') != std::string::npos;
  log::info("listening on http://{}:{}", is_ipv6 ? "[" + options.host + "]" : options.host, port);
  listener.run();
}

}  // namespace heed
// NOLINTEND(readability-redundant-string-cstr)
