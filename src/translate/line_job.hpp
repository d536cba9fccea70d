#pragma once

#include <string>
#include <vector>

#include "translate/glossary.hpp"
#include "translate/options.hpp"
#include "translate/segment_search.hpp"

namespace heed {

/// Says how the lines of one direction are read.
struct LineRules {
  const Route* route = nullptr;
  /// If this is null, lines go to the model verbatim.
  const SpanFinder* span_finder = nullptr;
  const Glossary* glossary = nullptr;
  const Memory* memory = nullptr;
  /// The model learnt from lines of up to this many sentences. It is 0 if that is unknown.
  int trained_sentences = 0;
};

/// Takes one line from its text to segments, and from their translations to its own. Between the two, the caller has
/// each request searched that is not done, and calls review(), until none is left.
class LineJob {
 public:
  /// The line's text begins at byte `start`, after any language tag. `options` must outlive this.
  LineJob(const SourceLine& line, size_t start, const LineRules& rules, const DecodeOptions& options);

  std::vector<SegmentRequest>& requests() { return requests_; }
  /// Asks again, in a safer way, for the segments that have lost a number or a sentence.
  void review();
  /// `failure` is the warning for a model whose numbers are not finite.
  TranslatedLine finish(const std::string& failure);

 private:
  bool is_verbatim() const { return rules_.span_finder == nullptr; }
  void mask_line(bool has_codes);
  bool should_split(Stretch stretch) const;
  Stretch with_whole_spans(Stretch stretch) const;
  Segment make_segment(Stretch stretch) const;
  std::vector<SegmentRequest> requests_for(std::vector<Segment> segments);
  bool has_lost_a_sentence(const SegmentRequest& request) const;

  LineRules rules_;
  const DecodeOptions* options_;
  std::string line_;
  size_t start_ = 0;
  std::string prefix_;
  int64_t number_;
  std::vector<Span> spans_;
  /// This is the line with a word for each span that is one, and with spaces for all else that is not language.
  std::string masked_;
  std::vector<SegmentRequest> requests_;
  std::vector<std::string> warnings_;
};

}  // namespace heed
