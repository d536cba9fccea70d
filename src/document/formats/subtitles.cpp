#include <algorithm>
#include <cmath>
#include <numeric>

#include "document/formats/cues.hpp"
#include "document/formats/formats.hpp"
#include "document/formats/html_tree.hpp"
#include "document/patterns.hpp"
#include "text/sentences.hpp"
#include "text/unicode.hpp"
#include "text/wrapping.hpp"

namespace heed {
namespace {

/// Holds text as it will be written, and a shadow of the same size in which tags have no width and no spaces.
struct Caption {
  std::string text;
  std::string shadow;
  /// This tells of each byte whether a tag is open there.
  std::vector<bool> is_enclosed;

  Caption part(Stretch stretch) const {
    return {std::string(stretch.of(text)), std::string(stretch.of(shadow)),
            std::vector<bool>(stretch.end - stretch.begin)};
  }

  /// Cuts it into parts whose widths are as near to these shares as its words allow, and rather after punctuation.
  /// If there are too few words, some come again.
  std::vector<Stretch> spread(const std::vector<double>& shares) const {
    std::vector<Stretch> words;
    std::vector<double> reach;
    for (const Stretch word : unbreakable_parts(shadow)) {
      if (words.empty() || !is_enclosed[word.begin - 1]) {
        reach.push_back(words.empty() ? 0 : reach.back() + 1);
        words.push_back(word);
      }
      words.back().end = word.end;
      reach.back() += display_width(word.of(shadow));
    }
    if (words.empty()) return std::vector<Stretch>(shares.size(), {0, text.size()});
    const double all = std::accumulate(shares.begin(), shares.end(), 0.0);
    std::vector<Stretch> parts;
    double before = 0;
    for (size_t first = 0, left = shares.size(); left-- > 0;) {
      before += shares[parts.size()];
      if (words.size() < shares.size()) {
        parts.push_back(words[parts.size() * words.size() / shares.size()]);
        continue;
      }
      const auto cost = [&](size_t word) {
        constexpr double columns_for_a_pause = 6;
        const bool pauses =
            !is_alphanumeric(last_character(words[word].of(shadow))) && shadow[words[word].end - 1] != '\x01';
        return std::abs(reach[word] - reach.back() * before / all) - (pauses ? columns_for_a_pause : 0);
      };
      size_t last = left == 0 ? words.size() - 1 : first;
      for (size_t word = last; word + left < words.size(); ++word) last = cost(word) < cost(last) ? word : last;
      parts.push_back({words[first].begin, words[last].end});
      first = last + 1;
    }
    return parts;
  }
};

/// A turn is what one speaker says within one cue.
struct Turn {
  size_t cue;
  /// The speaker's name or dash, and tags that enclose it all, stay where they are.
  std::string before;
  std::string after;
  bool has_speaker = false;
  Inlines words;
  Caption translation;
};

class Subtitles final : public Cut {
 public:
  Subtitles(const Source& source, Passages& passages, bool is_webvtt)
      : source_(source), is_webvtt_(is_webvtt), cues_(read_cues(source, is_webvtt)) {
    static const re2::LazyRE2 new_turn{
        R"((?:</?[^v][^<>]*>|\{[^{}]*\}|\s)*(?:[-–—]|>>|&gt;&gt;|<v[ .]|\p{Lu}[\p{Lu} .'\d]+:))"};
    for (size_t cue = 0; cue < cues_.size(); ++cue) {
      const std::vector<Stretch>& lines = cues_[cue].lines;
      for (size_t first = 0, end = 1; first < lines.size(); first = end++) {
        while (end < lines.size() && leading_match(*new_turn, lines[end].of(source.text)) == 0) ++end;
        add_turn(cue, {lines[first].begin, lines[end - 1].end});
      }
    }
    for (size_t index = 0; index < turns_.size(); ++index) {
      if (index == 0 || !goes_on(index)) {
        groups_.push_back(
            {&passages.emplace_back(Passage{.line = source.line_at(cues_[turns_[index].cue].lines[0].begin)}), index});
      } else if (needs_space_between(plain_text(turns_[index - 1].words), plain_text(turns_[index].words))) {
        add_text(groups_.back().passage->source, " ");
      }
      Inlines& joined = groups_.back().passage->source;
      for (const Inline& part : turns_[index].words)
        part.kind == InlineKind::text ? add_text(joined, part.text) : joined.push_back(part);
      groups_.back().end = index + 1;
    }
  }

