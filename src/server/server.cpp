#include "server/server.hpp"

#include <httplib.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <cstring>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/sockets.hpp"
#include "io/json.hpp"
#include "report/markup.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

using httplib::ContentReader;
using httplib::Request;
using httplib::Response;

constexpr const char* json_type = "application/json";

constexpr std::string_view form_source =
#include "embedded/page.html.inc"
    ;

constexpr std::string_view script_source =
#include "embedded/page.js.inc"
    ;

/// Returns the page on which a user types a sentence, and sees its translation and attention.
std::string translation_page(bool needs_key) {
  return html_page("heed", fmt::format("{}{}<script>\n{}startPage({});\n</script>\n", form_source, explorer_script(),
                                       script_source, needs_key));
}

void answer_error(Response& response, int status, std::string_view message) {
  response.status = status;
  if (status == 429) response.set_header("Retry-After", "1");
  response.set_content(json_text({{"error", message}}), json_type);
}

/// Takes as long for a near miss as for a far one, so that timing does not reveal the key.
bool is_same_secret(std::string_view given, std::string_view secret) {
  size_t difference = given.size() ^ secret.size();
  for (size_t index = 0; index < given.size(); ++index) {
    difference |= static_cast<unsigned char>(given[index] ^ secret[index % secret.size()]);
  }
  return difference == 0;
}

/// Holds a place in the queue for as long as it lives.
class Ticket {
 public:
  Ticket(std::atomic<int>& taken, int places) : taken_(taken) {
    if (++taken_ <= places) return;
    --taken_;
    throw HttpError(429, fmt::format("{} requests are waiting already; try again in a moment", places));
  }
  ~Ticket() { --taken_; }
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;

 private:
  std::atomic<int>& taken_;
};

class HttpServer {
 public:
  HttpServer(Service& service, const ServerOptions& options) : service_(service), options_(options) {
    // A connection holds a thread. The spare ones answer /health, and refuse requests, when the queue is full.
    constexpr int spare_threads = 64;
    http_.new_task_queue = [this] { return new httplib::ThreadPool(options_.max_queue + spare_threads); };
    http_.set_tcp_nodelay(true).set_keep_alive_max_count(1000).set_keep_alive_timeout(2);
    http_.set_error_handler([](const Request&, Response& response) {
      if (!response.body.empty()) return;
      answer_error(response, response.status,
                   response.status == 404
                       ? "the routes are POST /translate, POST /attention, GET /languages and GET /health"
                       : "the request is not valid HTTP");
    });
    if (!options.allowed_origin.empty()) allow_origin();
    add_routes();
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
    const int port = options_.port == 0 ? http_.bind_to_any_port(options_.host)
                                        : (http_.bind_to_port(options_.host, options_.port) ? options_.port : -1);
    if (port < 0) {
      refuse("cannot listen on {}, port {}: {}. Choose another --host or --port", options_.host, options_.port,
             listener < 0 ? "the host is unknown" : std::strerror(errno));
    }
    // The library's backlog of five would keep a burst of clients waiting for seconds.
    lengthen_backlog(listener);
    return port;
  }

  void run_until(const std::atomic<bool>& stop) {
    auto listening = std::async(std::launch::async, [this] { return http_.listen_after_bind(); });
    while (listening.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      if (!stop || !http_.is_running()) continue;
      log::info("stopping, once the {} requests in hand are answered", queued_.load());
      http_.stop();
      break;
    }
    if (!listening.get() && !stop) throw std::runtime_error("the server can no longer accept connections");
  }

 private:
  void allow_origin() {
    http_.set_default_headers({{"Access-Control-Allow-Origin", options_.allowed_origin},
                               {"Access-Control-Allow-Headers", "Content-Type, Authorization"}});
    http_.Options(".*", [](const Request&, Response& response) { response.status = 204; });
  }

