#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "data/blob.hpp"

namespace heed {

/// A folder of prepared data, each file named by a hash of all that went into it. Processes may share it, and anyone
/// may empty it at any time.
class Cache {
 public:
  /// The least recently used files go when there is more than this, but never the newest few.
  struct Limits {
    uint64_t bytes = uint64_t{8} << 30U;
    size_t files = 300;
  };

  /// An empty `folder` stands for $XDG_CACHE_HOME/heed, or ~/.cache/heed.
  explicit Cache(const Path& folder) : Cache(folder, Limits()) {}
  Cache(Path folder, Limits limits);

  /// Returns what `produce` writes, now or in an earlier call with the same key.
  std::shared_ptr<const Blob> get(uint64_t key, const std::function<void(BlobWriter&)>& produce) const;

 private:
  void prune() const;

  Path folder_;
  Limits limits_;
};

/// The stamp changes whenever a regular file's contents do. Anything else, such as a FIFO, has none and is left unread.
std::optional<uint64_t> file_stamp(const Path& path);

}  // namespace heed
