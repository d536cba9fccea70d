#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace heed {

/// Computes the 64-bit XXH3 hash. It is the same on every machine and version, so it may be stored. Chain calls through
/// `seed`.
uint64_t hash(std::span<const std::byte> bytes, uint64_t seed = 0);

inline uint64_t hash(std::string_view text, uint64_t seed = 0) { return hash(std::as_bytes(std::span(text)), seed); }

}  // namespace heed
