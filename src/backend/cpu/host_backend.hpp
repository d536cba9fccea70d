#pragma once

#include <vector>

#include "tensor/backend.hpp"

namespace heed {

/// The part of the CPU back end that is the same for every instruction set: memory and plain copies.
class HostBackend : public Backend {
 public:
  HostBackend(int threads, bool has_vnni) : threads_(threads), has_vnni_(has_vnni) {}

  void* allocate(size_t bytes) override;
  void release(void* memory, size_t bytes) override;
  void discard(void* memory, size_t bytes) override;
  void upload(std::span<const float> from, const View& to) override;
  void download(const View& from, std::span<float> to) override;
  void gather(const View& table, std::span<const int> indices, const View& out) override;
  void scatter(const View& rows, std::span<const int> indices, const View& table) override;

 protected:
  int threads() const { return threads_; }
  /// Whether one instruction multiplies bytes and adds them to 32-bit sums.
  bool has_vnni() const { return has_vnni_; }

  /// Aligned memory that lasts until the next call for the same `use`.
  enum class Use { kernel, quantised };
  float* temporary(size_t floats, Use use = Use::kernel);

 private:
  struct alignas(64) Line {
    float values[16];
  };

  int threads_;
  bool has_vnni_;
  std::vector<Line> kernel_memory_;
  std::vector<Line> quantised_memory_;
};

}  // namespace heed
