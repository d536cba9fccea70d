#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace heed {

/// Starts a thread that the server cannot do without, or throws an error that names the cure.
std::thread start_server_thread(std::function<void()> work);

/// Gives each connection a thread. They start as they are needed, and connections wait once no more can.
class ConnectionThreads {
 public:
  explicit ConnectionThreads(size_t most);
  ~ConnectionThreads() { finish(); }
  ConnectionThreads(const ConnectionThreads&) = delete;
  ConnectionThreads& operator=(const ConnectionThreads&) = delete;

  /// Only the thread that made this object may call add() and finish().
  void add(std::function<void()> connection);
  /// Waits until every connection has ended.
  void finish();
  /// Tells whether a connection waits for another to end.
  bool is_crowded();

 private:
  void grow();
  void work();

  size_t most_;
  bool warned_ = false;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> waiting_;
  /// This counts the connections that wait or are served.
  size_t open_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace heed
