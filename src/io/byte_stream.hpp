#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/archive_source.hpp"

namespace heed {

/// Reads the bytes of a file, a FIFO or standard input (the path "-"), and unpacks them as their first bytes require.
/// A path may go on into an archive as into a folder, as "corpus.zip/train.en" does. An archive that holds only one
/// file of data stands for that file.
class ByteStream {
 public:
  explicit ByteStream(const Path& path);
  /// `bytes` must outlive the stream.
  ByteStream(std::string_view bytes, std::string name);

  /// Lists the regular files in the archive at `path`. Returns nothing if it is no archive.
  static std::optional<std::vector<Member>> members(const Path& path);

  /// Appends some bytes, perhaps none. It waits at most once, for plain or gzipped bytes. Returns false at the end.
  bool read(std::string& bytes);
  /// Tells whether read() would return without waiting.
  bool ready() const { return unwrapped_ ? source_->ready() : source_->can_look_further(); }

  const std::string& name() const { return source_->name(); }
  /// If the path goes on into an office document, this is the rest of it, such as a sheet's name.
  const Path& part() const { return inside_; }
  /// Returns the share of the file that has been given out, if its size is known.
  std::optional<double> progress() const { return source_->progress(); }

 private:
  Packing look();
  void unwrap(Packing packing);
  void enter_archive(Packing packing);

  std::unique_ptr<ByteSource> source_;
  /// This much of the path has been followed, and `inside_` is the rest.
  Path reached_;
  Path inside_;
  bool can_reopen_ = false;
  int layers_ = 0;
  bool unwrapped_ = false;
};

/// Returns the start of `path` that is a file on the disk: the archive if it names a member, and otherwise itself.
Path file_on_disk(const Path& path);

}  // namespace heed
