#include "translate/line_job.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/random.hpp"
#include "text/clean.hpp"
#include "text/codes.hpp"
#include "text/sentences.hpp"
#include "text/unicode.hpp"
#include "translate/output_checks.hpp"
#include "translate/segment_editor.hpp"

namespace heed {
namespace {

Stretch stretch_of(std::string_view part, std::string_view whole) {
  const size_t begin = part.data() - whole.data();
  return {begin, begin + part.size()};
}

size_t count_sentences(std::string_view text, const std::string& language) {
  return split_sentences(text, language).size();
}

}  // namespace

LineJob::LineJob(const SourceLine& line, size_t start, const LineRules& rules, const DecodeOptions& options)
    : rules_(rules), options_(&options), prefix_(line.prefix), number_(line.number) {
  const auto tidied = is_verbatim() ? clean_text : as_one_line;
  if (start > 0) line_ = std::string(trim(std::string_view(line.text).substr(0, start))) + ' ';
  start_ = line_.size();
  line_ += tidied(start > 0 ? trim(std::string_view(line.text).substr(start)) : line.text);
  const std::string_view text = trim(std::string_view(line_).substr(start_));
  if (is_blank(text)) {
    line_.clear();
    return;
  }
  if (const auto match = rules.memory != nullptr ? rules.memory->find(text) : std::nullopt) {
    requests_ = requests_for({{.in_line = stretch_of(text, line_), .text = match->target, .match = match}});
    return;
  }
  if (!is_verbatim()) mask_line(line.has_codes);

  // A tab parts the cells of a table.
  const std::string_view shape = is_verbatim() ? line_ : masked_;
  const LineCutter& cutter = rules.route->cutter;
  CutLine cut;
  bool was_split = true;
  for (size_t begin = start_, end = 0; begin < shape.size(); begin = end + 1) {
    end = std::min(shape.find('\t', begin), shape.size());
    const bool split = should_split({begin, end});
    was_split &= split;
    cutter.cut(
        shape, {begin, end}, split, [this](Stretch stretch) { return make_segment(stretch); }, cut);
  }
  if (const std::string warning = cutter.warning(cut, was_split); !warning.empty()) warnings_.push_back(warning);
  if (cut.left_out) {
    warnings_.push_back(fmt::format("text with no sentence end was {} after about {} pieces",
                                    is_verbatim() ? "truncated" : "copied", longest_sentence));
  }
  if (rules.route->lacks_tag && !cut.segments.empty()) {
    warnings_.emplace_back(
        "the model was not told which of its languages to write; give --target-language, or a tag that it knows");
  }
  requests_ = requests_for(std::move(cut.segments));
}

void LineJob::mask_line(bool has_codes) {
  masked_ = line_;
  const std::string_view text = std::string_view(line_).substr(start_);
  const bool finds_entities = !rules_.route->reads_entities;
  spans_ = has_codes ? spans_with_codes(text, *rules_.span_finder, finds_entities)
                     : (*rules_.span_finder)(text, finds_entities);
  for (Span& span : spans_) {
    span.begin += start_;
    span.end += start_;
  }
  for (size_t begin = 0, end = 0; begin < line_.size(); begin = end) {
    const char32_t character = next_character(line_, end);
    if (character >= 0x80 && (is_spacing(character) || character == 0x200B))
      masked_.replace(begin, end - begin, end - begin, ' ');
  }
  // A wide gap parts columns as a tab does, and so does a row of dots before a page number.
  for (size_t at = line_.find("   "); at != std::string::npos; at = line_.find("   ", line_.find_first_not_of(' ', at)))
    masked_[at] = '\t';
  for (Span& span : spans_) {
    constexpr size_t longest_mask = 8;
    const size_t size = span.end - span.begin;
    masked_.replace(span.begin, size, size, ' ');
    if (span.is_word())
      masked_.replace(span.begin, std::min(size, longest_mask), "Xxxxxxxx", std::min(size, longest_mask));
    const std::string_view after = std::string_view(line_).substr(span.end, 2);
    if (line_[span.begin] == '.' && !span.is_word() && is_digit(first_character(trim(after))))
      masked_[span.begin] = '\t';
    if (span.kind != SpanKind::line_break) continue;
    span.kind = SpanKind::mark;
    if (!is_small_letter(first_character(std::string_view(line_).substr(span.end)))) masked_[span.begin] = '\t';
  }
  // In the middle of a sentence they are only spaces.
  for (size_t at = masked_.find('\t'), next = 0; at != std::string::npos; at = masked_.find('\t', next)) {
    const size_t last = masked_.find_last_not_of(" \t", at);
    next = std::min(masked_.find_first_not_of(" \t", at), masked_.size());
    const auto span = std::ranges::upper_bound(spans_, last, {}, &Span::end);
    const bool follows_word = last != std::string::npos && (span == spans_.end() || span->begin > last) &&
                              is_letter(last_character(std::string_view(line_).substr(0, last + 1)));
    if (follows_word && is_small_letter(first_character(std::string_view(masked_).substr(next)))) {
      masked_.replace(at, next - at, next - at, ' ');
    }
  }
  const size_t bullet = bullet_size(std::string_view(masked_).substr(start_));
  masked_.replace(start_, bullet, bullet, ' ');
}

bool LineJob::should_split(Stretch stretch) const {
  if (options_->sentences != Sentences::as_learnt || is_verbatim()) return options_->sentences == Sentences::split;
  const LengthLimits& limits = rules_.route->cutter.limits();
  // A model that does not say what it learnt from gets a short line whole, and review() sees whether that worked.
  constexpr size_t bytes_a_piece = 4;
  if (rules_.trained_sentences == 0) return stretch.end - stretch.begin > bytes_a_piece * limits.trained;
  return rules_.trained_sentences == 1 || count_sentences(stretch.of(masked_), rules_.route->languages.source) >
                                              static_cast<size_t>(rules_.trained_sentences);
}

// A span belongs to the segment in which it begins. A tag outside comes in if its partner is inside.
Stretch LineJob::with_whole_spans(Stretch stretch) const {
  auto span = std::ranges::upper_bound(spans_, stretch.begin, {}, &Span::end);
  if (span != spans_.end() && span->begin < stretch.begin) stretch.begin = (span++)->end;
  const Stretch own = stretch;
  for (; span != spans_.end() && span->begin < own.end; ++span) {
    stretch.end = std::max(stretch.end, span->end);
    if (span->partner < 0) continue;
    const Span& partner = spans_[span->partner];
    const Stretch gap = partner.begin < own.begin ? Stretch{partner.begin, own.begin}
                                                  : Stretch{own.end, std::max(own.end, partner.end)};
    constexpr size_t longest_gap = 4096;
    if (gap.end - gap.begin > longest_gap || gap.of(masked_).find_first_not_of(' ') != std::string_view::npos) continue;
    stretch = {std::min(stretch.begin, partner.begin), std::max(stretch.end, partner.end)};
  }
  return {std::min(stretch.begin, stretch.end), stretch.end};
}

Segment LineJob::make_segment(Stretch stretch) const {
  Segment segment{.in_line = with_whole_spans(stretch)};
  const Stretch own = segment.in_line;
  std::optional<MemoryMatch> match = rules_.memory != nullptr ? rules_.memory->find(own.of(line_)) : std::nullopt;
  if (match) return {.in_line = own, .text = match->target, .match = match};
  SegmentEditor editor(segment, line_, *rules_.route);
  if (is_verbatim()) {
    editor.read_verbatim();
  } else {
    std::vector<Span> spans(std::ranges::lower_bound(spans_, own.begin, {}, &Span::begin),
                            std::ranges::lower_bound(spans_, own.end, {}, &Span::begin));
    for (Span& span : spans) {
      if (span.partner >= 0 && !own.holds(spans_[span.partner].begin)) span.kind = SpanKind::mark;
    }
    editor.read(spans, rules_.glossary);
  }
  if (rules_.memory != nullptr && options_->near_matches && !segment.is_ready())
    segment.match = rules_.memory->find_near(own.of(line_));
  return segment;
}

std::vector<SegmentRequest> LineJob::requests_for(std::vector<Segment> segments) {
  std::vector<SegmentRequest> requests;
  uint64_t key = number_;
  for (Segment& segment : segments) {
    SegmentRequest& request =
        requests.emplace_back(SegmentRequest{std::move(segment), rules_.route, key, is_verbatim()});
    request.is_done = request.segment.is_ready();
    key = mix(key, 1);
    // A prefix may repeat the line's bullet.
    const size_t begin = request.segment.in_line.begin;
    if (prefix_.empty() || requests.size() > 1 || request.is_done ||
        (!requests_.empty() && begin != requests_[0].segment.in_line.begin))
      continue;
    const std::string_view lead = trim(std::string_view(line_).substr(start_, begin - start_));
    std::string_view prefix = trim(prefix_);
    if (prefix.starts_with(lead)) prefix.remove_prefix(lead.size());
    if (!request.begin_with(prefix))
      refuse("the prefix for line {} is longer than {} pieces", number_, rules_.route->cutter.limits().longest);
  }
  return requests;
}

bool LineJob::has_lost_a_sentence(const SegmentRequest& request) const {
  if (options_->sentences != Sentences::as_learnt || rules_.trained_sentences != 0 || request.was_split) return false;
  const Languages& languages = rules_.route->languages;
  const size_t count = count_sentences(request.segment.in_line.of(masked_), languages.source);
  return count > 1 && count_sentences(request.draft, languages.target) < count;
}

void LineJob::review() {
  if (is_verbatim()) return;
  for (size_t index = 0; index < requests_.size(); ++index) {
    SegmentRequest& request = requests_[index];
    if (!std::exchange(request.needs_review, false)) continue;
    if (has_lost_a_sentence(request)) {
      CutLine cut;
      rules_.route->cutter.cut(
          masked_, request.segment.in_line, true, [this](Stretch stretch) { return make_segment(stretch); }, cut);
      std::vector<SegmentRequest> parts = requests_for(std::move(cut.segments));
      for (SegmentRequest& part : parts) part.was_split = true;
      const auto place = requests_.erase(requests_.begin() + static_cast<ptrdiff_t>(index));
      requests_.insert(place, std::make_move_iterator(parts.begin()), std::make_move_iterator(parts.end()));
      continue;
    }
    std::vector<size_t> places = compare_digits(request.segment, request.draft).lost;
    if (places.empty() || request.tries > 2) continue;
    // If it fails once more, no number is left to the model.
    if (request.tries == 2) places = compare_digits(request.segment, "").lost;
    SegmentEditor(request.segment, line_, *rules_.route).hold_numbers(places);
    request.is_done = false;
  }
}

TranslatedLine LineJob::finish(const std::string& failure) {
  TranslatedLine result{.warnings = std::move(warnings_)};
  const auto warn = [&](const std::string& warning) {
    if (!warning.empty() && std::ranges::count(result.warnings, warning) == 0 && result.warnings.size() < 10)
      result.warnings.push_back(warning);
  };
  std::vector<TranslatedSegment> segments;
  for (SegmentRequest& request : requests_) {
    Segment& segment = request.segment;
    if (request.alternatives.empty()) {
      request.alternatives.push_back(
          {.text = segment.is_ready() ? segment.text : std::string(segment.in_line.of(line_))});
    }
    segments.push_back({segment.in_line, std::move(request.alternatives), !segment.is_ready()});
    if (segment.match) result.matches.push_back(std::move(*segment.match));
    warn(request.broken ? failure : segment.warning);
    std::ranges::for_each(request.warnings, warn);
  }
  result.alternatives =
      join_segments(line_, segments, {std::min(start_, line_.size()), !is_verbatim(), options_->alignments});
  if (!options_->search.sampling.enabled) keep_distinct(result.alternatives);
  return result;
}

}  // namespace heed
