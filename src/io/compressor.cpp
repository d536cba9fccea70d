#include "io/compressor.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <stdexcept>
#include <utility>

#include "base/error.hpp"
#include "io/file_kinds.hpp"
#include "text/unicode.hpp"

namespace heed {

Compressor::Compressor(const Path& name) : archive_(nullptr, archive_write_free) {
  const std::string ending = ascii_lowercase(name.extension().string());
  if (ending != ".zip" && is_archive_name(name)) {
    refuse("{} is the name of an archive, which heed does not write; end it in .gz, .bz2, .xz, .zst or .zip alone",
           name.string());
  }
  if (ending != ".zip" && without_compression_ending(name) == name) return;
  archive_.reset(archive_write_new());
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  if (!archive_ || !entry) throw std::bad_alloc();
  archive* const writer = archive_.get();
  check(ending == ".zip" ? archive_write_set_format_zip(writer) : archive_write_set_format_raw(writer));
  if (ending == ".bz2") check(archive_write_add_filter_bzip2(writer));
  if (ending == ".xz") check(archive_write_add_filter_xz(writer));
  if (ending.starts_with(".zst")) check(archive_write_add_filter_zstd(writer));
  if (ending == ".gz") {
    check(archive_write_add_filter_gzip(writer));
    // The same text should give the same file.
    check(archive_write_set_options(writer, "gzip:!timestamp"));
  }
  check(archive_write_set_bytes_per_block(writer, 0));
  const auto collect = [](archive*, void* packed, const void* bytes, size_t size) noexcept -> la_ssize_t {
    try {
      static_cast<std::string*>(packed)->append(static_cast<const char*>(bytes), size);
      return static_cast<la_ssize_t>(size);
    } catch (const std::bad_alloc&) {
      return ARCHIVE_FATAL;
    }
  };
  check(archive_write_open(writer, &packed_, nullptr, collect, nullptr));
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_entry_set_perm(entry.get(), 0644);
  archive_entry_set_pathname(entry.get(), name.stem().c_str());
  check(archive_write_header(writer, entry.get()));
}

std::string_view Compressor::pack(std::string_view bytes) {
  if (!archive_) return bytes;
  if (!bytes.empty()) check(archive_write_data(archive_.get(), bytes.data(), bytes.size()));
  return given_ = std::exchange(packed_, {});
}

std::string_view Compressor::finish() {
  if (archive_) check(archive_write_close(archive_.get()));
  return packed_;
}

void Compressor::check(int64_t status) const {
  if (status >= 0) return;
  const char* const cause = archive_error_string(archive_.get());
  throw std::runtime_error(fmt::format("cannot compress the output: {}", cause == nullptr ? "out of memory" : cause));
}

}  // namespace heed
