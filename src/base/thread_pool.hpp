#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/os/process.hpp"

namespace heed {

inline constexpr const char* thread_limit_cure = "raise the limit on processes (ulimit -u) or on memory (ulimit -v)";

/// Returns one member's share of `threads`. The shares differ by at most one, and none is left over.
inline int thread_share(int member, int members, int threads) {
  return threads / members + (member < threads % members ? 1 : 0);
}

/// Keeps threads that run one job together. They sleep between jobs, so a busy machine slows them only in proportion,
/// and each may open an OpenMP region of its own inside a kernel.
class ThreadPool {
 public:
  /// The pool is smaller, with a warning, if the system refuses some of its threads.
  explicit ThreadPool(int size);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int size() const { return static_cast<int>(helpers_.size()) + 1; }

  /// Calls job(member) once for each member, the caller being member 0, and waits. Rethrows a member's exception.
  template <typename Job>
  void run(const Job& job) {
    run_erased(&job, [](const void* erased, int member) { (*static_cast<const Job*>(erased))(member); });
  }

 private:
  using Call = void (*)(const void*, int);
  void run_erased(const void* job, Call call);
  void serve(int member);
  void perform(int member);

  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const void* job_ = nullptr;
  Call call_ = nullptr;
  uint64_t round_ = 0;
  int working_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

}  // namespace heed