  std::string put_back() override {
    std::vector<bool> is_changed(cues_.size());
    for (const Group& group : groups_) {
      std::vector<double> shares;
      for (size_t turn = group.first; turn < group.end; ++turn)
        shares.push_back(1 + display_width(plain_text(turns_[turn].words)));
      const Caption whole = caption_of(group.passage->result());
      const std::vector<Stretch> parts = whole.spread(shares);
      for (size_t turn = group.first; turn < group.end; ++turn) {
        turns_[turn].translation =
            group.passage->is_changed() ? whole.part(parts[turn - group.first]) : caption_of(turns_[turn].words);
        if (group.passage->is_changed()) is_changed[turns_[turn].cue] = true;
      }
    }
    Edits edits(source_.text);
    for (size_t first = 0, end = 0; first < turns_.size(); first = end) {
      const size_t cue = turns_[first].cue;
      while (end < turns_.size() && turns_[end].cue == cue) ++end;
      if (is_changed[cue])
        edits.replace({cues_[cue].lines.front().begin, cues_[cue].lines.back().end},
                      written(std::span(turns_).subspan(first, end - first)));
    }
    return edits.whole();
  }

 private:
  /// The turns from `first` to `end` hold whole sentences.
  struct Group {
    Passage* passage;
    size_t first;
    size_t end = 0;
  };

  /// Tags without a partner in the turn are marks, and so is the tag of a voice. An opening tag has the index of its
  /// partner as the end of its markup.
  Inlines inlines_of(Stretch stretch) const {
    static const re2::LazyRE2 tag{R"(</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\})"};
    const std::string_view text = source_.text.substr(0, stretch.end);
    Inlines inlines;
    std::vector<size_t> open;
    const auto name_of = [](std::string_view own) { return ascii_lowercase(own.substr(0, own.find_first_of(" .>"))); };
    for (size_t done = stretch.begin; done < stretch.end;) {
      const Stretch found = find_match(*tag, text, done).value_or(Stretch{stretch.end, stretch.end});
      const std::string_view words = Stretch{done, found.begin}.of(text);
      add_flowing_text(inlines, is_webvtt_ ? resolve_html_references(words) : words);
      done = found.end;
      std::string own(found.of(text));
      if (own.empty()) break;
      std::ranges::replace(own, '\n', ' ');
      const bool closes = !open.empty() && name_of(own) == "</" + name_of(inlines[open.back()].text).substr(1);
      if (closes) {
        inlines[open.back()].kind = InlineKind::opening;
        inlines[open.back()].markup.end = inlines.size();
        open.pop_back();
      } else if (own[0] == '<' && is_letter(own[1]) && name_of(own) != "<v") {
        open.push_back(inlines.size());
      }
      inlines.push_back({closes ? InlineKind::closing : InlineKind::mark, std::move(own)});
    }
    return inlines;
  }

  void add_turn(size_t cue, Stretch stretch) {
    static const re2::LazyRE2 speaker{R"(\s*(?:[-–—]+\s*|>>\s*)?(?:\p{Lu}[\p{Lu} .'\d]+:\s+)?)"};
    Turn turn{cue};
    Inlines all = inlines_of(stretch);
    size_t first = 0;
    size_t end = all.size();
    while (first < end) {
      Inline& front = all[first];
      const size_t lead = front.kind == InlineKind::text ? leading_match(*speaker, front.text) : 0;
      if (lead > 0) {
        turn.has_speaker |= !trim(front.text.substr(0, lead)).empty();
        turn.before += escaped(front.text.substr(0, lead));
        first += front.text.erase(0, lead).empty() ? 1 : 0;
      } else if (front.kind == InlineKind::mark) {
        turn.has_speaker |= front.text.starts_with("<v") && front.text != std::exchange(voice_, front.text);
        turn.before += all[first++].text;
      } else if (all[end - 1].kind == InlineKind::mark || all[end - 1].text == " ") {
        turn.after.insert(0, all[--end].text);
      } else if (front.kind == InlineKind::opening && front.markup.end == end - 1) {
        turn.before += all[first++].text;
        turn.after.insert(0, all[--end].text);
      } else {
        break;
      }
    }
    turn.words.assign(all.begin() + static_cast<ptrdiff_t>(first), all.begin() + static_cast<ptrdiff_t>(end));
    turns_.push_back(std::move(turn));
  }

