#pragma once

#include <array>
#include <memory>
#include <string>

#include "cli/options.hpp"

namespace heed::cli {

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Options& options) = 0;
  /// Fails by throwing: InputError gives exit status 2, and anything else 1.
  virtual void run() = 0;
};

struct NamedCommand {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> command;
};

// One source file each.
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
NamedCommand serve_command();

/// In the order of the help text.
inline auto all_commands() {
  return std::array{init_command(),    train_command(),     translate_command(), evaluate_command(),
                    compare_command(), attention_command(), serve_command(),     score_command(),
                    average_command(), import_command(),    export_command(),    info_command()};
}

}  // namespace heed::cli
