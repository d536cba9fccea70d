#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "tensor/kinds.hpp"

namespace heed::gpu {

/// One allocation on a card. Its handle is a CUdeviceptr or a cl_mem.
struct Memory {
  uint64_t handle = 0;
  size_t bytes = 0;
};

/// A kernel's argument is a buffer, or else the first `size` bytes of `bits`.
struct Argument {
  const Memory* memory = nullptr;
  uint64_t bits = 0;
  size_t size = 0;
};

/// Stands for `count` products c [m, n] = a [m, k] b [k, n] of row-major matrices.
struct Product {
  /// These count floats. The next product's matrix starts `step` further on.
  struct Matrix {
    const Memory* memory;
    int64_t offset;
    int stride;
    int64_t step;
    bool transposed;
  };

  Matrix a, b, c;
  int m, n, k, count;
  bool accumulate;
  Precision precision;
};

struct CardFacts {
  std::string name;
  /// This names the versions of all that could change a kernel's result.
  std::string software;
  double bytes = 0;
  /// OpenCL may also run on the processor.
  bool is_processor = false;
  bool has_tensor_cores = false;
  size_t largest_buffer = SIZE_MAX;
};

/// All that differs between CUDA and OpenCL on the host. Calls take effect in their order, and one thread makes them at
/// a time. A failure throws std::runtime_error.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual const CardFacts& facts() const = 0;
  /// Returns 0 if the card has no room.
  virtual uint64_t allocate(size_t bytes) = 0;
  /// Waits for the work that uses the memory, and never throws.
  virtual void release(uint64_t handle) = 0;
  /// These two return once the host's bytes may be used again. The offset counts bytes.
  virtual void write(const Memory& to, size_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(const Memory& from, size_t offset, std::span<std::byte> bytes) = 0;
  /// `kernel` is a literal, and so may be known by its address.
  virtual void launch(const char* kernel, int groups, std::span<const Argument> arguments) = 0;
  virtual void multiply(const Product& product) = 0;
};

/// Returns the source of all kernels.
const std::string& kernel_source();

// If a library, a driver or any card is missing, these throw InputError with the cure.
int count_cuda_cards();
std::unique_ptr<Driver> open_cuda(int card);
int count_opencl_cards();
std::unique_ptr<Driver> open_opencl(int card);

}  // namespace heed::gpu
