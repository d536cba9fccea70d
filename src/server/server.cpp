#include "server/server.hpp"

#include <nlohmann/json.hpp>

#include <atomic>

#include "base/error.hpp"
#include "base/os/open_file.hpp"
#include "io/json.hpp"
#include "report/markup.hpp"
#include "server/downloads.hpp"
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

constexpr std::string_view spec_source =
#include "embedded/spec.json.inc"
    ;

/// Translated files wait in this many bytes of memory, at most.
constexpr size_t room_for_downloads = size_t{256} << 20U;
/// This many uploads may be in memory at once.
constexpr int most_uploads = 8;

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

TranslateRequest read_parameters(const HttpRequest& request, HttpBody body) {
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
      : service_(service),
        options_(options),
        page_(translation_page(!options.api_key.empty())),
        downloads_(std::chrono::seconds(options.file_lifetime), room_for_downloads) {
    if (!options.suggestions.empty())
      suggestions_ = OpenFile::for_appending(options.suggestions, OpenFile::IfMissing::create);
  }

  HttpResponse answer(const HttpRequest& request) {
    constexpr std::string_view download = "/download_file/";
    const bool gets = request.method == "GET" || request.method == "HEAD";
    const bool posts = request.method == "POST";
    if (posts && request.path == "/translate") return work(request, &Service::translate);
    if (posts && request.path == "/detect") return work(request, &Service::detect);
    if (posts && request.path == "/attention") return work(request, &Service::attention);
    if (posts && request.path == "/translate_file") return translate_file(request);
    if (posts && request.path == "/suggest") return suggest(request);
    if (gets && request.path.starts_with(download)) return downloads_.fetch(request.path.substr(download.size()));
    if ((gets || posts) && request.path == "/languages") return {service_.languages()};
    if (gets && request.path == "/frontend/settings") return {service_.settings(options_)};
    if (gets && request.path == "/spec") return {std::string(spec_source)};
    if (gets && request.path == "/health") return {json_text({{"status", "ok"}})};
    if (gets && request.path == "/") return {page_, "text/html; charset=utf-8"};
    if (request.method == "OPTIONS" && !options_.allowed_origin.empty()) return {.status = 204};
    throw HttpError(404, "there is no such route; GET /spec lists them, such as POST /translate");
  }

  void tidy() { downloads_.drop_expired(); }

 private:
  using Work = std::string (Service::*)(const TranslateRequest&, const WantedCheck&);

  TranslateRequest checked_parameters(const HttpRequest& request, HttpBody body) const {
    TranslateRequest parameters = read_parameters(request, std::move(body));
    check_key(parameters.api_key, request.authorization);
    return parameters;
  }

  HttpResponse work(const HttpRequest& request, Work make_answer) {
    const TranslateRequest parameters = checked_parameters(request, request.read_body(options_.max_body));
    const Ticket ticket(queued_, options_.max_queue);
    return {(service_.*make_answer)(parameters, request.check_wanted)};
  }

  HttpResponse translate_file(const HttpRequest& request) {
    const Ticket upload_ticket(uploading_, most_uploads);
    HttpBody body = request.read_body(options_.max_upload);
    std::optional<Upload> upload = std::exchange(body.file, {});
    const TranslateRequest parameters = checked_parameters(request, std::move(body));
    if (!upload) refuse("the parameter file is missing; send it in a multipart form");
    const Ticket ticket(queued_, options_.max_queue);
    TranslatedFile file = service_.translate_file(parameters, std::move(*upload), request.check_wanted);
    const std::string warning = file.warning;
    OrderedJson answer{{"translatedFileUrl", request.base_url + "/download_file/" + downloads_.add(std::move(file))}};
    if (!warning.empty()) answer["warning"] = warning;
    return {json_text(answer)};
  }

  HttpResponse suggest(const HttpRequest& request) {
    if (!suggestions_) throw HttpError(403, "suggestions are off on this server; --suggestions FILE turns them on");
    const TranslateRequest given = checked_parameters(request, request.read_body(options_.max_body));
    if (given.texts.size() != 1 || given.suggestion.empty() || given.source.empty() || given.target.empty())
      refuse("a suggestion needs q, s, source and target");
    const std::scoped_lock lock(suggesting_);
    suggestions_->write(json_text({{"source", given.texts[0]},
                                   {"target", given.suggestion},
                                   {"source_language", given.source},
                                   {"target_language", given.target}}) +
                        '\n');
    return {json_text({{"success", true}})};
  }

  void check_key(const std::string& parameter, const std::string& header) const {
    const std::string& key = options_.api_key;
    if (key.empty() || is_same_secret(parameter, key) || is_same_secret(header, "Bearer " + key)) return;
    // LibreTranslate's clients know these two messages by their words.
    throw HttpError(403, parameter.empty() && header.empty() ? "Please contact the server operator to get an API key"
                                                             : "Invalid API key");
  }

  Service& service_;
  const ServerOptions& options_;
  std::string page_;
  std::atomic<int> queued_ = 0;
  std::atomic<int> uploading_ = 0;
  Downloads downloads_;
  std::mutex suggesting_;
  std::optional<OpenFile> suggestions_;
};

}  // namespace

void serve(Service& service, const ServerOptions& options) {
  Routes routes(service, options);
  serve_http(
      options, [&routes](const HttpRequest& request) { return routes.answer(request); }, [&routes] { routes.tidy(); });
}

}  // namespace heed
