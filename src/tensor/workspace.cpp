#include "tensor/workspace.hpp"

namespace heed {
namespace {

struct Piece {
  Piece(MemoryPool& from, size_t size) : pool(&from), bytes(size), memory(from.take(size)) {}
  ~Piece() { pool->give_back(memory, bytes); }
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;

  MemoryPool* pool;
  size_t bytes;
  std::byte* memory;
};

}  // namespace

Workspace::Workspace(std::unique_ptr<Backend> backend)
    : backend_(std::move(backend)),
      pool_(*backend_),
      small_objects_({.max_blocks_per_chunk = 32, .largest_required_pool_block = size_t{1} << 18U}) {}

Tensor Workspace::tensor(int rows, int cols) {
  auto piece = share<Piece>(pool_, sizeof(float) * rows * cols);
  const View view = dense(reinterpret_cast<float*>(piece->memory), rows, cols);
  return Tensor(view, std::move(piece));
}

Tensor Workspace::scratch(size_t floats) {
  // In rows, because one dimension is an int.
  constexpr size_t width = 16;
  return tensor(static_cast<int>(ceil_div(floats, width)), width);
}

Tensor Workspace::filled(int rows, int cols, float value) {
  Tensor result = tensor(rows, cols);
  run("fill")->fill(result, value);
  return result;
}

Tensor Workspace::copy(const View& x) {
  Tensor result = tensor_like(x);
  run("copy and add")->axpby(1, x, 0, result);
  return result;
}

Tensor Workspace::upload(std::span<const float> values, int cols) {
  Tensor result = tensor(static_cast<int>(values.size() / cols), cols);
  backend_->upload(values, result);
  return result;
}

List<float> Workspace::download(const View& x) {
  List<float> values = list<float>(x.size());
  backend_->download(x, values);
  return values;
}

Indices Workspace::counting(int count, int step) {
  List<int> values = list<int>(count);
  for (int i = 0; i < count; ++i) values[i] = i * step;
  return indices(std::move(values));
}

Indices Workspace::indices(List<int>&& values) {
  const auto owner = share<List<int>>(std::move(values));
  return Indices(*owner, owner);
}

}  // namespace heed
