#pragma once

#include <vector>

#include "backend/host_backend.hpp"

namespace heed {

/// Holds the part of the CPU back end that is the same for every instruction set: working memory and plain copies.
class SharedKernels : public HostBackend {
 public:
  SharedKernels(int threads, bool has_byte_dots) : threads_(threads), has_byte_dots_(has_byte_dots) {}

  void gather(const View& table, const IndexView& indices, const View& out) override;
  void scatter(const View& rows, const IndexView& indices, const View& table) override;

 protected:
  int threads() const { return threads_; }
  /// Tells whether one instruction multiplies bytes and adds them to 32-bit sums, as VNNI and ARM's SDOT do.
  bool has_byte_dots() const { return has_byte_dots_; }

  enum class Use { kernel, quantised };
  /// Returns aligned memory that lasts until the next call for the same `use`.
  float* temporary(size_t floats, Use use = Use::kernel);

 private:
  struct alignas(64) Line {
    float values[16];
  };

  int threads_;
  bool has_byte_dots_;
  std::vector<Line> kernel_memory_;
  std::vector<Line> quantised_memory_;
};

}  // namespace heed
