#pragma once

#include <memory>

#include "io/byte_source.hpp"

namespace heed {

/// Unpacks gzip with zlib. libarchive cannot stand in: it ignores the checksum, so that damaged text passes as sound,
/// and it drops what follows padding without a word.
std::unique_ptr<ByteSource> gzip_source(std::unique_ptr<ByteSource> packed);

}  // namespace heed
