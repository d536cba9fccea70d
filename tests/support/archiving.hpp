#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <map>
#include <string>

namespace heed::testing {

using Files = std::map<std::string, std::string>;

/// The files in the kind of archive that `name` ends in, such as "a.zip" or "a.tar.xz".
inline std::string archived(const Files& files, const std::string& name) {
  size_t room = 1U << 16U;
  for (const auto& [path, bytes] : files) room += 4096 + 2 * bytes.size();
  std::string packed(room, '\0');
  size_t used = 0;
  archive* const writer = archive_write_new();
  archive_write_set_format_filter_by_ext(writer, name.c_str());
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, packed.data(), packed.size(), &used);
  for (const auto& [path, bytes] : files) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, path.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644U);
    archive_entry_set_size(entry, std::ssize(bytes));
    archive_write_header(writer, entry);
    archive_write_data(writer, bytes.data(), bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return packed.substr(0, used);
}

}  // namespace heed::testing
