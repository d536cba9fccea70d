#include "tensor/workspace.hpp"

namespace heed {
namespace {

/// Owns a piece of the pool, which goes back when its last tensor is gone.
struct Lease {
  Lease(MemoryPool& from, size_t size) : pool(&from), bytes(size), piece(from.take(size)) {}
  ~Lease() { pool->give_back(piece, bytes); }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  MemoryPool* pool;
  size_t bytes;
  MemoryPool::Piece piece;
};

/// The wrapper keeps the allocator from passing itself on to the list.
struct HeldList {
  explicit HeldList(List<int>&& own) : values(std::move(own)) {}

  List<int> values;
};

}  // namespace

Workspace::Workspace(std::unique_ptr<Backend> backend)
    : backend_(std::move(backend)),
      pool_(*backend_),
      small_objects_({.max_blocks_per_chunk = 32, .largest_required_pool_block = size_t{1} << 18U}) {}

Tensor Workspace::tensor(int rows, int cols, ElementType type) {
  auto lease = share<Lease>(pool_, size_of(type) * rows * cols);
  const auto offset = static_cast<ptrdiff_t>(lease->piece.offset / size_of(type));
  const View view{lease->piece.buffer, offset, rows, cols, cols, type};
  return Tensor(view, std::move(lease));
}

Tensor Workspace::scratch(size_t floats) {
  // The floats go in rows, because one dimension is an int.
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

Tensor Workspace::rows_at(const View& x, const Indices& indices) {
  Tensor result = tensor(indices.count(), x.cols);
  run("gather")->gather(x, indices, result);
  return result;
}

Tensor Workspace::upload(std::span<const float> values, int cols) {
  Tensor result = tensor(static_cast<int>(values.size() / cols), cols);
  backend_->upload(std::as_bytes(values), result);
  return result;
}

View Workspace::constant(std::span<const float> values, int cols) {
  return constants_.try_emplace(values.data(), *backend_, values, cols).first->second.view();
}

Indices Workspace::indices(List<int>&& values) {
  auto owner = share<HeldList>(std::move(values));
  const IndexView view(owner->values);
  return {view, std::move(owner)};
}

Indices Workspace::indices(std::span<const int> values) {
  List<int> copied = list<int>();
  copied.assign(values.begin(), values.end());
  return indices(std::move(copied));
}

Indices Workspace::counting(int count, int step) {
  List<int> values = list<int>(count);
  for (int i = 0; i < count; ++i) values[i] = i * step;
  return indices(std::move(values));
}

}  // namespace heed
