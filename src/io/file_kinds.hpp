#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/os/files.hpp"

namespace heed {

enum class Packing { none, gzip, bzip2, xz, zstd, tar, zip };

/// Tells how a file is packed from its first bytes, or returns nothing if more are needed. A line end is enough to show
/// text, so a pipe is not kept waiting. An office document counts as unpacked, although it is a zip file.
std::optional<Packing> packing_of(std::string_view head, bool is_whole_file);

/// Refuses the file `name`, with the cure, if its first bytes show a well-known kind of file that is not text.
void refuse_if_not_text(std::string_view head, const std::string& name);

/// Removes an ending such as ".gz" or ".xz".
Path without_compression_ending(Path path);
bool is_archive_name(const Path& path);

/// Tells whether a part of `name` starts with a dot, or is the folder that macOS adds to zip files.
bool is_hidden(const Path& name);
/// Tells whether a file comes with data but is not data, as a README or a licence does.
bool is_paperwork(const Path& name);

/// Lists the first few names, to fit a message.
std::string some_names(std::span<const Path> names);

}  // namespace heed
