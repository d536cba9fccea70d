#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "base/os/process.hpp"

namespace heed::cli {
namespace {

const NamedCommand* named(std::span<const NamedCommand> commands, std::string_view name) {
  const auto found = std::ranges::find(commands, name, &NamedCommand::name);
  return found == commands.end() ? nullptr : &*found;
}

}  // namespace

Command* parse_arguments(std::span<const NamedCommand> commands, int count, const char* const* arguments) {
  const std::string_view first = count > 1 ? arguments[1] : "";
  const NamedCommand* chosen = named(commands, first);
  if (chosen == nullptr && !first.starts_with('-')) {
    std::string names;
    for (const NamedCommand& command : commands) names += (names.empty() ? "" : ", ") + command.name;
    refuse("{}; the commands are {}. See `heed --help`",
           first.empty() ? "no command was given" : fmt::format("\"{}\" is not a command", first), names);
  }

  CLI::App app("Neural machine translation for CPUs.", "heed");
  app.set_version_flag("--version", "heed " HEED_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(38);
  // An option that is given twice takes its last value, so that a script's caller can override the script.
  app.option_defaults()->take_last();
  for (const NamedCommand& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    if (&command == chosen) command.command->declare(*subcommand);
  }

  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    print(text.str());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    refuse("{}. See `heed {}--help`", error.what(), chosen != nullptr ? chosen->name + " " : "");
  }
  if (chosen == nullptr) refuse("the command comes first. See `heed --help`");
  return chosen->command.get();
}

}  // namespace heed::cli
