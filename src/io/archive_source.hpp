#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "io/byte_source.hpp"
#include "io/file_kinds.hpp"

struct archive;

namespace heed {

/// An archive or a folder with more files than this is refused.
constexpr size_t most_members = 100'000;

struct Member {
  Path name;
  /// A zip file in a pipe may not tell the size, which is then 0.
  int64_t size = 0;
};

/// Unpacks with libarchive: a tar or zip archive, one member after another, or bzip2, xz or zstd data. A fault throws
/// InputError.
class ArchiveSource : public ByteSource {
 public:
  ArchiveSource(std::unique_ptr<ByteSource> packed, Packing packing);

  /// Moves to the archive's next regular file, whose bytes read() then gives. Returns nothing at the end.
  std::optional<Member> next_member();

  int64_t fetched() const override { return packed_->fetched(); }
  std::optional<double> progress() const override;

 protected:
  bool pull(std::string& bytes) override;
  bool can_pull() const override { return packed_->ready(); }
  /// Tells whether the archive can be read only from front to back.
  bool is_streamed() const { return !packed_->size(); }

 private:
  void open();
  bool unpack(std::string& bytes);
  bool is_archive() const { return packing_ == Packing::tar || packing_ == Packing::zip; }
  int64_t supply();
  int64_t jump(int64_t position);
  void check_end();
  void check(int64_t status) const;
  [[noreturn]] void refuse_cut() const;
  template <typename Step>
  static int64_t guarded(void* self, const Step& step);

  std::unique_ptr<ByteSource> packed_;
  Packing packing_;
  std::string block_;
  /// This is where `block_` ends in the packed bytes.
  int64_t position_ = 0;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  size_t members_ = 0;
  bool inside_member_ = false;
  int64_t member_size_ = 0;
  int64_t member_given_ = 0;
  int64_t unpacked_ = 0;
};

}  // namespace heed
