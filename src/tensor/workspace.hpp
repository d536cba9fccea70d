#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <memory_resource>
#include <string_view>

#include "base/error.hpp"
#include "tensor/backend.hpp"
#include "tensor/device_buffer.hpp"
#include "tensor/memory_pool.hpp"
#include "tensor/tensor.hpp"

namespace heed {

struct KernelTime {
  double seconds = 0;
  int64_t calls = 0;
};

/// Gives access to the back end for one expression, which is timed if `time` is not null.
class KernelCall {
 public:
  KernelCall(Backend& backend, KernelTime* time) : backend_(&backend), time_(time) {
    if (time_ != nullptr) start_ = std::chrono::steady_clock::now();
  }
  ~KernelCall() {
    if (time_ == nullptr) return;
    time_->seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    ++time_->calls;
  }
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;

  Backend* operator->() const { return backend_; }

 private:
  Backend* backend_;
  KernelTime* time_;
  std::chrono::steady_clock::time_point start_;
};

/// One worker's back end and memory. It must outlive all that it hands out.
class Workspace {
 public:
  explicit Workspace(std::unique_ptr<Backend> backend);

  Backend& backend() { return *backend_; }
  MemoryPool& pool() { return pool_; }

  /// run("name")->kernel(...) calls a kernel, and books its time under that name. The name must be a literal.
  KernelCall run(std::string_view name) { return {*backend_, profiling_ ? &profile_[name] : nullptr}; }
  void start_profile() { profiling_ = true; }
  const std::map<std::string_view, KernelTime>& profile() const { return profile_; }

  // Matrices on the device

  /// Returns a contiguous [rows, cols] matrix whose values are not initialised.
  Tensor tensor(int rows, int cols, ElementType type = ElementType::float32);
  Tensor tensor_like(const View& shape) { return tensor(shape.rows, shape.cols); }
  /// Returns at least this many floats, for a kernel's own use.
  Tensor scratch(size_t floats);
  Tensor filled(int rows, int cols, float value);
  Tensor copy(const View& x);
  /// Returns [indices, x.cols], whose row i is x[indices[i]], or zeros for a negative index.
  Tensor rows_at(const View& x, const Indices& indices);

  // From the host to the device

  /// Copies `values` into a matrix of `cols` columns.
  Tensor upload(std::span<const float> values, int cols);
  /// Does the same only once, for values that a model keeps unchanged. They are known again by their address.
  View constant(std::span<const float> values, int cols);
  /// Takes over a list, for kernels to read.
  Indices indices(List<int>&& values);
  Indices indices(std::span<const int> values);
  /// Returns 0, step, 2 step, and so on.
  Indices counting(int count, int step = 1);

  // From the device to the host

  /// Returns the elements of x, row after row. This waits for the device, so each call site gives a name of its own,
  /// under which the profile shows it.
  template <typename Element = float>
  List<Element> download(std::string_view name, const View& x) {
    expect(x.type == element_type<Element>(), "download: the element type differs");
    List<Element> values = list<Element>(x.size());
    run(name)->download(x, std::as_writable_bytes(std::span(values)));
    return values;
  }

  // Small objects on the host, which take nothing from the heap once a step is warm

  template <typename Item>
  List<Item> list(size_t size = 0) {
    return List<Item>(size, &small_objects_);
  }
  template <typename Object, typename... Args>
  std::shared_ptr<Object> share(Args&&... args) {
    return std::allocate_shared<Object>(std::pmr::polymorphic_allocator<>(&small_objects_),
                                        std::forward<Args>(args)...);
  }

 protected:
  void forget_constants() { constants_.clear(); }

 private:
  std::unique_ptr<Backend> backend_;
  MemoryPool pool_;
  std::pmr::unsynchronized_pool_resource small_objects_;
  std::map<const float*, DeviceCopy> constants_;
  bool profiling_ = false;
  std::map<std::string_view, KernelTime> profile_;
};

}  // namespace heed
