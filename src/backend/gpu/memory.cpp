// Allocations, and copies between the host and the card.
#include <algorithm>

#include "backend/gpu/backend.hpp"
#include "base/error.hpp"

namespace heed::gpu {
namespace {

/// Returns the same memory as 32-bit words.
View as_words(const View& view) {
  const int each = view.type == ElementType::float64 ? 2 : 1;
  return {view.buffer, each * view.offset, view.rows, each * view.cols, each * view.stride};
}

}  // namespace

int GpuBackend::element_groups(int rows, int cols) {
  // This many fill any card, and each thread of a larger matrix takes several elements.
  constexpr int64_t most_groups = 8192;
  const int64_t elements = int64_t{rows} * cols;
  expect(elements < (int64_t{1} << 32) - most_groups * group_threads,
         "a matrix on a card must have under 2^32 elements");
  return static_cast<int>(std::min(ceil_div<int64_t>(elements, group_threads), most_groups));
}

Buffer GpuBackend::allocate(size_t bytes) {
  constexpr size_t line = 16;
  const size_t lines = ceil_div(bytes, line * sizeof(float));
  auto* const buffer = reinterpret_cast<Buffer>(queue_.allocate(lines * line * sizeof(float)));
  constexpr size_t lines_at_once = size_t{1} << 26U;
  for (size_t first = 0; first < lines; first += lines_at_once)
    fill({buffer, static_cast<ptrdiff_t>(first * line), static_cast<int>(std::min(lines - first, lines_at_once)), line,
          line},
         0);
  return buffer;
}

void GpuBackend::release(Buffer buffer, size_t /*bytes*/) { queue_.release(reinterpret_cast<Memory*>(buffer)); }

void GpuBackend::upload(std::span<const std::byte> from, const View& to) {
  // What a step sends goes with its lists. Weights are sent at once.
  constexpr size_t largest_staged = size_t{1} << 20U;
  const View words = as_words(to);
  if (from.size() > largest_staged && to.contiguous()) return queue_.write(words, from);
  each_element("copy_words", words, Queue::HostMatrix{from, words.cols}, words);
}

void GpuBackend::download(const View& from, std::span<std::byte> to) {
  View words = as_words(from);
  if (words.size() == 0) return;
  if (!words.contiguous()) {
    const View dense = own_matrix(words.rows, words.cols);
    each_element("copy_words", dense, words, dense);
    words = dense;
  }
  queue_.read(words, to.first(sizeof(float) * words.size()));
}

View GpuBackend::own_matrix(int rows, int cols) {
  const size_t size = std::max<size_t>(static_cast<size_t>(rows) * cols, 1);
  if (!own_ || own_->all().size() < size) own_.emplace(*this, size + size / 8);
  return own_->view(0, rows, cols);
}

void GpuBackend::add_up(const View& parts, const Target& total) {
  queue_.launch("add_up", 1, parts.cols, parts, as_words(total.view), total.accumulate);
}

}  // namespace heed::gpu
