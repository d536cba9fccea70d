#include "server/server.hpp"

#include <nlohmann/json.hpp>

#include <atomic>

#include "io/json.hpp"
#include "report/markup.hpp"
#include "server/http.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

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

TranslateRequest read_parameters(const HttpRequest& request) {
  HttpBody body = request.read_body();
  FormFields fields = parse_form(request.query);
  fields.merge(body.parts);
  // `curl -d` labels JSON as a form, so the text itself counts too.
  const bool is_json = request.content_type.find("json") != std::string::npos || trim(body.text).starts_with('{');
  if (is_json && !body.text.empty()) return request_from_json(body.text, std::move(fields));
  fields.merge(parse_form(body.text));
  return request_from_form(fields);
}

class Routes {
 public:
  Routes(Service& service, const ServerOptions& options)
      : service_(service), options_(options), page_(translation_page(!options.api_key.empty())) {}

  HttpResponse answer(const HttpRequest& request) {
    const bool gets = request.method == "GET" || request.method == "HEAD";
    const bool posts = request.method == "POST";
    if (posts && request.path == "/translate") return work(request, &Service::translate);
    if (posts && request.path == "/attention") return work(request, &Service::attention);
    if ((gets || posts) && request.path == "/languages") return {service_.languages()};
    if (gets && request.path == "/health") return {json_text({{"status", "ok"}})};
    if (gets && request.path == "/") return {page_, "text/html; charset=utf-8"};
    if (request.method == "OPTIONS" && !options_.allowed_origin.empty()) return {.status = 204};
    throw HttpError(404, "the routes are POST /translate, POST /attention, GET /languages and GET /health");
  }

 private:
  using Work = std::string (Service::*)(const TranslateRequest&, const WantedCheck&);

  HttpResponse work(const HttpRequest& request, Work make_answer) {
    const TranslateRequest parameters = read_parameters(request);
    check_key(parameters.api_key, request.authorization);
    const Ticket ticket(queued_, options_.max_queue);
    return {(service_.*make_answer)(parameters, request.check_wanted)};
  }

  void check_key(const std::string& parameter, const std::string& header) const {
    const std::string& key = options_.api_key;
    if (key.empty() || is_same_secret(parameter, key) || is_same_secret(header, "Bearer " + key)) return;
    throw HttpError(403, "the API key is missing or wrong; send it as api_key");
  }

  Service& service_;
  const ServerOptions& options_;
  std::string page_;
  std::atomic<int> queued_ = 0;
};

}  // namespace

void serve(Service& service, const ServerOptions& options) {
  Routes routes(service, options);
  serve_http(options, [&routes](const HttpRequest& request) { return routes.answer(request); });
}

}  // namespace heed
