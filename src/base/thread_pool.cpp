#include "base/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <utility>

#include "base/log.hpp"

namespace heed {

ThreadPool::ThreadPool(int size) {
  helpers_.reserve(std::max(size - 1, 0));
  try {
    for (int member = 1; member < size; ++member) helpers_.emplace_back([this, member] { serve(member); });
  } catch (const std::system_error&) {
    static std::atomic<bool> warned = false;
    if (warned.exchange(true)) return;
    log::warn("the system lets no more threads start, so heed uses fewer than it was asked to; {}", thread_limit_cure);
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  started_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::run_erased(const void* job, Call call) {
  {
    const std::scoped_lock lock(mutex_);
    job_ = job;
    call_ = call;
    working_ = size();
    ++round_;
  }
  started_.notify_all();
  perform(0);
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [this] { return working_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(int member) {
  for (uint64_t done = 0;; ++done) {
    {
      std::unique_lock lock(mutex_);
      started_.wait(lock, [&] { return closing_ || round_ > done; });
      if (closing_) return;
    }
    perform(member);
  }
}

void ThreadPool::perform(int member) {
  std::exception_ptr failure;
  try {
    call_(job_, member);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  if (failure && !failure_) failure_ = failure;
  if (--working_ == 0) finished_.notify_one();
}

}  // namespace heed
