#include "translate/restoring.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "text/unicode.hpp"

namespace heed {
namespace {

class Restorer {
 public:
  Restorer(const Segment& segment, const Draft& draft) : segment_(segment), draft_(draft), held_(segment.held) {
    for (const Stretch& stretch : split_words(draft.text)) {
      const std::string_view text = stretch.of(draft.text);
      const auto held = std::ranges::find_if(held_, [&](const Held& each) {
        return !each.stand_in.empty() && text.starts_with(each.stand_in) &&
               (text == each.stand_in || (each.stand_in == "X" && !runs_on("X", text.substr(1))));
      });
      Word word{stretch, held == held_.end() ? none : static_cast<int>(held - held_.begin())};
      // A stand-in that comes again means nothing.
      if (word.held != none && is_found(word.held)) continue;
      if (stretch.begin < draft.given) first_free_ = words_.size() + 1;
      words_.push_back(word);
    }
    inserted_.resize(words_.size() + 1);
    place(0, held_.size(), {first_free_, words_.size()});
  }

  Restored write(const std::string& language, bool wants_links) {
    const bool is_all_shouted = !has_letter(false);
    const bool is_partly_shouted = !is_all_shouted && has_letter(true);
    size_t done = 0;
    for (size_t index = 0; index <= words_.size(); ++index) {
      // The model's own space may be a no-break one.
      const size_t begin = index < words_.size() ? words_[index].stretch.begin : done;
      const std::string_view before = std::string_view(draft_.text).substr(0, begin);
      space_ =
          begin > done && is_spacing(last_character(before)) ? before.substr(character_start(before, begin - 1)) : "";
      for (const int held : inserted_[index]) insert(held, index);
      if (index == words_.size()) break;
      const Word& word = words_[index];
      done = word.stretch.end;
      keep_apart(index);
      if (word.held != none) {
        add_held(word.held);
        continue;
      }
      const std::string_view text = word.stretch.of(draft_.text);
      const bool shouts =
          index >= first_free_ && (is_all_shouted || (is_partly_shouted && share(index, [&](size_t place) {
                                                                             return segment_.origins[place].is_shouted;
                                                                           }) > 0.5F));
      add(shouts ? uppercase(text, language) : text, wants_links ? segment_.origins[likeliest_source(index)].place : 0);
    }
    return std::move(result_);
  }

 private:
  static constexpr int none = -1;
  struct Word {
    Stretch stretch;
    /// If the word is a stand-in, this is the index of what it stands for.
    int held;
  };
  /// Counts the target's words, or the gaps before them.
  using Range = Stretch;

  bool is_found(size_t held) const { return std::ranges::count(words_, static_cast<int>(held), &Word::held) > 0; }

  bool has_letter(bool is_shouted) const {
    for (size_t begin = 0, end = 0; begin < segment_.text.size(); begin = end) {
      const char32_t character = next_character(segment_.text, end);
      if (segment_.origins[begin].is_shouted != is_shouted || !is_letter(character)) continue;
      if (std::ranges::none_of(held_, [&](const Held& held) { return held.place == begin && !held.stand_in.empty(); }))
        return true;
    }
    return false;
  }

  const Alignment& alignment() {
    if (!alignment_) alignment_ = draft_.align();
    return *alignment_;
  }

  /// Returns how much of a word comes from the bytes of the source that pass a test.
  template <typename Test>
  float share(size_t word, const Test& test) {
    if (words_[word].held != none) return test(held_[words_[word].held].place) ? 1 : 0;
    const std::vector<float>& weights = weights_of(word);
    float sum = 0;
    for (size_t piece = 0; piece < weights.size(); ++piece)
      sum += test(alignment().source_places[piece]) ? weights[piece] : 0;
    return sum;
  }

  const std::vector<float>& weights_of(size_t word) {
    weights_.resize(words_.size());
    if (weights_[word].empty()) weights_[word] = alignment().weights_of(words_[word].stretch);
    return weights_[word];
  }

  size_t likeliest_source(size_t word) {
    size_t best = 0;
    float most = -1;
    for (const size_t place : alignment().source_places) {
      const float own =
          share(word, [&](size_t other) { return segment_.origins[other].place == segment_.origins[place].place; });
      if (own > most) best = place;
      most = std::max(most, own);
    }
    return best;
  }

  /// Finds the gap that best parts the words from before a place of the source from those after it.
  size_t best_gap(size_t place, Range range) {
    if (place == 0 || place >= segment_.text.size()) return place == 0 ? range.begin : range.end;
    size_t best = range.begin;
    float gain = 0;
    for (size_t word = range.begin; word < range.end; ++word) {
      gain += share(word, [&](size_t source) { return source < place; }) - 0.5F;
      if (gain <= 0) continue;
      best = word + 1;
      gain = 0;
    }
    return best;
  }

  /// Finds the run of words that comes most from a stretch of the source, and least from the rest.
  Range best_run(Stretch source, Range range, const std::vector<bool>& is_taken) {
    Range best{range.end, range.end};
    float most = -1;
    float sum = 0;
    for (size_t first = range.begin, word = range.begin; word < range.end && source.begin < source.end; ++word) {
      if (sum <= 0 || is_taken[word]) {
        sum = 0;
        first = word;
      }
      if (is_taken[word]) continue;
      sum += share(word, [&](size_t place) { return source.holds(place); }) - 0.5F;
      if (sum > most) best = {first, word + 1};
      most = std::max(most, sum);
    }
    return best;
  }

  size_t partner_of(size_t opening) const {
    size_t index = opening;
    for (int depth = 1; depth > 0;) {
      const SpanKind kind = held_[++index].kind;
      depth += kind == SpanKind::opening_tag ? 1 : kind == SpanKind::closing_tag ? -1 : 0;
    }
    return index;
  }

