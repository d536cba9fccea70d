#pragma once

#include <fmt/format.h>

#include <functional>
#include <string_view>
#include <utility>

/// Messages go to stderr. spdlog stays behind this header, which keeps builds quick.
namespace heed::log {

enum class Level { info, warning, error };

void write(Level level, std::string_view message);
/// Ignores any Redirect, so that a sink can pass a message on.
void write_to_stderr(Level level, std::string_view message);
/// Drops messages below `level`.
void set_level(Level level);

using Sink = std::function<void(Level, std::string_view)>;
/// From now on, what any thread would write to stderr goes to `sink`, unless that is empty.
void replace_stderr(Sink sink);

/// While it lives, this thread's messages go to `sink` and not to stderr.
class Redirect {
 public:
  explicit Redirect(Sink sink);
  ~Redirect();
  Redirect(const Redirect&) = delete;
  Redirect& operator=(const Redirect&) = delete;

 private:
  Sink sink_;
  const Sink* outer_;
};

template <typename... Args>
void info(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::info, fmt::format(message, std::forward<Args>(args)...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::warning, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace heed::log
