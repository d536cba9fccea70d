#pragma once

#include <optional>
#include <vector>

#include "evaluate/evaluation.hpp"
#include "evaluate/gold_links.hpp"
#include "models/heads.hpp"
#include "translate/loading.hpp"

namespace heed {

struct HeadFacts : Head {
  /// Masking this head alone raises the loss of the references by this many nats for a piece.
  double loss_increase = 0;
  /// This is in bits, as a mean over the queries.
  double entropy = 0;
  /// This share of the queries give their most weight to the key at `offset` from their own position, and no other
  /// offset has more (Voita et al. 2019).
  double positional = 0;
  int offset = 0;
  /// With gold links, a head that attends to the source has an error rate at the step that writes a piece, and one at
  /// the step that reads it.
  std::optional<double> aer_writing;
  std::optional<double> aer_reading;
};

struct PrunedScore {
  size_t removed = 0;
  double bleu = 0;
  double loss = 0;
};

struct HeadStudy {
  std::string model;
  std::string test_name;
  size_t sentences = 0;
  std::string bleu_signature;
  std::vector<HeadFacts> heads;
  /// The heads are removed in the order of their loss_increase. The first entry is the whole model's.
  std::vector<PrunedScore> pruning;
  /// With gold links, this is the error rate of all the heads together, as `heed align` joins them.
  std::optional<double> aer;
};

/// `gold` is empty, or has an entry for each sentence of `test`.
HeadStudy study_heads(const Path& model, LoadSettings loading, const TestSet& test, std::span<const GoldLinks> gold,
                      BleuTokenizer tokenizer);

}  // namespace heed
