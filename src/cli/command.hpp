#pragma once

#include <array>
#include <memory>
#include <string>

namespace CLI {  // NOLINT(readability-identifier-naming): this is CLI11's name
class App;
}  // namespace CLI

namespace heed::cli {

class Command {
 public:
  virtual ~Command() = default;
  /// Adds the command's options to `app`. They write to this object's members, so it must outlive the parsing.
  virtual void declare(CLI::App& app) = 0;
  /// Fails by throwing: InputError gives exit status 2, and anything else 1.
  virtual void run() = 0;
};

struct NamedCommand {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> command;
};

// Each is defined in its own source file.
NamedCommand init_command();
NamedCommand train_command();
NamedCommand translate_command();
NamedCommand evaluate_command();
NamedCommand score_command();
NamedCommand average_command();
NamedCommand info_command();
NamedCommand import_command();
NamedCommand export_command();
NamedCommand compare_command();
NamedCommand attention_command();
NamedCommand align_command();
NamedCommand analyze_command();
NamedCommand serve_command();

/// The help text and the man page list the commands in this order.
inline auto all_commands() {
  return std::array{init_command(),      train_command(),  translate_command(), evaluate_command(), compare_command(),
                    attention_command(), align_command(),  analyze_command(),   serve_command(),    score_command(),
                    average_command(),   import_command(), export_command(),    info_command()};
}

}  // namespace heed::cli