  /// Places the held texts from `first` to `end`, which are siblings and their children, among a range of words. Pairs
  /// of tags may change places, but nothing passes a lone tag, whose partner may be in another sentence.
  void place(size_t first, size_t end, Range range) {
    std::vector<size_t> pairs;
    for (size_t index = first; index < end; ++index) {
      const bool opens = held_[index].kind == SpanKind::opening_tag;
      if (opens && held_[index].place < held_[partner_of(index)].place) {
        pairs.push_back(std::exchange(index, partner_of(index)));
      } else if (!is_found(index)) {
        const size_t gap = best_gap(held_[index].place, range);
        place_pairs(std::exchange(pairs, {}), {range.begin, gap});
        range.begin = gap;
        for (const size_t last = opens ? partner_of(index) : index; index < last; ++index)
          inserted_[gap].push_back(static_cast<int>(index));
        inserted_[gap].push_back(static_cast<int>(index));
      }
    }
    place_pairs(pairs, range);
  }

  void place_pairs(const std::vector<size_t>& pairs, Range range) {
    std::vector<bool> is_taken(pairs.empty() ? 0 : words_.size());
    std::vector<std::pair<Range, size_t>> runs;
    for (const size_t opening : pairs) {
      const Stretch source{held_[opening].place, held_[partner_of(opening)].place};
      const bool is_all = source.begin == 0 && source.end == segment_.text.size();
      const Range run = is_all ? range : best_run(source, range, is_taken);
      for (size_t word = run.begin; word < run.end; ++word) is_taken[word] = true;
      runs.emplace_back(run, opening);
    }
    std::ranges::stable_sort(runs, {}, [](const auto& entry) { return entry.first.begin; });
    for (const auto& [run, opening] : runs) {
      inserted_[run.begin].push_back(static_cast<int>(opening));
      place(opening + 1, partner_of(opening), run);
      inserted_[run.end].push_back(static_cast<int>(partner_of(opening)));
    }
  }

  /// Writes a held text into the gap before a word, with the spaces that it had as far as the gap allows.
  void insert(int index, size_t next_word) {
    const Held& held = held_[index];
    const char32_t next =
        next_word < words_.size() ? first_character(words_[next_word].stretch.of(draft_.text)) : not_a_character;
    const auto needs_space = [&](char32_t neighbour) {
      return is_word(held.kind) && is_alphanumeric(neighbour) && !is_cjk(neighbour);
    };
    const std::string_view own_space = space_;
    if (held.kind == SpanKind::closing_tag) {
      space_ = "";
    } else if (held.kind != SpanKind::opening_tag) {
      space_ = held.space_before || needs_space(last_character(result_.text)) ? " " : "";
    }
    const bool took_space = !space_.empty();
    add_held(index);
    if (held.kind == SpanKind::opening_tag) return;
    const bool is_spaced =
        held.kind != SpanKind::closing_tag && (needs_space(next) || (held.space_after && took_space) ||
                                               (!held.clings && is_alphanumeric(next) && !is_cjk(next)));
    space_ = !took_space && !own_space.empty() ? own_space : is_spaced ? " " : "";
  }

  /// A model may glue a stand-in to its neighbour, which would then become a part of the address or the name.
  void keep_apart(size_t index) {
    if (!space_.empty() || index == 0 || !inserted_[index].empty()) return;
    const auto [before, own] = std::pair(words_[index - 1], words_[index]);
    const char32_t last = last_character(before.stretch.of(draft_.text));
    const char32_t next = first_character(own.stretch.of(draft_.text));
    const auto is_word_or = [](char32_t character, std::u32string_view marks) {
      return (is_alphanumeric(character) && !is_cjk(character)) || marks.find(character) != std::u32string_view::npos;
    };
    const bool is_address = before.held != none && held_[before.held].text.find('/') != std::string::npos;
    if ((own.held != none && (held_[own.held].space_before || held_[own.held].place == 0) &&
         is_word_or(last, U".,;:!?-")) ||
        (before.held != none && (held_[before.held].space_after || is_address) &&
         is_word_or(next, is_address ? U"-(/" : U"("))) {
      space_ = " ";
    }
  }

  void add_held(size_t index) {
    if (held_[index].kind == SpanKind::unnumbered) {
      while (held_[next_unnumbered_].kind != SpanKind::unnumbered) ++next_unnumbered_;
      result_.was_reordered |= index != next_unnumbered_;
      index = next_unnumbered_++;
    }
    add(held_[index].text, held_[index].origin);
  }

  void add(std::string_view text, size_t origin) {
    if (!result_.text.empty() && !is_spacing(last_character(result_.text))) result_.text += space_;
    space_ = "";
    result_.links.push_back({origin, {result_.text.size(), result_.text.size() + text.size()}});
    result_.text += text;
  }

  const Segment& segment_;
  const Draft& draft_;
  const std::vector<Held>& held_;
  std::optional<Alignment> alignment_;
  std::vector<Word> words_;
  std::vector<std::vector<float>> weights_;
  size_t first_free_ = 0;
  /// This lists the held texts that go into the gap before each word, and after the last.
  std::vector<std::vector<int>> inserted_;

  Restored result_;
  /// This goes before the next text that is written.
  std::string_view space_;
  size_t next_unnumbered_ = 0;
};

}  // namespace

Restored restore(const Segment& segment, const Draft& draft, const std::string& language, bool wants_links) {
  if (!wants_links && segment.held.empty() && std::ranges::none_of(segment.origins, &Origin::is_shouted))
    return {draft.text};
  return Restorer(segment, draft).write(language, wants_links);
}

}  // namespace heed
