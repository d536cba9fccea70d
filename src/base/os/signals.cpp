#include "base/os/signals.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <ctime>

namespace heed {
namespace {

// A signal handler can reach nothing but globals.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::atomic<bool> gentle = false;
std::atomic<bool> raised = false;
std::atomic<int> first_signal = 0;
std::atomic<int64_t> first_second = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void on_stop_signal(int number) {
  if (!gentle) _exit(128 + number);
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (!raised) {
    first_second = now.tv_sec;
    first_signal = number;
    raised = true;
  } else if (number == SIGINT && now.tv_sec > first_second + 1) {
    // Only a later signal counts, because `timeout` and job schedulers deliver one signal twice.
    _exit(128 + number);
  }
}

void set_handler(int number, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

}  // namespace

void handle_signals() {
  set_handler(SIGINT, on_stop_signal);
  set_handler(SIGTERM, on_stop_signal);
  set_handler(SIGPIPE, SIG_IGN);
  set_handler(SIGXFSZ, SIG_IGN);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  const bool under_nohup = hangup.sa_handler == SIG_IGN;
  if (!under_nohup) set_handler(SIGHUP, on_stop_signal);
}

void stop_gently() { gentle = true; }

const std::atomic<bool>& stop_flag() { return raised; }

int stop_signal() { return first_signal; }

void exit_after(int seconds) {
  set_handler(SIGALRM, [](int /*number*/) { _exit(128 + first_signal); });
  alarm(seconds);
}

int broken_pipe_signal() { return SIGPIPE; }

}  // namespace heed
