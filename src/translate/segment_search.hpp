#pragma once

#include <span>
#include <vector>

#include "search/searcher.hpp"
#include "translate/options.hpp"
#include "translate/routes.hpp"

namespace heed {

struct SegmentRequest {
  /// Makes the translation begin with this text. Returns false if it is too long.
  bool begin_with(std::string_view text);
  SearchRequest to_search() const;

  Segment segment;
  const Route* route = nullptr;
  uint64_t key = 0;
  bool is_verbatim = false;
  /// The prefix is cleaned, and has stand-ins. Its ids leave out what the model cannot spell.
  std::string prefix;
  std::vector<int> prefix_ids;

  bool is_done = false;
  bool needs_review = false;
  bool was_split = false;
  int tries = 0;

  /// There are none if the model gave no text, and the source then stands in for it.
  std::vector<Alternative> alternatives;
  /// This is the best as the model wrote it.
  std::string draft;
  std::vector<std::string> warnings;
  /// This is set if the model's numbers were not finite.
  bool broken = false;
};

/// Takes a batch from ids to text on one thread.
class SegmentSearch {
 public:
  SegmentSearch(Searcher& searcher, const DecodeOptions& options) : searcher_(searcher), options_(options) {}

  /// Either all of them have constraints, or none has.
  void run(std::span<SegmentRequest* const> requests) const;

 private:
  /// Keeps the hypotheses that have visible text, and drops repeats unless they are samples.
  void take(SegmentRequest& request, std::span<const TokenHypothesis> hypotheses, size_t most) const;
  void check(SegmentRequest& request, const TokenHypothesis& best) const;
  void find_visible(SegmentRequest& request) const;

  Searcher& searcher_;
  const DecodeOptions& options_;
};

/// Returns the tokens of a search as encode() would give them, after the tag of their language if there is one.
std::vector<int> with_tag(const Tokenizer& target, std::vector<int> found);

/// Gives each id's label, as plots show it.
std::vector<std::string> piece_labels(const Tokenizer& tokenizer, std::span<const int> ids);

}  // namespace heed
