#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

using Path = std::filesystem::path;

/// Throws std::system_error for `errno`, as "cannot ACTION PATH: reason".
[[noreturn]] void throw_os_error(std::string_view action, const Path& path);

/// Writes all of `bytes` to an open descriptor; `path` names it in an error.
void write_all(int descriptor, std::string_view bytes, const Path& path);

/// A file that appears whole, and synced, on commit() or not at all. Until then it is PATH.partial, or
/// PATH.partial-2 and so on while other writers have those. It keeps the permissions of a file that it replaces.
class AtomicFile {
 public:
  explicit AtomicFile(Path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Nothing is buffered, so write in large pieces.
  void write(std::string_view bytes);
  void write(std::span<const std::byte> bytes);
  void commit();

  /// Returns the names under which a writer of `path` deletes what killed writers have left.
  static std::vector<Path> swept_names(const Path& path);

 private:
  Path path_;
  Path partial_;
  int descriptor_;
};

void write_file(const Path& path, std::string_view bytes);

/// Returns the bytes as they are; users' text goes through io/lines.hpp instead. Throws InputError if the file cannot
/// be opened.
std::string read_file(const Path& path);

/// Maps a regular file read-only. Throws InputError if it cannot be opened.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::span<const std::byte> bytes() const { return {data_, size_}; }
  /// Lets a part that has been read leave this process's memory. It stays readable.
  void release(std::span<const std::byte> part) const;

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace heed
