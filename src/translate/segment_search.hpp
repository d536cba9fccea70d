#pragma once

#include <span>
#include <vector>

#include "translate/translator.hpp"

namespace heed {

struct SegmentRequest {
  Segment segment;
  /// These have the frames of the segment's languages.
  const Tokenizers* tokenizers = nullptr;
  std::vector<int> prefix;
  uint64_t key = 0;
  /// This is set if the model gave no text, so that the source stands in for it.
  bool copied = false;
  /// This is set if the source stands in because the model's numbers were not finite.
  bool broken = false;
};

/// Takes a batch from ids to text on one thread.
class SegmentSearch {
 public:
  SegmentSearch(Searcher& searcher, const Tokenizers& tokenizers, const DecodeOptions& options)
      : searcher_(searcher), tokenizers_(tokenizers), options_(options) {}

  /// Fills results[i] from requests[i] for each i of `indices`.
  void run(std::span<SegmentRequest> requests, std::span<const int> indices,
           std::span<TranslatedSegment> results) const;

 private:
  /// Keeps the hypotheses that have visible text, and drops repeats unless they are samples.
  std::vector<Alternative> to_text(const SegmentRequest& request, std::span<const TokenHypothesis> hypotheses,
                                   size_t most) const;
  void add_details(const SegmentRequest& request, const TokenHypothesis& hypothesis, Alternative& translation) const;
  Alternative find_visible(SegmentRequest& request) const;

  Searcher& searcher_;
  const Tokenizers& tokenizers_;
  const DecodeOptions& options_;
};

/// Returns the tokens of a search as encode() would give them, after the tag of their language if there is one.
std::vector<int> with_tag(const Tokenizer& target, std::vector<int> found);

/// Gives each id's label, as plots show it.
std::vector<std::string> piece_labels(const Tokenizer& tokenizer, std::span<const int> ids);

}  // namespace heed
