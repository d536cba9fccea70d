#pragma once

#include <span>
#include <vector>

#include "translate/translator.hpp"

namespace heed {

struct PartRequest {
  Part part;
  std::vector<int> prefix;
  uint64_t key = 0;
  /// Set if the model gave no text, so that the source stands in for it.
  bool copied = false;
};

/// Takes a batch from ids to text on one thread.
class PartSearch {
 public:
  PartSearch(Searcher& searcher, const Tokenizers& tokenizers, const TranslateOptions& options)
      : searcher_(searcher), tokenizers_(tokenizers), options_(options) {}

  /// Fills results[i] from requests[i] for each i of `indices`.
  void run(std::span<PartRequest> requests, std::span<const int> indices, std::span<TranslatedPart> results) const;

 private:
  /// Those with visible text, without repeats unless they are samples.
  std::vector<Translation> to_text(const Part& part, std::span<const Hypothesis> hypotheses, size_t most) const;
  void add_details(const Part& part, const Hypothesis& hypothesis, Translation& translation) const;
  Translation find_visible(PartRequest& request) const;

  Searcher& searcher_;
  const Tokenizers& tokenizers_;
  const TranslateOptions& options_;
};

/// Each id's label, as plots show it.
std::vector<std::string> piece_labels(const Tokenizer& tokenizer, std::span<const int> ids);

}  // namespace heed
