#include "document/passage_lines.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "document/patterns.hpp"
#include "text/codes.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// An atom is a passage's markup, or a part of its text. Line ends and control characters in text act as markup does.
struct Atom {
  InlineKind kind;
  /// If this is null, the atom is `text`.
  const Inline* markup;
  std::string_view text;
  size_t partner = 0;

  bool is_space() const { return kind == InlineKind::text && trim(text).empty(); }
  bool is_outside_the_sentence() const {
    return is_space() || kind == InlineKind::mark || kind == InlineKind::line_break;
  }
};

/// Counts atoms.
using Run = Stretch;

void add_atoms(std::string_view text, std::vector<Atom>& atoms) {
  const auto add_plain = [&](std::string_view plain) {
    const std::string_view core = trim(plain);
    const size_t lead = core.empty() ? plain.size() : core.data() - plain.data();
    for (const std::string_view part : {plain.substr(0, lead), core, plain.substr(lead + core.size())}) {
      if (!part.empty()) atoms.push_back({InlineKind::text, nullptr, part});
    }
  };
  size_t done = 0;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const char32_t character = next_character(text, end);
    const bool ends_line = character == '\n' || character == '\r' || character == 0x2028 || character == 0x2029;
    const bool is_control = (character < ' ' && character != '\t' && !text.substr(begin).starts_with("\x1B[")) ||
                            (character >= 0x7F && character < 0xA0);
    if (!ends_line && !is_control && !code_kind(character)) continue;
    add_plain(text.substr(done, begin - done));
    atoms.push_back({ends_line ? InlineKind::line_break : InlineKind::mark, nullptr, text.substr(begin, end - begin)});
    done = end;
  }
  add_plain(text.substr(done));
}

bool stands_apart(const std::vector<Atom>& atoms, size_t index) {
  const auto text_of = [&](size_t at) { return at < atoms.size() ? atoms[at].text : std::string_view(); };
  const char32_t before = last_character(text_of(index - 1));
  const auto clings = [](char32_t character) { return is_alphanumeric(character) && !is_unspaced(character); };
  return !clings(before) && !clings(first_character(text_of(index + 1))) &&
         std::u32string_view(U".!?").find(before) == std::u32string_view::npos;
}

/// If the last atom ends in a number or a symbol, as in "10", "km" or "CO", this makes that a word of its own.
bool take_base(std::vector<Atom>& atoms) {
  static const re2::LazyRE2 base{R"((?:^|[^\pL\pN])(\pL?\pN[\pN.,]*|\pL|[cdkm]m|[A-Z][A-Za-z]?[A-Z]*)$)"};
  if (atoms.empty() || atoms.back().kind != InlineKind::text)
    return !atoms.empty() && atoms.back().kind == InlineKind::word;
  const std::string_view text = atoms.back().text;
  const std::optional<Stretch> found = find_match(*base, text);
  if (!found) return false;
  atoms.pop_back();
  add_atoms(text.substr(0, found->begin), atoms);
  atoms.push_back({InlineKind::word, nullptr, found->of(text)});
  return true;
}

std::vector<Atom> atoms_of(const Inlines& inlines) {
  std::vector<Atom> atoms;
  std::vector<size_t> open;
  for (const Inline& part : inlines) {
    if (part.kind == InlineKind::text) {
      // The rest of a formula, as in "H<sub>2</sub>O", stays with it.
      static const re2::LazyRE2 rest{R"([A-Z][A-Za-z\d]*)"};
      const bool follows_script =
          &part != inlines.data() && (&part)[-1].kind == InlineKind::script && atoms.back().kind == InlineKind::word;
      const size_t size = follows_script ? leading_match(*rest, part.text) : 0;
      if (size > 0) atoms.push_back({InlineKind::word, nullptr, std::string_view(part.text).substr(0, size)});
      add_atoms(std::string_view(part.text).substr(size), atoms);
      continue;
    }
    if (part.kind == InlineKind::script) {
      const InlineKind kind = take_base(atoms) ? InlineKind::word : InlineKind::mark;
      atoms.push_back({kind, &part});
      continue;
    }
    const bool is_paired = part.kind == InlineKind::opening || part.kind == InlineKind::closing;
    if (part.kind == InlineKind::opening) open.push_back(atoms.size());
    atoms.push_back({is_paired ? InlineKind::mark : part.kind, &part});
    if (part.kind != InlineKind::closing || open.empty()) continue;
    atoms.back() = {InlineKind::closing, &part, {}, open.back()};
    atoms[open.back()].kind = InlineKind::opening;
    atoms[open.back()].partner = atoms.size() - 1;
    open.pop_back();
  }
  for (size_t index = 0; index < atoms.size(); ++index) {
    if (atoms[index].kind == InlineKind::placeholder)
      atoms[index].kind = stands_apart(atoms, index) ? InlineKind::word : InlineKind::mark;
  }
  return atoms;
}

