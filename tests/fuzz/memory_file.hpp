#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/files.hpp"

namespace heed {

/// Calls read(path) on a file in memory that holds the bytes. A refusal is a right answer.
template <typename Read>
void read_or_refuse(const uint8_t* data, size_t size, const Read& read) {
  log::set_level(log::Level::error);
  const int file = memfd_create("input", MFD_CLOEXEC);
  const Path path = fmt::format("/proc/self/fd/{}", file);
  write_all(file, {reinterpret_cast<const char*>(data), size}, path);
  try {
    read(path);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
  }
  close(file);
}

}  // namespace heed