  void add_routes() {
    const auto fixed = [](std::string content, const char* type) {
      return [content = std::move(content), type](const Request&, Response& response) {
        response.set_content(content, type);
      };
    };
    http_.Get("/", fixed(translation_page(!options_.api_key.empty()), "text/html; charset=utf-8"));
    http_.Get("/health", fixed(json_text({{"status", "ok"}}), json_type));
    http_.Get("/languages", fixed(service_.languages(), json_type));
    add_post("/languages", [this](const TranslateRequest&, const Request&) { return service_.languages(); });
    add_work("/translate", &Service::translate);
    add_work("/attention", &Service::attention);
    // Left to itself, the library would read a body of any size before it found no route.
    const auto unknown = [](const Request&, Response& response, const ContentReader&) { response.status = 404; };
    http_.Post(".*", unknown).Put(".*", unknown).Patch(".*", unknown).Delete(".*", unknown);
  }

  void add_work(const char* route, std::string (Service::*work)(const TranslateRequest&)) {
    add_post(route, [this, work](const TranslateRequest& parameters, const Request& request) {
      check_key(parameters.api_key, request.get_header_value("Authorization"));
      const Ticket ticket(queued_, options_.max_queue);
      return (service_.*work)(parameters);
    });
  }

  template <typename Answer>
  void add_post(const char* route, Answer answer) {
    http_.Post(route, [this, answer](const Request& request, Response& response, const ContentReader& reader) {
      try {
        response.set_content(answer(read_parameters(request, reader), request), json_type);
      } catch (const HttpError& error) {
        answer_error(response, error.status(), error.what());
      } catch (const InputError& error) {
        answer_error(response, 400, error.what());
      } catch (const std::exception& error) {
        log::write(log::Level::error, error.what());
        answer_error(response, 500, "the server failed; its log says why");
      }
    });
  }

  void check_key(const std::string& parameter, const std::string& header) const {
    const std::string& key = options_.api_key;
    if (key.empty() || is_same_secret(parameter, key) || is_same_secret(header, "Bearer " + key)) return;
    throw HttpError(403, "the API key is missing or wrong; send it as api_key");
  }

  TranslateRequest read_parameters(const Request& request, const ContentReader& reader) const {
    FormFields fields = request.params;
    std::string body;
    std::string* filling = &body;
    size_t size = 0;
    const auto take = [&](const char* data, size_t count) {
      size += count;
      if (size <= options_.max_body) filling->append(data, count);
      // A client that is still sending does not hear the refusal, so a moderate surplus is read and dropped.
      return size <= options_.max_body + (size_t{64} << 20U);
    };
    const auto start_field = [&](const httplib::MultipartFormData& field) {
      size += field.name.size() + sizeof(FormFields::value_type);
      if (size <= options_.max_body) filling = &fields.emplace(field.name, "")->second;
      return take("", 0);
    };
    const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    const bool whole = !has_body || (request.is_multipart_form_data() ? reader(start_field, take) : reader(take));
    if (size > options_.max_body) {
      throw HttpError(413,
                      fmt::format("the request is larger than {} bytes; send the text in parts", options_.max_body));
    }
    if (!whole) refuse("the request's body is cut short or malformed");
    // `curl -d` labels JSON as a form, so the text itself counts too.
    if (request.get_header_value("Content-Type").find("json") != std::string::npos || trim(body).starts_with('{')) {
      if (!body.empty()) return request_from_json(body, std::move(fields));
    }
    httplib::detail::parse_query_text(body, fields);
    return request_from_form(fields);
  }

  Service& service_;
  const ServerOptions& options_;
  std::atomic<int> queued_ = 0;
  httplib::Server http_;
};

}  // namespace

void serve(Service& service, const ServerOptions& options, const std::atomic<bool>& stop) {
  HttpServer server(service, options);
  const int port = server.bind();
  const bool is_local = options.host.starts_with("127.") || options.host == "localhost" || options.host == "::1";
  if (!is_local && options.api_key.empty())
    log::warn("anyone who can reach this port may use it; HEED_API_KEY sets a key");
  const bool is_ipv6 = options.host.find(':') != std::string::npos;
  log::info("listening on http://{}:{}", is_ipv6 ? "[" + options.host + "]" : options.host, port);
  server.run_until(stop);
}

}  // namespace heed
