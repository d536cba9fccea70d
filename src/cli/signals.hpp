#pragma once

#include <atomic>

namespace heed::cli {

/// A stop signal (SIGINT, SIGTERM, SIGHUP) ends the process at once, with status 128 + the signal, and a closed pipe or
/// a file-size limit becomes an ordinary write error.
void handle_signals();

/// From now on a stop signal only raises stop_flag(), for a command that has work to save. Ctrl-C pressed again a
/// moment later still ends the process.
void stop_gently();

const std::atomic<bool>& stop_flag();

/// The signal that raised the flag, or 0.
int stop_signal();

}  // namespace heed::cli
