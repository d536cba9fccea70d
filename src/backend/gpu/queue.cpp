#include "backend/gpu/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "base/hash.hpp"

namespace heed::gpu {
namespace {

constexpr size_t word_bytes = 4;

}  // namespace

Queue::Queue(std::unique_ptr<Driver> driver) : driver_(std::move(driver)) {
  constexpr size_t first_staging = size_t{1} << 18U;
  staging_ = {allocate_or_throw(first_staging), first_staging};
}

Queue::~Queue() {
  for (Memory* memory : released_) free_now(memory);
  driver_->release(staging_.handle);
}

uint64_t Queue::allocate_or_throw(size_t bytes) {
  const uint64_t handle = driver_->allocate(bytes);
  if (handle == 0) {
    throw std::runtime_error(
        fmt::format("{} is out of memory: heed holds {} MiB of its {:.0f}, and needs {} more in one piece. Lower "
                    "training.shard_tokens to "
                    "train, or --batch-size to translate, or stop what else uses the card",
                    facts().name, reserved_ >> 20U, facts().bytes / (1 << 20), (bytes >> 20U) + 1));
  }
  reserved_ += bytes;
  return handle;
}

Memory* Queue::allocate(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (!released_.empty()) flush();
  bytes = std::max(bytes, word_bytes);
  const uint64_t handle = allocate_or_throw(bytes);
  return new Memory{handle, bytes};
}

void Queue::free_now(Memory* memory) {
  driver_->release(memory->handle);
  reserved_ -= memory->bytes;
  delete memory;
}

void Queue::release(Memory* memory) {
  const std::scoped_lock lock(mutex_);
  commands_.empty() ? free_now(memory) : released_.push_back(memory);
}

void Queue::write(const View& to, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  flush();
  driver_->write(*memory_of(to), word_bytes * to.offset, bytes);
}

void Queue::read(const View& from, std::span<std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  flush();
  driver_->read(*memory_of(from), word_bytes * from.offset, bytes);
}

void Queue::multiply(const Product& product) {
  const std::scoped_lock lock(mutex_);
  submit({.product = product});
}

void Queue::add(float value) { add(std::bit_cast<int>(value)); }

void Queue::add_place(const Memory* memory, int64_t offset) {
  arguments_.push_back({memory, 0, sizeof(uint64_t)});
  add(static_cast<uint64_t>(offset));
}

void Queue::add(const View& view) {
  view ? add_place(memory_of(view), view.offset) : add_place(&staging_, -1);
  add(view.stride);
}

void Queue::add(const Target& target) {
  add(target.view);
  add(target.accumulate);
}

void Queue::add(const HostMatrix& matrix) {
  add_staged(matrix.bytes);
  add(matrix.cols);
}

void Queue::add(const DropoutMask& mask) {
  add(mask.rate == 0 ? IndexView() : mask.row_keys);
  add(mask.key);
  add(static_cast<int>((mask.rate - 0.5) * 4294967295.0));
  add(1 / (1 - mask.rate));
}

void Queue::add_staged(std::span<const std::byte> bytes) {
  if (bytes.empty()) return add_place(&staging_, -1);
  auto [known, is_new] = staged_at_.try_emplace(hash(bytes), staged_.size());
  size_t& place = known->second;
  if (is_new || place + bytes.size() > staged_.size() ||
      std::memcmp(&staged_[place], bytes.data(), bytes.size()) != 0) {
    place = staged_.size();
    staged_.insert(staged_.end(), bytes.begin(), bytes.end());
  }
  add_place(&staging_, static_cast<int64_t>(place / word_bytes));
}

void Queue::submit(const Command& command) {
  // A step of many shards would otherwise fill the host's memory, while the card had nothing to do.
  constexpr size_t most_staged = size_t{32} << 20U;
  constexpr size_t most_commands = size_t{1} << 15U;
  commands_.push_back(command);
  if (staged_.empty() || staged_.size() > most_staged || commands_.size() > most_commands) flush();
}

void Queue::flush() {
  try {
    if (!failure_ && staged_.size() > staging_.bytes) {
      const size_t bytes = staged_.size() + staged_.size() / 2;
      const Memory old = std::exchange(staging_, {allocate_or_throw(bytes), bytes});
      driver_->release(old.handle);
      reserved_ -= old.bytes;
    }
    if (!failure_ && !staged_.empty()) driver_->write(staging_, 0, staged_);
    for (const Command& command : failure_ ? std::span<const Command>() : commands_) {
      if (command.kernel == nullptr) {
        driver_->multiply(command.product);
      } else {
        driver_->launch(command.kernel, command.groups,
                        std::span(arguments_).subspan(command.first_argument, command.argument_count));
      }
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
  commands_.clear();
  arguments_.clear();
  if (!staged_.empty()) staged_at_.clear();
  staged_.clear();
  for (Memory* memory : std::exchange(released_, {})) free_now(memory);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace heed::gpu