/// A model reads a no-break space as a plain one. Where one tied a number to the next word, it does so again.
std::string with_tied_numbers(std::string_view source, std::string translation) {
  static const re2::LazyRE2 tied{R"((\d+[\x{A0}\x{202F}]))"};
  constexpr size_t longest = 4096;
  for (auto found = find_match(*tied, source); found && source.size() < longest;
       found = find_match(*tied, source, found->end)) {
    const std::string_view own = found->of(source);
    const std::string plain = std::string(own.substr(0, own.find_first_not_of("0123456789"))) + ' ';
    const size_t at = translation.find(plain);
    if (at != std::string::npos && translation.find(own) == std::string::npos)
      translation.replace(at, plain.size(), own);
  }
  return translation;
}

/// Holds a passage as the lines that it gives.
class PassageLines {
 public:
  struct Line {
    Run run;
    std::string text;
    /// Each code stands for these atoms. A line break takes the spaces around it along.
    std::vector<std::pair<Run, SpanKind>> codes;
    const TranslatedLine* result = nullptr;
  };

  explicit PassageLines(Passage& passage) : passage_(passage), atoms_(atoms_of(passage.source)) {
    find_lines({0, atoms_.size()});
  }

  std::vector<Line>& lines() { return lines_; }

  void finish() {
    size_t done = 0;
    bool is_changed = false;
    for (const Line& line : lines_) {
      const std::string text = with_tied_numbers(line.text, line.result->alternatives.front().text);
      std::ranges::copy(line.result->warnings, std::back_inserter(passage_.warnings));
      std::ranges::copy(line.result->matches, std::back_inserter(passage_.matches));
      if (text == line.text) continue;
      is_changed = true;
      copy({done, line.run.begin});
      if (const char* fault = add_translation(line, text)) return passage_.keep_source(fault);
      done = line.run.end;
    }
    if (is_changed) copy({done, atoms_.size()});
  }

 private:
  /// The model need not see what merely surrounds the words, and a memory would not match it.
  void find_lines(Run run) {
    while (run.begin < run.end) {
      if (atoms_[run.begin].is_outside_the_sentence()) {
        ++run.begin;
      } else if (atoms_[run.end - 1].is_outside_the_sentence()) {
        --run.end;
      } else if (atoms_[run.begin].kind == InlineKind::opening && atoms_[run.begin].partner == run.end - 1) {
        run = {run.begin + 1, run.end - 1};
      } else {
        break;
      }
    }
    std::vector<Run> links;
    for (size_t index = run.begin; index < run.end; ++index) {
      const Atom& atom = atoms_[index];
      if (atom.kind == InlineKind::text && has_letters(atom.text)) return add_line(run);
      if (atom.kind != InlineKind::opening || !atom.markup->opens_link) continue;
      links.push_back({index + 1, atom.partner});
      index = atom.partner;
    }
    for (const Run link : links) find_lines(link);
  }

  void add_line(Run run) {
    Line& line = lines_.emplace_back(Line{run});
    const auto is_gap = [&](size_t at) { return atoms_[at].is_space() || atoms_[at].kind == InlineKind::line_break; };
    for (size_t index = run.begin, end = 0; index < run.end; index = end) {
      bool breaks = false;
      for (end = index; end < run.end && is_gap(end); ++end) breaks |= atoms_[end].kind == InlineKind::line_break;
      if (!breaks) end = index + 1;
      const InlineKind role = atoms_[index].kind;
      if (role == InlineKind::text && !breaks) {
        line.text += atoms_[index].text;
        continue;
      }
      const SpanKind kind = breaks                        ? SpanKind::line_break
                            : role == InlineKind::opening ? SpanKind::opening_tag
                            : role == InlineKind::closing ? SpanKind::closing_tag
                            : role == InlineKind::word    ? SpanKind::word
                                                          : SpanKind::mark;
      line.text += code_text(kind, line.codes.size());
      line.codes.emplace_back(Run{index, end}, kind);
    }
    // Such a placeholder is protected whole, which it cannot be once codes cut it.
    static const re2::LazyRE2 choice{R"(\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,)"};
    if (!find_match(*choice, line.text)) return;
    passage_.warnings.emplace_back("the text of a plural or select placeholder was not translated");
    if (!line.codes.empty()) lines_.pop_back();
  }

