#include "io/zip_file.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "io/archive_source.hpp"

namespace heed {

std::vector<ZipMember> read_zip(std::string_view bytes, const std::string& name, size_t most_bytes) {
  ArchiveSource archive(memory_source(bytes, name), Packing::zip);
  std::vector<ZipMember> members;
  size_t room = most_bytes;
  while (const std::optional<Member> member = archive.next_member()) {
    std::string content;
    const auto stated = static_cast<size_t>(member->size);
    content.reserve(std::min({stated, room, bytes.size()}) + ByteSource::block_size);
    while (stated <= room && content.size() <= room && archive.read(content)) {
    }
    if (std::max(stated, content.size()) > room)
      refuse("{} unpacks to over {} bytes, which is the limit for it", name, most_bytes);
    room -= content.size();
    if (content.size() < ByteSource::block_size) content.shrink_to_fit();
    members.push_back({member->name.string(), std::move(content)});
  }
  return members;
}

std::map<std::string, std::string> unzip(std::string_view bytes, const std::string& name, size_t most_bytes) {
  std::map<std::string, std::string> members;
  for (ZipMember& member : read_zip(bytes, name, most_bytes)) members[member.name] = std::move(member.content);
  return members;
}

std::string write_zip(std::span<const std::pair<std::string_view, std::string_view>> files) {
  // Deflating never adds more than this, with the headers.
  size_t room = 1024;
  for (const auto& [name, content] : files) room += content.size() + content.size() / 100 + 2 * name.size() + 1024;
  std::string packed(room, '\0');
  size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  if (!zip || !entry) throw std::bad_alloc();
  const auto check = [&](int64_t status) {
    if (status < ARCHIVE_WARN)
      throw std::runtime_error(fmt::format("cannot make a zip file: {}", archive_error_string(zip.get())));
  };
  check(archive_write_set_format_zip(zip.get()));
  check(archive_write_set_bytes_per_block(zip.get(), 0));
  check(archive_write_open_memory(zip.get(), packed.data(), packed.size(), &used));
  for (const auto& [name, content] : files) {
    archive_entry_set_pathname(entry.get(), std::string(name).c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(content));
    check(archive_write_header(zip.get(), entry.get()));
    check(archive_write_data(zip.get(), content.data(), content.size()));
  }
  check(archive_write_close(zip.get()));
  packed.resize(used);
  packed.shrink_to_fit();
  return packed;
}

}  // namespace heed
