#pragma once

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

// One source file each. main.cpp lists them.
NamedCommand train_command();
NamedCommand translate_command();
NamedCommand evaluate_command();
NamedCommand score_command();
NamedCommand average_command();
NamedCommand info_command();
NamedCommand import_command();
NamedCommand export_command();

}  // namespace heed::cli
