#include "io/zip_archive.hpp"

#include <zip.h>

#include "base/error.hpp"

namespace heed {
namespace {

// Weights hardly compress, and PyTorch does not try.
constexpr uint64_t largest_zip_expansion = 16;

zip_t* open_archive(std::string_view bytes) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip_t* archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive != nullptr) return archive;
  zip_source_free(source);
  refuse("it is a damaged zip file, perhaps cut short ({})", cause);
}

}  // namespace

ZipArchive::ZipArchive(std::string_view bytes)
    : archive_(open_archive(bytes), zip_discard), bytes_allowed_(largest_zip_expansion * bytes.size()) {}

std::vector<std::string> ZipArchive::names() const {
  std::vector<std::string> names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    if (const char* name = zip_get_name(archive_.get(), i, 0)) names.emplace_back(name);
  }
  return names;
}

std::string ZipArchive::read(const std::string& name) {
  zip_stat_t status;
  if (zip_stat(archive_.get(), name.c_str(), 0, &status) != 0) refuse("it lacks the member {}", name);
  if (status.size > bytes_allowed_) refuse("it unpacks to over {} times its size", largest_zip_expansion);
  bytes_allowed_ -= status.size;

  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(zip_fopen(archive_.get(), name.c_str(), 0),
                                                                 zip_fclose);
  std::string bytes(status.size, '\0');
  // The CRC is checked by the read that meets the end.
  char beyond = 0;
  if (!member || zip_fread(member.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(member.get(), &beyond, 1) != 0) {
    refuse("its member {} is damaged", name);
  }
  return bytes;
}

}  // namespace heed
