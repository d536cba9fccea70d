#pragma once

#include <vector>

#include "backend/host_backend.hpp"

namespace heed {

/// Says which instructions add a short dot product to each 32-bit lane.
struct DotInstructions {
  /// These take four bytes, as VNNI and ARM's SDOT do.
  bool bytes = false;
  /// These take two bfloat16 numbers, as AVX-512 BF16 and ARM's BFDOT do.
  bool pairs = false;
};

/// Holds the part of the CPU back end that is the same for every instruction set: working memory and plain copies.
class SharedKernels : public HostBackend {
 public:
  SharedKernels(int threads, DotInstructions dots) : threads_(threads), dots_(dots) {}

  void gather(const View& table, const IndexView& indices, const View& out) override;
  void scatter(const View& rows, const IndexView& indices, const View& table) override;

 protected:
  int threads() const { return threads_; }
  DotInstructions dots() const { return dots_; }

  enum class Use { kernel, quantised };
  /// Returns aligned memory that lasts until the next call for the same `use`.
  float* temporary(size_t floats, Use use = Use::kernel);

 private:
  struct alignas(64) Line {
    float values[16];
  };

  int threads_;
  DotInstructions dots_;
  std::vector<Line> kernel_memory_;
  std::vector<Line> quantised_memory_;
};

}  // namespace heed
