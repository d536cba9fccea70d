#include <new>
#include <system_error>

#include "backend/registry.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/signals.hpp"
#include "cli/parser.hpp"

namespace heed::cli {
namespace {

constexpr int failed = 1;
constexpr int bad_input = 2;
constexpr int signalled = 128;

int run(int count, const char* const* arguments) {
  const auto commands = all_commands();
  if (Command* command = parse_arguments(commands, count, arguments)) command->run();
  return stop_signal() != 0 ? signalled + stop_signal() : 0;
}

int report(const char* message, int status) {
  log::write(log::Level::error, message);
  return status;
}

}  // namespace
}  // namespace heed::cli

int main(int count, char** arguments) {
  using namespace heed::cli;
  heed::handle_signals();
  struct Cards {
    ~Cards() { heed::close_cards(); }
  } const closed_at_the_end;
  try {
    return run(count, arguments);
  } catch (const heed::InputError& error) {
    return report(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of memory; try fewer --threads, or smaller batches", failed);
  } catch (const std::system_error& error) {
    // The reader has seen enough, as `head` does.
    if (error.code() == std::errc::broken_pipe) return signalled + heed::broken_pipe_signal();
    return report(error.what(), failed);
  } catch (const std::exception& error) {
    return report(error.what(), failed);
  }
}
