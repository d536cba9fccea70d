#pragma once

#include "base/vocabulary_shape.hpp"
#include "config/config.hpp"

namespace heed {

struct Workload {
  Config config;
  VocabularyShape vocabulary;
  int threads = 1;
  /// Pieces in the longest training sentence.
  int longest = 1;

  /// An estimate of a run's peak.
  double bytes_needed() const;
};

/// The most that this process could get: the machine's memory, or less under a container's or a shell's limit.
double memory_limit();

/// Refuses work that needs more than `limit` bytes, naming the settings that save the most.
void check_memory(const Workload& work, double limit = memory_limit());

/// Hands the allocator's free pages back to the system, so that one phase's leftovers do not add to the next one's
/// peak.
void return_free_memory();

/// Such as "212 MiB" or "3.4 GiB".
std::string format_bytes(double bytes);

}  // namespace heed
