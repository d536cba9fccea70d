#include "io/archive_source.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <cstdio>

#include "base/error.hpp"

namespace heed {
namespace {

/// libarchive gives names in the locale's encoding, and in the default locale it drops those that are not ASCII.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);  // NOLINT(misc-misplaced-const)
    outer_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(outer_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  locale_t outer_;
};

std::string_view packing_name(Packing packing) {
  if (packing == Packing::tar) return "tar archive";
  if (packing == Packing::zip) return "zip archive";
  if (packing == Packing::bzip2) return "bzip2 data";
  return packing == Packing::xz ? "xz data" : "zstd data";
}

}  // namespace

// An exception must not pass through libarchive's C frames.
template <typename Step>
int64_t ArchiveSource::guarded(void* self, const Step& step) {
  auto& source = *static_cast<ArchiveSource*>(self);
  try {
    return source.failure_ ? ARCHIVE_FATAL : step(source);
  } catch (...) {
    source.failure_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

ArchiveSource::ArchiveSource(std::unique_ptr<ByteSource> packed, Packing packing)
    : ByteSource(packed->name()),
      packed_(std::move(packed)),
      packing_(packing),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  archive* const reader = archive_.get();
  if (packing == Packing::bzip2) archive_read_support_filter_bzip2(reader);
  if (packing == Packing::xz) archive_read_support_filter_xz(reader);
  if (packing == Packing::zstd) archive_read_support_filter_zstd(reader);
  if (!is_archive()) archive_read_support_format_raw(reader);
  if (packing == Packing::tar) archive_read_support_format_tar(reader);
  if (packing == Packing::zip && is_streamed()) archive_read_support_format_zip_streamable(reader);
  if (packing == Packing::zip && !is_streamed()) archive_read_support_format_zip_seekable(reader);
  open();
  if (is_archive()) return;
  if (archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE) refuse_cut();
  archive_entry* whole = nullptr;
  check(archive_read_next_header(reader, &whole));
}

void ArchiveSource::open() {
  archive* const reader = archive_.get();
  archive_read_set_callback_data(reader, this);
  archive_read_set_read_callback(reader, [](archive*, void* data, const void** block) -> la_ssize_t {
    return guarded(data, [&](ArchiveSource& self) {
      const int64_t count = self.supply();
      *block = self.block_.data();
      return count;
    });
  });
  if (is_archive() && !is_streamed()) {
    archive_read_set_seek_callback(reader, [](archive*, void* data, la_int64_t offset, int whence) -> la_int64_t {
      return guarded(data, [&](ArchiveSource& self) -> int64_t {
        const int64_t size = *self.packed_->size();
        const int64_t origin = whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? self.position_ : size);
        return offset < -origin || offset > size - origin ? ARCHIVE_FATAL : self.jump(origin + offset);
      });
    });
    archive_read_set_skip_callback(reader, [](archive*, void* data, la_int64_t wanted) -> la_int64_t {
      return guarded(data, [&](ArchiveSource& self) {
        const int64_t from = self.position_;
        return self.jump(from + std::clamp<int64_t>(*self.packed_->size() - from, 0, wanted)) - from;
      });
    });
  }
  const int status = archive_read_open1(reader);
  // A zip file's list of members is at its end.
  if (status < 0 && !failure_ && packing_ == Packing::zip) refuse_cut();
  check(status);
}

int64_t ArchiveSource::supply() {
  block_.clear();
  while (block_.empty() && packed_->read(block_)) {
  }
  position_ += std::ssize(block_);
  return std::ssize(block_);
}

int64_t ArchiveSource::jump(int64_t position) {
  packed_->seek(position);
  return position_ = position;
}

std::optional<Member> ArchiveSource::next_member() {
  const Utf8Locale locale;
  restart();
  while (true) {
    // libarchive would unpack a streamed member to find its end, and not count the bytes.
    for (std::string skipped; inside_member_ && is_streamed() && unpack(skipped);) skipped.clear();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    inside_member_ = status != ARCHIVE_EOF;
    if (status == ARCHIVE_EOF) break;
    // A warning is about a detail such as the owner's name.
    if (status != ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) check(status);
    if (++members_ > most_members) refuse("{} has over {} members; unpack those that are needed", name(), most_members);
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_pathname(entry) == nullptr) continue;
    member_size_ = archive_entry_size(entry);
    member_given_ = 0;
    const Path member = Path(archive_entry_pathname(entry)).relative_path().lexically_normal();
    if (member.has_filename() && member != ".") return Member{member, member_size_};
  }
  check_end();
  return std::nullopt;
}

bool ArchiveSource::pull(std::string& bytes) {
  if (unpack(bytes)) return true;
  if (!is_archive()) check_end();
  return false;
}

bool ArchiveSource::unpack(std::string& bytes) {
  const size_t held = bytes.size();
  bytes.resize(held + block_size);
  const int64_t count = archive_read_data(archive_.get(), &bytes[held], block_size);
  bytes.resize(held + std::max<int64_t>(count, 0));
  check(count);
  member_given_ += count;
  unpacked_ += count;
  check_growth(name(), fetched(), unpacked_);
  inside_member_ = count > 0;
  return count > 0;
}

// libarchive takes a tar file that is cut between members for whole, and stops at bytes that it does not know.
void ArchiveSource::check_end() {
  check(ARCHIVE_OK);
  const int64_t used = archive_filter_bytes(archive_.get(), -1);
  if (packing_ == Packing::tar && used == archive_read_header_position(archive_.get())) refuse_cut();
  if (packing_ == Packing::zip && !is_streamed()) return;
  // Reading on to the end also lets a layer below check its sum.
  block_.erase(0, std::max<int64_t>(std::ssize(block_) - (position_ - used), 0));
  do {
    if (packing_ != Packing::zip && block_.find_first_not_of('\0') != std::string::npos) {
      refuse("{} is damaged: other bytes follow the end of its {}; copy or download it again", name(),
             packing_name(packing_));
    }
  } while (supply() > 0);
}

void ArchiveSource::check(int64_t status) const {
  if (failure_) std::rethrow_exception(failure_);
  if (status >= 0) return;
  const char* const message = archive_error_string(archive_.get());
  const std::string_view cause = message == nullptr ? "no cause is given" : message;
  // libarchive crashes on this question if it could not tell the format, and open() has refused such a zip file.
  if (packing_ == Packing::zip && archive_read_has_encrypted_entries(archive_.get()) > 0) {
    refuse("{} has a password; unpack it first", name());
  }
  if (packed_->ended() && (packing_ != Packing::zip || is_streamed())) refuse_cut();
  refuse(
      "{} is damaged, or packed in a rare way: its {} cannot be read ({}); copy or download it again, or unpack it "
      "first",
      name(), packing_name(packing_), cause.substr(0, cause.find('\n')));
}

void ArchiveSource::refuse_cut() const {
  refuse("{} is cut short: its {} ends early; copy or download it again", name(), packing_name(packing_));
}

std::optional<double> ArchiveSource::progress() const {
  if (member_size_ > 0) return static_cast<double>(member_given_) / static_cast<double>(member_size_);
  const std::optional<double> taken = packed_->progress();
  if (!taken || position_ == 0) return taken;
  return *taken * static_cast<double>(archive_filter_bytes(archive_.get(), -1)) / static_cast<double>(position_);
}

}  // namespace heed
