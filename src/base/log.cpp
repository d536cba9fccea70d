#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <atomic>
#include <forward_list>
#include <memory>
#include <mutex>

#include "base/os/process.hpp"

namespace heed::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("heed", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    // On a terminal, a message takes the place of any progress bar.
    made.set_pattern(std::string(is_terminal(StandardStream::error) ? "\r\033[K" : "") + "%H:%M:%S %^%l%$: %v");
    return made;
  }();
  return instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  if (level == Level::info) return spdlog::level::info;
  return level == Level::warning ? spdlog::level::warn : spdlog::level::err;
}

const Sink*& thread_sink() {
  thread_local const Sink* sink = nullptr;
  return sink;
}

std::atomic<const Sink*>& replacement() {
  static std::atomic<const Sink*> sink = nullptr;
  return sink;
}

}  // namespace

// What a sink logs itself goes where messages went before, so a sink can keep a message and also pass it on.
Redirect::Redirect(Sink sink)
    : sink_([this, sink = std::move(sink)](Level level, std::string_view message) {
        thread_sink() = outer_;
        sink(level, message);
        thread_sink() = &sink_;
      }),
      outer_(std::exchange(thread_sink(), &sink_)) {}

Redirect::~Redirect() { thread_sink() = outer_; }

void write(Level level, std::string_view message) {
  thread_sink() != nullptr ? (*thread_sink())(level, message) : write_to_stderr(level, message);
}

void write_to_stderr(Level level, std::string_view message) {
  const Sink* sink = replacement();
  if (sink == nullptr) return logger().log(to_spdlog(level), spdlog::string_view_t(message.data(), message.size()));
  if (logger().should_log(to_spdlog(level))) (*sink)(level, message);
}

// Every sink is kept, because another thread may still be in an earlier one.
void replace_stderr(Sink sink) {
  static std::mutex mutex;
  static std::forward_list<Sink> kept;
  const std::scoped_lock lock(mutex);
  replacement() = sink ? &kept.emplace_front(std::move(sink)) : nullptr;
}

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

}  // namespace heed::log
