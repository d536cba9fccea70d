#include "base/os/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace heed {
namespace {

constexpr size_t huge_page = size_t{2} << 20U;

size_t whole_huge_pages(size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

}  // namespace

void* allocate_pages(size_t bytes) {
  const size_t size = whole_huge_pages(bytes);
  void* mapped = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = whole_huge_pages(address) - address;
  std::byte* aligned = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(aligned + size, huge_page - lead);
  madvise(aligned, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return aligned;
}

void release_pages(void* memory, size_t bytes) { munmap(memory, whole_huge_pages(bytes)); }

void discard_pages(void* memory, size_t bytes) { madvise(memory, bytes, MADV_DONTNEED); }

}  // namespace heed
