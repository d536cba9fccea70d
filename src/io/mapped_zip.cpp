#include "io/mapped_zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <functional>
#include <memory>

#include "io/archive_source.hpp"

namespace heed {
namespace {

// libarchive hands out the bytes of an uncompressed member without copying them.
std::optional<std::span<const std::byte>> member_in_place(archive* zip, std::span<const std::byte> whole) {
  std::span<const std::byte> member = whole.first(0);
  while (true) {
    const void* data = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(zip, &data, &size, &offset);
    if (status != ARCHIVE_OK) return status == ARCHIVE_EOF ? std::optional(member) : std::nullopt;
    if (size == 0) continue;
    const auto* block = static_cast<const std::byte*>(data);
    if (std::less()(block, whole.data()) || std::less()(whole.data() + whole.size(), block + size)) return {};
    if (!member.empty() && block != member.data() + member.size()) return {};
    member = {member.empty() ? block : member.data(), member.size() + size};
  }
}

}  // namespace

std::optional<std::map<std::string, std::string_view>> uncompressed_members(const MappedFile& file) {
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
  if (!zip) throw std::bad_alloc();
  archive_read_support_format_zip_seekable(zip.get());
  if (archive_read_open_memory(zip.get(), file.bytes().data(), file.bytes().size()) != ARCHIVE_OK) return {};
  std::map<std::string, std::string_view> members;
  archive_entry* entry = nullptr;
  int status = ARCHIVE_OK;
  while ((status = archive_read_next_header(zip.get(), &entry)) == ARCHIVE_OK && members.size() < most_members) {
    const char* name = archive_entry_pathname(entry);
    const auto bytes = member_in_place(zip.get(), file.bytes());
    if (name == nullptr || !bytes) return {};
    members[name] = {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
    file.release(*bytes);
  }
  return status == ARCHIVE_EOF ? std::optional(std::move(members)) : std::nullopt;
}

}  // namespace heed
