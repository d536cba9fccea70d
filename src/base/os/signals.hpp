#pragma once

#include <atomic>

namespace heed {

/// A stop signal (SIGINT, SIGTERM, SIGHUP) ends the process at once, with status 128 + the signal, and a closed pipe or
/// a file-size limit becomes an ordinary write error.
void handle_signals();

/// From now on a stop signal only raises stop_flag(), for a command that has work to save. Ctrl-C pressed again a
/// moment later still ends the process.
void stop_gently();

const std::atomic<bool>& stop_flag();

/// Returns the signal that raised the flag, or 0.
int stop_signal();

/// Ends the process so many seconds from now, whatever it is doing, with the status of the signal that raised the flag.
void exit_after(int seconds);

/// Returns SIGPIPE's number. heed ignores that signal, but exits as if it had not.
int broken_pipe_signal();

}  // namespace heed
