#pragma once

#include "base/os/process.hpp"
#include "base/vocabulary_shape.hpp"
#include "config/config.hpp"

namespace heed {

struct Workload {
  Config config;
  VocabularyShape vocabulary;
  int threads = 1;
  /// The longest training sentence has this many pieces.
  int longest = 1;
  /// The work then takes the card's memory, and not the host's.
  bool on_card = false;

  /// Estimates a run's peak.
  double bytes_needed() const;
};

/// Refuses work that needs more than `limit` bytes, naming the settings that save the most.
void check_memory(const Workload& work, double limit = memory_limit());

/// Gives text such as "212 MiB" or "3.4 GiB".
std::string format_bytes(double bytes);

}  // namespace heed
