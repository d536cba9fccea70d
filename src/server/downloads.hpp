#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>

#include "server/http.hpp"
#include "server/service.hpp"

namespace heed {

/// Keeps translated files in memory until they are old, so that no upload ever reaches the disk. It is thread-safe.
class Downloads {
 public:
  /// The oldest files make way for a new one once all come to over `room` bytes.
  Downloads(std::chrono::seconds lifetime, size_t room) : lifetime_(lifetime), room_(room) {}

  /// Returns the last part of the file's address, which cannot be guessed.
  std::string add(TranslatedFile file);
  /// Throws HttpError if there is no such file.
  HttpResponse fetch(std::string_view address);
  void drop_expired();

 private:
  struct Entry {
    std::string token;
    std::chrono::steady_clock::time_point expiry;
    TranslatedFile file;
  };

  std::chrono::seconds lifetime_;
  size_t room_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
  size_t used_ = 0;
};

}  // namespace heed
