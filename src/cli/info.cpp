#include <fmt/core.h>

#include "base/team.hpp"
#include "cli/command.hpp"
#include "cli/print.hpp"

namespace heed::cli {
namespace {

class Info final : public Command {
 public:
  void declare(Options& /*options*/) override {}
  void run() override { print(fmt::format("version  {}\ncores    {}\n", HEED_VERSION, available_cores())); }
};

}  // namespace

NamedCommand info_command() { return {"info", "Describe this build, or a model", std::make_unique<Info>()}; }

}  // namespace heed::cli
