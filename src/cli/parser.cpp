#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "cli/print.hpp"

namespace heed::cli {
namespace {

void take_values(const Option& option, const CLI::results_t& values) {
  try {
    for (const std::string& value : values) option.take(value);
  } catch (const InputError& error) {
    refuse("{}: {}", option.names.substr(option.names.rfind(',') + 1), error.what());
  }
}

CLI::Option* add_option(CLI::App& app, const Option& option) {
  if (option.values == Option::Values::none) {
    return app.add_flag_callback(
        option.names, [&option] { option.take(""); }, option.help);
  }
  const CLI::callback_t callback = [&option](const CLI::results_t& values) {
    take_values(option, values);
    return true;
  };
  CLI::Option* added = app.add_option(option.names, callback, option.help)->type_name(option.value_name);
  if (option.values == Option::Values::one) return added->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  if (option.values == Option::Values::several) added->expected(1, -1)->allow_extra_args();
  return added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_options(CLI::App& app, const Options& options) {
  std::vector<CLI::Option*> added;
  for (const Option& option : options.all()) added.push_back(add_option(app, option)->required(option.mandatory));
  for (size_t index = 0; index < added.size(); ++index) {
    const Option& option = options.all()[index];
    for (const std::string& other : option.needed) added[index]->needs(app.get_option(other));
    for (const std::string& other : option.excluded) added[index]->excludes(app.get_option(other));
  }
}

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
  Options options;
  for (const NamedCommand& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    if (&command != chosen) continue;
    command.command->declare(options);
    add_options(*subcommand, options);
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
