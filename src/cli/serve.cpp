#include <cstdlib>

#include "cli/command.hpp"
#include "cli/common_options.hpp"
#include "cli/signals.hpp"
#include "server/server.hpp"

namespace heed::cli {
namespace {

class Serve final : public Command {
 public:
  void declare(Options& options) override {
    options.paths("MODEL", "", models_, "Model folders, one for each pair of languages").required();
    options.text("--host", "ADDRESS", wanted_.host, "Default: 127.0.0.1, which only this machine can reach");
    options.integer("--port", wanted_.port, {0, 65535}, "0 takes any free one. Default: 5000");
    options.text("--api-key", "KEY", wanted_.api_key, "Ask clients for this key. Default: $HEED_API_KEY");
    options.integer("--max-body", wanted_.max_body, {1, 1 << 30}, "Bytes in a request. Default: 1048576");
    options.integer("--max-queue", wanted_.max_queue, {1, 900}, "Requests in hand at once. Default: 128");
    options.text("--allow-origin", "ORIGIN", wanted_.allowed_origin, "Let pages of this origin, or *, call the server");
    options.flag("--whole-lines", whole_lines_, "Do not split lines into sentences");
    declare_loading(options, loading_);
  }

  void run() override {
    const char* key = std::getenv("HEED_API_KEY");
    if (key != nullptr && wanted_.api_key.empty()) wanted_.api_key = key;
    Service service(models_, loading_, !whole_lines_);
    stop_gently();
    serve(service, wanted_, stop_flag());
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
