#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace heed {

/// Computes the 64-bit XXH3 hash. It is the same on every machine and version, so it may be stored. Chain calls through
/// `seed`.
uint64_t hash(std::span<const std::byte> bytes, uint64_t seed = 0);

/// Gives the same hash, and calls done(part) after each part of `part_size` bytes.
uint64_t hash_in_parts(std::span<const std::byte> bytes, size_t part_size,
                       const std::function<void(std::span<const std::byte>)>& done);

inline uint64_t hash(std::string_view text, uint64_t seed = 0) { return hash(std::as_bytes(std::span(text)), seed); }

}  // namespace heed
