#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/os/files.hpp"
#include "base/os/process.hpp"

namespace heed {

/// Holds what the system knows of a file, beyond what std::filesystem tells.
struct FileStatus {
  struct Time {
    int64_t seconds = 0;
    int64_t nanoseconds = 0;
  };

  bool is_regular = false;
  int64_t size = 0;
  /// The device and the inode together identify a file, under whatever name it is reached.
  uint64_t device = 0;
  uint64_t inode = 0;
  std::filesystem::perms permissions{};
  Time modified;
  /// Unlike `modified`, this time cannot be set back by a program.
  Time changed;
};

/// Follows symbolic links. Returns nothing if there is no such file, or if the stream is closed.
std::optional<FileStatus> file_status(const Path& path);
std::optional<FileStatus> file_status(StandardStream stream);

bool is_writable(const Path& path);

/// Owns the descriptor of a file, a pipe or a device. Nothing is buffered. A failure to open an input is the user's
/// fault and throws InputError; any other failure throws std::system_error.
class OpenFile {
 public:
  enum class IfMissing { fail, create };

  static OpenFile for_reading(const Path& path);
  static OpenFile for_appending(const Path& path, IfMissing if_missing);
  /// Each of these duplicates the descriptor, so that the stream itself stays open afterwards.
  static OpenFile standard_input();
  static OpenFile standard_output();
  /// Creates a private file named `stem` plus a random ending. Returns nothing if its folder cannot be written.
  static std::optional<OpenFile> with_unique_name(const Path& stem);

  OpenFile(OpenFile&& other) noexcept;
  OpenFile& operator=(OpenFile&& other) noexcept;
  ~OpenFile();

  /// Returns the path, or words such as "standard input".
  const Path& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  /// Returns 0 for anything but a regular file.
  int64_t size() const;

  /// Tells whether read() would return without waiting.
  bool has_input() const;
  /// Waits for input, and returns how many bytes it put in `buffer`. Only the end of the file gives 0.
  size_t read(std::span<char> buffer);
  /// Moves to a place in a regular file, counted from its start.
  void seek(int64_t position);

  void write(std::string_view bytes);
  void truncate(uint64_t size);
  /// Returns once what was written would survive a power cut.
  void sync();
  /// Takes an exclusive lock, which ends with this object or the process. Returns false only if another holds it: some
  /// cluster file systems have no locks, and that must not stop a run.
  bool try_lock();

 private:
  OpenFile(int descriptor, Path name);
  static OpenFile checked_input(int descriptor, const Path& name);

  int descriptor_;
  Path name_;
};

}  // namespace heed
