#pragma once

#include "base/os/files.hpp"

namespace heed {

/// Keeps a folder open, so that what is written later goes to it even if it is renamed and another takes its name.
class HeldFolder {
 public:
  /// Creates the folder if need be, and refuses a file.
  explicit HeldFolder(Path name);
  ~HeldFolder();
  HeldFolder(const HeldFolder&) = delete;
  HeldFolder& operator=(const HeldFolder&) = delete;

  /// Returns a path to write through, which leads to the folder for as long as this object lives. It means nothing to
  /// a user, so show present_name() of it.
  const Path& path() const { return path_; }
  /// Returns the name that was given, or the new one if the folder has been renamed. Throws if it has been deleted.
  Path name() const;
  /// Takes an exclusive lock, which ends with this object or the process. Refuses if another holds it.
  void lock();
  [[noreturn]] void refuse_as_in_use() const;

 private:
  Path name_;
  int descriptor_;
  Path path_;
};

/// Gives the ordinary name that a path in a HeldFolder has now, and any other path as it is. Throws if that folder has
/// been deleted.
Path present_name(const Path& path);

/// These two do what std::filesystem's do, but their errors give present names.
void make_folders(const Path& path);
void remove_file(const Path& path);

}  // namespace heed
