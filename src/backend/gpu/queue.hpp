#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "tensor/kernel_arguments.hpp"

namespace heed::gpu {

inline const Memory* memory_of(const View& view) { return reinterpret_cast<const Memory*>(view.buffer); }

/// Holds the work for one card, from any thread.
///
/// A kernel's lists of integers are on the host. To send them all in one copy, the queue stages them, and holds back
/// every launch from the first that needs one until a result is read. Launches before that go straight to the card.
class Queue {
 public:
  explicit Queue(std::unique_ptr<Driver> driver);
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  const CardFacts& facts() const { return driver_->facts(); }

  /// The memory is not yet zeroed. Throws std::runtime_error, with the cure, if the card has no room.
  Memory* allocate(size_t bytes);
  void release(Memory* memory);
  /// The view is contiguous, and its offset and size count 32-bit words.
  void write(const View& to, std::span<const std::byte> bytes);
  void read(const View& from, std::span<std::byte> bytes);

  /// Some bytes of the host, which a kernel takes as a matrix of 32-bit words.
  struct HostMatrix {
    std::span<const std::byte> bytes;
    int cols;
  };
  /// A View is a MATRIX of the kernel, and a span of integers a LIST. Either counts as not given if it is empty.
  template <typename... Values>
  void launch(const char* kernel, int groups, const Values&... values) {
    if (groups == 0) return;
    const std::scoped_lock lock(mutex_);
    const size_t first = arguments_.size();
    (add(values), ...);
    submit({kernel, groups, first, arguments_.size() - first});
  }
  void multiply(const Product& product);

 private:
  /// A command with no kernel is a product.
  struct Command {
    const char* kernel;
    int groups;
    size_t first_argument;
    size_t argument_count;
    Product product;
  };

  void add(int value) { arguments_.push_back({nullptr, static_cast<uint32_t>(value), sizeof(value)}); }
  void add(bool value) { add(value ? 1 : 0); }
  void add(float value);
  void add(double value) = delete;
  void add(uint64_t value) { arguments_.push_back({nullptr, value, sizeof(value)}); }
  void add(const View& view);
  void add(const Target& target);
  void add(std::span<const int> list) { add_staged(std::as_bytes(list)); }
  void add(const HostMatrix& matrix);
  void add(const DropoutMask& mask);
  void add_place(const Memory* memory, int64_t offset);
  void add_staged(std::span<const std::byte> bytes);

  uint64_t allocate_or_throw(size_t bytes);
  void submit(const Command& command);
  void flush();
  void free_now(Memory* memory);

  std::unique_ptr<Driver> driver_;
  std::mutex mutex_;
  std::vector<Command> commands_;
  std::vector<Argument> arguments_;
  std::vector<std::byte> staged_;
  /// This finds bytes that are staged already, by their hash. Most lists serve every layer.
  std::unordered_map<uint64_t, size_t> staged_at_;
  Memory staging_;
  /// Commands that are held back may still use these.
  std::vector<Memory*> released_;
  size_t reserved_ = 0;
  /// Once work has been lost, nothing on the card can be trusted, least of all for a checkpoint.
  std::exception_ptr failure_;
};

}  // namespace heed::gpu
