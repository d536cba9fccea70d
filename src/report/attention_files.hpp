#pragma once

#include <optional>
#include <span>
#include <string>

#include "translate/pair_attention.hpp"

// These make the files of `heed attention`. Layers and heads count from 1 in all of them.
namespace heed {

struct AttentionChoice {
  std::optional<AttentionKind> kind;
  std::optional<int> layer;
  std::optional<int> head;
  bool mean_of_heads = false;
};

/// Drops the maps of other kinds and layers. Refuses a choice that the model does not have.
void keep_chosen(std::span<PairAttention> pairs, const AttentionChoice& choice);

/// Gives one object, with the list `sentences`.
std::string attention_json(std::span<const PairAttention> pairs);

std::string attention_page(std::span<const PairAttention> pairs, const std::string& model_name);

/// Draws a row for each sentence and layer, with the chosen heads side by side.
std::string attention_figure(std::span<const PairAttention> pairs, const AttentionChoice& choice);

}  // namespace heed
