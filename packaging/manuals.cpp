// Writes the man page and the Bash completion from the commands' own options, so that none can drift.

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/os/files.hpp"
#include "cli/command.hpp"

namespace heed::cli {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string replaced(const std::string& text, char letter, std::string_view by) {
  std::string result;
  for (const char each : text) each == letter ? void(result += by) : result.push_back(each);
  return result;
}

using Options = std::vector<const CLI::Option*>;

/// Gives "-i,--input", or "MODEL" for a positional argument.
std::string names_of(const CLI::Option& option) {
  return option.get_name(option.get_positional(), /*all_options=*/true);
}

template <typename Describe>
std::string for_each_command(const Describe& describe) {
  std::string text;
  for (const NamedCommand& command : all_commands()) {
    CLI::App app;
    app.set_help_flag();  // Every command has --help, so the manuals do not list it with the others.
    command.command->declare(app);
    text += describe(command, std::as_const(app).get_options());
  }
  return text;
}

std::string man_section(const NamedCommand& command, const Options& options) {
  const auto roff = [](const std::string& text) { return replaced(text, '-', "\\-"); };
  std::string usage = "heed " + command.name;
  std::string list;
  for (const CLI::Option* option : options) {
    const std::string words = replaced(names_of(*option), ',', ", ");
    if (option->get_positional()) usage += option->get_required() ? " " + words : " [" + words + "]";
    list += fmt::format(".TP\n\\fB{}\\fR \\fI{}{}\\fR\n\\&{}\n", roff(words), roff(option->get_type_name()),
                        option->get_allow_extra_args() ? "..." : "", roff(option->get_description()));
  }
  return fmt::format(".SS {} [options]\n{}.\n{}", usage, command.summary, list);
}

std::string man_page() {
  return fmt::format(R"(.TH HEED 1 "" "heed {}"
.SH NAME
heed \- neural machine translation for CPUs
.SH SYNOPSIS
.B heed
.I COMMAND
[options]
.SH DESCRIPTION
heed trains translation models on a parallel corpus, evaluates and serves them, translates text files, and compares
attention variants. Results go to standard output; logs and progress go to standard error.
.SH COMMANDS
{}.SH EXAMPLE
.nf
heed init en\-de.json \-\-source train.en \-\-target train.de
heed train en\-de.json
heed translate en\-de.json \-i news.en \-o news.de
.fi
.SH EXIT STATUS
0 when done; 2 for bad usage, config or input; 1 for any other failure; 128 plus the signal after a clean stop.
.SH SEE ALSO
The manual is in share/doc/heed, and annotated configs are in share/heed/configs, under the prefix that heed is
installed in.
)",
                     HEED_VERSION, for_each_command(man_section));
}

std::string completion_cases(const NamedCommand& command, const Options& options) {
  std::string cases;
  std::string names = "--help";
  for (const CLI::Option* option : options) {
    if (option->get_positional()) continue;
    names += " " + replaced(names_of(*option), ',', " ");
    if (option->get_type_name().find('|') == std::string::npos && names_of(*option) != "--format") continue;
    for (const std::string& name : split(names_of(*option), ',')) {
      cases +=
          fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, name, replaced(option->get_type_name(), '|', " "));
    }
  }
  return cases + fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, names);
}

std::string bash_completion() {
  return fmt::format(R"sh(# Bash completion for heed. Where it offers no word, the shell offers file names.
_heed() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$current in
{}  esac
  if ((COMP_CWORD == 1)); then words='{}--help --version'; fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _heed heed
)sh",
                     for_each_command(completion_cases),
                     for_each_command([](const NamedCommand& command, const auto&) { return command.name + " "; }));
}

}  // namespace
}  // namespace heed::cli

int main() {
  heed::write_file("heed.1", heed::cli::man_page());
  heed::write_file("heed.bash", heed::cli::bash_completion());
}
