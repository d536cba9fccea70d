// This file is frozen. It records the order and the padding of release 0.1.0, and must not follow the models' code.
#include "checkpoint/format_1.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>
#include <vector>

namespace heed {
namespace {

/// Names were ordered like the entries of a dictionary, with their dotted words as letters and this as the alphabet.
/// Layers went by their numbers.
// clang-format off
constexpr auto format_1_words = std::to_array<std::string_view>({
    "embedding", "source_embedding", "target_embedding", "output", "encoder", "decoder",
    "positions", "final_norm", "attention", "window", "combine", "layers", "feed_output", "feed_context",
    "self", "cross", "ffn", "self_norm", "cross_norm", "ffn_norm", "convolution", "norm",
    "forward", "backward", "input", "state", "bridge",
    "qkv", "score", "concat", "bilinear", "product", "minus", "mixer", "key", "query", "kv", "in", "out", "hidden", "v",
    "gain", "weight", "bias"});
// clang-format on

/// Each parameter started at a multiple of this many floats.
constexpr size_t format_1_alignment = 16;

std::optional<std::vector<int>> format_1_sort_key(std::string_view name) {
  std::vector<int> key;
  while (!name.empty()) {
    const std::string_view word = name.substr(0, name.find('.'));
    name.remove_prefix(std::min(word.size() + 1, name.size()));
    auto rank = static_cast<int>(std::ranges::find(format_1_words, word) - format_1_words.begin());
    const bool is_known = rank < std::ssize(format_1_words);
    if (!is_known && std::from_chars(word.data(), word.data() + word.size(), rank).ec != std::errc()) return {};
    key.push_back(rank);
  }
  return key;
}

}  // namespace

std::optional<Format1Layout> format_1_layout(const ParameterTable& table) {
  std::map<std::vector<int>, const ParameterInfo*> in_order;
  for (const ParameterInfo& parameter : table.entries()) {
    const std::optional<std::vector<int>> key = format_1_sort_key(parameter.name);
    if (!key) return {};
    in_order[*key] = &parameter;
  }
  Format1Layout layout;
  for (const auto& [key, parameter] : in_order) {
    layout.offsets[parameter->name] = layout.size;
    layout.size += round_up(parameter->size(), format_1_alignment);
  }
  return layout;
}

}  // namespace heed
