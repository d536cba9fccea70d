#include "backend/cpu/host_backend.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace heed {
namespace {

constexpr size_t huge_page = size_t{2} << 20U;

}  // namespace

// Huge pages spare the strided walks of a matrix product their TLB misses, and a launch most of its page faults.
void* HostBackend::allocate(size_t bytes) {
  const size_t size = round_up(bytes, huge_page);
  void* mapped = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = round_up<uintptr_t>(address, huge_page) - address;
  std::byte* aligned = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(aligned + size, huge_page - lead);
  madvise(aligned, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return aligned;
}

void HostBackend::release(void* memory, size_t bytes) { munmap(memory, round_up(bytes, huge_page)); }

void HostBackend::discard(void* memory, size_t bytes) { madvise(memory, bytes, MADV_DONTNEED); }

void HostBackend::upload(std::span<const float> from, const View& to) {
  for (int i = 0; i < to.rows; ++i) std::copy_n(from.data() + ptrdiff_t{i} * to.cols, to.cols, to.row(i));
}

void HostBackend::download(const View& from, std::span<float> to) {
  for (int i = 0; i < from.rows; ++i) std::copy_n(from.row(i), from.cols, to.data() + ptrdiff_t{i} * from.cols);
}

void HostBackend::gather(const View& table, std::span<const int> indices, const View& out) {
  for (int i = 0; i < out.rows; ++i) {
    if (indices[i] < 0) {
      std::fill_n(out.row(i), out.cols, 0.0F);
    } else {
      std::copy_n(table.row(indices[i]), out.cols, out.row(i));
    }
  }
}

void HostBackend::scatter(const View& rows, std::span<const int> indices, const View& table) {
  for (int i = 0; i < rows.rows; ++i) std::copy_n(rows.row(i), rows.cols, table.row(indices[i]));
}

float* HostBackend::temporary(size_t floats, Use use) {
  std::vector<Line>& memory = use == Use::kernel ? kernel_memory_ : quantised_memory_;
  const size_t lines = floats / std::size(Line{}.values) + 1;
  if (memory.size() < lines) memory.resize(lines);
  return reinterpret_cast<float*>(memory.data());
}

}  // namespace heed
