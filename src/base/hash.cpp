#include "base/hash.hpp"

#include <xxhash.h>

#include <algorithm>
#include <memory>

namespace heed {

uint64_t hash(std::span<const std::byte> bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

uint64_t hash_in_parts(std::span<const std::byte> bytes, size_t part_size,
                       const std::function<void(std::span<const std::byte>)>& done) {
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(), XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_64bits_reset(state.get());
  for (size_t first = 0; first < bytes.size(); first += part_size) {
    const std::span<const std::byte> part = bytes.subspan(first, std::min(part_size, bytes.size() - first));
    XXH3_64bits_update(state.get(), part.data(), part.size());
    done(part);
  }
  return XXH3_64bits_digest(state.get());
}

}  // namespace heed
