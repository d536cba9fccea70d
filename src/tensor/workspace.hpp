#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <memory_resource>
#include <string_view>

#include "tensor/backend.hpp"
#include "tensor/memory_pool.hpp"
#include "tensor/tensor.hpp"

namespace heed {

struct KernelTime {
  double seconds = 0;
  int64_t calls = 0;
};

/// Access to the back end for one expression, which is timed if `time` is not null.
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

  /// run("name")->kernel(...) books the kernel's time under that name, which is a literal.
  KernelCall run(std::string_view name) { return {*backend_, profiling_ ? &profile_[name] : nullptr}; }
  void start_profile() { profiling_ = true; }
  const std::map<std::string_view, KernelTime>& profile() const { return profile_; }

  /// Not initialised.
  Tensor tensor(int rows, int cols);
  Tensor tensor_like(const View& shape) { return tensor(shape.rows, shape.cols); }
  /// At least this many floats, for a kernel's own use.
  Tensor scratch(size_t floats);
  Tensor filled(int rows, int cols, float value);
  Tensor copy(const View& x);
  Tensor upload(std::span<const float> values, int cols);
  List<float> download(const View& x);

  template <typename Item>
  List<Item> list(size_t size = 0) {
    return List<Item>(size, &small_objects_);
  }
  template <typename Object, typename... Args>
  std::shared_ptr<Object> share(Args&&... args) {
    return std::allocate_shared<Object>(std::pmr::polymorphic_allocator<>(&small_objects_),
                                        std::forward<Args>(args)...);
  }
  Indices indices(List<int>&& values);
  /// 0, step, 2 step, ...
  Indices counting(int count, int step = 1);

 private:
  std::unique_ptr<Backend> backend_;
  MemoryPool pool_;
  std::pmr::unsynchronized_pool_resource small_objects_;
  bool profiling_ = false;
  std::map<std::string_view, KernelTime> profile_;
};

}  // namespace heed
