#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/files.hpp"

namespace heed {

/// Finds each member of a zip file where it lies, and checks its checksum, so that none need be held in memory. Returns
/// nothing if a member is compressed or the file is damaged. unzip() can then unpack it, or say what is wrong.
std::optional<std::map<std::string, std::string_view>> uncompressed_members(const MappedFile& file);

}  // namespace heed