  /// Tells whether a turn goes on with the sentence of the one before it.
  bool goes_on(size_t index) const {
    static const re2::LazyRE2 ends_sentence{R"([.!?…。！？؟।♪♫)\]）]["'”’»」\s]*$)"};
    constexpr double longest_pause = 3;
    constexpr size_t longest_sentence = 300;
    const auto& [before, turn] = std::tie(turns_[index - 1], turns_[index]);
    const std::string said = plain_text(groups_.back().passage->source);
    const std::string next = plain_text(turn.words);
    // A time within a cue must stay in that cue.
    const auto has_mark = [](const Turn& each) {
      return std::ranges::count(each.words, InlineKind::mark, &Inline::kind) > 0;
    };
    // A sign that has a place of its own on the screen is no part of the speech.
    const auto is_placed = [](const Turn& each) {
      return each.before.find("{\\an") != std::string::npos || each.before.find("{\\pos") != std::string::npos;
    };
    // Many subtitles leave out the full stop, so a capital begins a sentence, unless a comma or a word such as "the"
    // came before.
    static const re2::LazyRE2 opens{R"(\p{Lu}\p{Ll}|A )"};
    static const re2::LazyRE2 is_unfinished{R"((?:[,;]|\s\p{Ll}{1,3})\s*$)"};
    if (is_placed(before) != is_placed(turn) || (leading_match(*opens, next) > 0 && !find_match(*is_unfinished, said)))
      return false;
    return !turn.has_speaker && before.cue != turn.cue && has_letters(said) && !has_mark(before) && !has_mark(turn) &&
           std::abs(cues_[turn.cue].start_seconds - cues_[before.cue].end_seconds) <= longest_pause &&
           said.size() + next.size() <= longest_sentence && !find_match(*ends_sentence, said) && has_letters(next) &&
           next[0] != '(' && next[0] != '[' && !next.starts_with("♪");
  }

  /// SubRip has no escapes, so what would be read as a tag or as times gets a character that looks like it.
  std::string escaped(std::string text) const {
    static const re2::LazyRE2 tag_start{R"(<(/?[A-Za-z]))"};
    const auto replace = [&](std::string_view from, std::string_view to) {
      for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    };
    if (is_webvtt_) {
      replace("&", "&amp;");
      replace("<", "&lt;");
      replace(">", "&gt;");
    } else {
      re2::RE2::GlobalReplace(&text, *tag_start, "‹\\1");
      replace("{\\", "{ \\");
      replace("-->", "→");
    }
    return text;
  }

  Caption caption_of(const Inlines& inlines) const {
    Caption caption;
    int depth = 0;
    for (const Inline& part : inlines) {
      const std::string text = part.kind == InlineKind::text ? escaped(part.text) : part.text;
      caption.text += text;
      caption.shadow += part.kind == InlineKind::text ? text : std::string(text.size(), '\x01');
      depth += part.kind == InlineKind::opening ? 1 : part.kind == InlineKind::closing ? -1 : 0;
      caption.is_enclosed.resize(caption.text.size(), depth > 0);
    }
    return caption;
  }

  /// A cue gets two lines at most: one for each speaker, or two halves of a line that is too long.
  static std::string written(std::span<const Turn> turns) {
    constexpr int longest_line = 42;
    std::string text;
    for (size_t index = 0; index < turns.size(); ++index) {
      const Turn& turn = turns[index];
      std::string words = turn.translation.text;
      if (turns.size() == 1 && display_width(turn.translation.shadow) > longest_line) {
        const std::vector<Stretch> halves = turn.translation.part({0, words.size()}).spread({1, 1});
        if (halves[0].end <= halves[1].begin) words.replace(halves[0].end, halves[1].begin - halves[0].end, "\n");
      }
      text += (index == 0 ? "" : index == (turns.size() + 1) / 2 ? "\n" : " ") + turn.before + words + turn.after;
    }
    return text;
  }

  const Source& source_;
  bool is_webvtt_;
  std::vector<Cue> cues_;
  std::vector<Turn> turns_;
  std::vector<Group> groups_;
  std::string voice_;
};

}  // namespace

std::unique_ptr<Cut> cut_srt(const Source& source, Passages& passages) {
  return std::make_unique<Subtitles>(source, passages, false);
}

std::unique_ptr<Cut> cut_vtt(const Source& source, Passages& passages) {
  return std::make_unique<Subtitles>(source, passages, true);
}

}  // namespace heed
