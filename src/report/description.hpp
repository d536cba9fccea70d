#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "checkpoint/model_folder.hpp"

// These put models and runs in words, for logs and for `heed info`.
namespace heed {

using Facts = std::vector<std::pair<std::string, std::string>>;

/// Gives text such as "dim 128; encoder: transformer, 4 layers, 4 heads, FFN 256; decoder: gru, 1 layer".
std::string describe_layers(const ModelConfig& model);

/// Names the score with which the decoder reads the source, and its formula. Self-attention and positions follow if
/// they are not the standard ones.
Facts describe_attention(const ModelConfig& model);

Facts describe_build(int threads);
Facts describe_model(const SavedModel& model);
/// Gives a line for each direction with its prefix, or for each language with its tag. Tabs part the fields.
std::string list_languages(const SavedModel& model);

/// Holds the time that training spent in one kernel, or on one other task.
struct ProfileEntry {
  std::string name;
  /// The time is summed over threads.
  double seconds;
  int64_t calls;
};

/// Gives a line for each fact, in two columns.
std::string format_facts(const Facts& facts);
std::string format_profile(std::span<const ProfileEntry> profile);

}  // namespace heed
