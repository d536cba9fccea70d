#include <cstdlib>

#include "base/os/signals.hpp"
#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "document/source.hpp"
#include "server/server.hpp"

namespace heed::cli {
namespace {

class Serve final : public Command {
 public:
  void declare(CLI::App& app) override {
    add_paths(app, "MODEL", "", models_, "Model folders, for one pair of languages or for many")->required();
    app.add_option("--host", wanted_.host, "Default: 127.0.0.1, which only this machine can reach")
        ->type_name("ADDRESS");
    app.add_option("--port", wanted_.port, "0 takes any free one. Default: 5000")
        ->type_name("N")
        ->transform(whole_number(0, 65535));
    app.add_option("--api-key", wanted_.api_key, "Ask clients for this key. Default: $HEED_API_KEY")->type_name("KEY");
    app.add_option("--max-body", wanted_.max_body, "Bytes in a request. Default: 1048576")
        ->type_name("N")
        ->transform(whole_number(1, 1 << 30));
    app.add_option("--max-upload", wanted_.max_upload, "Bytes in a request with a file. Default: 16777216")
        ->type_name("N")
        ->transform(whole_number(1, largest_file));
    app.add_option("--file-lifetime", wanted_.file_lifetime, "How long a translated file is kept. Default: 1800")
        ->type_name("SECONDS")
        ->transform(whole_number(1, 86400));
    add_path(app, "--suggestions", "FILE", wanted_.suggestions,
             "Add clients' better translations to this JSON Lines file");
    app.add_option("--max-queue", wanted_.max_queue, "Requests in hand at once. Default: 128")
        ->type_name("N")
        ->transform(whole_number(1, 900));
    app.add_option("--stop-timeout", wanted_.stop_timeout, "Time for the requests in hand after SIGTERM. Default: 8")
        ->type_name("SECONDS")
        ->transform(whole_number(0, 86400));
    app.add_option("--allow-origin", wanted_.allowed_origin, "Let pages of this origin, or *, call the server")
        ->type_name("ORIGIN");
    app.add_flag("--whole-lines", whole_lines_, "Do not split lines into sentences");
    declare_text(app, loading_);
    declare_encoding(app, loading_.aids.encoding);
    declare_loading(app, loading_);
  }

  void run() override {
    const char* key = std::getenv("HEED_API_KEY");
    if (key != nullptr && wanted_.api_key.empty()) wanted_.api_key = key;
    Service service(models_, loading_, !whole_lines_);
    stop_gently();
    serve(service, wanted_);
  }

 private:
  std::vector<Path> models_;
  ServerOptions wanted_;
  LoadSettings loading_;
  bool whole_lines_ = false;
};

}  // namespace

NamedCommand serve_command() {
  return {"serve", "Translate over HTTP, for LibreTranslate's clients and a browser", std::make_unique<Serve>()};
}

}  // namespace heed::cli
