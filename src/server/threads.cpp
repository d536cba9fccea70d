#include "server/threads.hpp"

#include <stdexcept>
#include <system_error>
#include <utility>

#include "base/log.hpp"
#include "base/os/pages.hpp"
#include "base/thread_pool.hpp"

namespace heed {

std::thread start_server_thread(std::function<void()> work) {
  try {
    return std::thread(std::move(work));
  } catch (const std::system_error&) {
    throw std::runtime_error(
        fmt::format("the server cannot start a thread; use fewer --threads, or {}", thread_limit_cure));
  }
}

ConnectionThreads::ConnectionThreads(size_t most) : most_(most) {
  threads_.reserve(most);
  threads_.push_back(start_server_thread([this] { work(); }));
}

void ConnectionThreads::add(std::function<void()> connection) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(connection));
  if (++open_ > threads_.size() && threads_.size() < most_) grow();
  arrived_.notify_one();
}

void ConnectionThreads::finish() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  arrived_.notify_all();
  for (std::thread& thread : threads_) {
    if (thread.joinable()) thread.join();
  }
}

bool ConnectionThreads::is_crowded() {
  const std::scoped_lock lock(mutex_);
  return open_ > threads_.size();
}

void ConnectionThreads::grow() {
  try {
    // Under `ulimit -v`, stacks must not take the last of the address space, which translating needs.
    constexpr size_t spare_bytes = size_t{256} << 20U;
    release_pages(allocate_pages(spare_bytes), spare_bytes);
    threads_.emplace_back([this] { work(); });
  } catch (const std::exception&) {
    if (std::exchange(warned_, true)) return;
    log::warn("no more threads can start, so connections take turns on {}; {}", threads_.size(), thread_limit_cure);
  }
}

void ConnectionThreads::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    arrived_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const std::function<void()> connection = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    connection();
    lock.lock();
    --open_;
  }
}

}  // namespace heed