  void copy(Run run) {
    for (size_t index = run.begin; index < run.end; ++index) {
      const Atom& atom = atoms_[index];
      atom.markup != nullptr ? passage_.translation.push_back(*atom.markup) : add_text(passage_.translation, atom.text);
    }
  }

  /// Returns what is wrong with the translation, or null.
  const char* add_translation(const Line& line, std::string_view text) {
    constexpr const char* damaged = "damaged the markup";
    // Where numbers have started again, the codes that share one come in their order.
    std::multimap<std::string, size_t, std::less<>> unseen;
    for (size_t code = 0; code < line.codes.size(); ++code)
      unseen.emplace(code_text(line.codes[code].second, code), code);
    std::vector<size_t> open;
    bool has_words = false;
    bool follows_break = true;
    size_t done = 0;
    const auto add_until = [&](size_t end, bool precedes_break) {
      std::string_view part = text.substr(done, end - done);
      if (follows_break) part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
      if (precedes_break) part = part.substr(0, part.find_last_not_of(' ') + 1);
      has_words |= !trim(part).empty();
      add_text(passage_.translation, part);
    };
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
      const std::optional<SpanKind> kind = code_kind(next_character(text, end));
      if (!kind) continue;
      const auto found = unseen.lower_bound(text.substr(begin, end - begin));
      if (found == unseen.end() || found->first != text.substr(begin, end - begin)) return damaged;
      const Run run = line.codes[found->second].first;
      unseen.erase(found);
      if (kind == SpanKind::opening_tag) open.push_back(atoms_[run.begin].partner);
      if (kind == SpanKind::closing_tag && (open.empty() || open.back() != run.begin)) return damaged;
      if (kind == SpanKind::closing_tag) open.pop_back();
      add_until(begin, kind == SpanKind::line_break);
      copy(run);
      follows_break = kind == SpanKind::line_break;
      done = end;
    }
    add_until(text.size(), true);
    return !unseen.empty() ? damaged : has_words ? nullptr : "was empty";
  }

  Passage& passage_;
  std::vector<Atom> atoms_;
  std::vector<Line> lines_;
};

size_t text_size(const Passage& passage) {
  size_t size = 1;
  for (const Inline& part : passage.source) size += part.text.size();
  return size;
}

}  // namespace

void translate_passages(std::span<Passage* const> passages, const LineTranslator& translate,
                        const ProgressCallback& on_progress) {
  // A window bounds the memory that the search holds, and is large enough to make even batches.
  constexpr size_t window_lines = 8192;
  constexpr size_t window_bytes = size_t{1} << 20U;
  double all_bytes = 0;
  for (const Passage* passage : passages) all_bytes += static_cast<double>(text_size(*passage));
  std::unordered_map<std::string, TranslatedLine> results;
  for (size_t next = 0, done_bytes = 0; next < passages.size();) {
    std::deque<PassageLines> window;
    std::vector<SourceLine> lines;
    std::vector<TranslatedLine*> places;
    size_t bytes = 0;
    for (; next < passages.size() && lines.size() < window_lines && bytes < window_bytes; ++next) {
      bytes += text_size(*passages[next]);
      for (PassageLines::Line& line : window.emplace_back(*passages[next]).lines()) {
        const auto [entry, is_new] = results.try_emplace(line.text);
        line.result = &entry->second;
        if (!is_new) continue;
        lines.push_back({.text = line.text, .number = std::ssize(results), .has_codes = true});
        places.push_back(&entry->second);
      }
    }
    const auto show = [&](double share) {
      if (on_progress) on_progress((static_cast<double>(done_bytes) + share * static_cast<double>(bytes)) / all_bytes);
    };
    std::vector<TranslatedLine> translated = translate(std::move(lines), show);
    for (size_t index = 0; index < places.size(); ++index) *places[index] = std::move(translated.at(index));
    for (PassageLines& passage : window) passage.finish();
    done_bytes += bytes;
  }
}

}  // namespace heed
