#include <fmt/format.h>
#include <md4c.h>

#include <algorithm>
#include <exception>

#include "document/formats/html.hpp"
#include "document/formats/html_tree.hpp"
#include "document/formats/markdown_writer.hpp"
#include "document/patterns.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// MD4C tells of these within a block. Only text has a place.
struct Event {
  enum class Kind { text, enter, leave } kind;
  int type;
  std::optional<Stretch> place;

  bool is_text(MD_TEXTTYPE wanted) const { return kind == Kind::text && type == wanted; }
};

/// Finds the markup that belongs to a block's events, by walking along the source from one piece of text to the next.
class InlineReader {
 public:
  InlineReader(std::string_view text, std::span<const Event> events) : text_(text), events_(events) {}

  /// Returns false if the source is not as the events say.
  bool read() {
    next_ = std::ranges::find_if(events_, [](const Event& event) { return event.place.has_value(); }) - events_.begin();
    if (next_ == events_.size()) return true;
    at_ = events_[next_].place->begin;
    if (at_ > 0 && text_[at_ - 1] == '\\' && events_[next_].is_text(MD_TEXT_NORMAL)) --at_;
    for (; next_ > 0 && events_[next_ - 1].kind == Event::Kind::enter; --next_) step_back(events_[next_ - 1].type);
    if (at_ > text_.size()) return false;
    stretch.begin = at_;
    while (next_ < events_.size()) {
      const Event& event = events_[next_++];
      if (!(event.kind == Event::Kind::text    ? take_text(event)
            : event.kind == Event::Kind::enter ? enter(event.type)
                                               : leave(event.type)))
        return false;
    }
    stretch.end = at_;
    return stretch.begin <= stretch.end;
  }

  Inlines inlines;
  Stretch stretch;

 private:
  void step_back(int span) {
    if (span == MD_SPAN_CODE) at_ = text_.rfind('`', at_ - 1) + 1;
    if (span == MD_SPAN_CODE || span == MD_SPAN_DEL) {
      at_ = text_.find_last_not_of(span == MD_SPAN_CODE ? '`' : '~', at_ - 1) + 1;
    } else {
      at_ -= span == MD_SPAN_STRONG || span == MD_SPAN_IMG ? 2 : 1;
    }
  }

  std::string_view rest() const { return text_.substr(at_); }

  bool take(InlineKind kind, size_t size) {
    if (size == 0 || size > rest().size()) return false;
    inlines.push_back({kind, std::string(rest().substr(0, size)), {at_, at_ + size}});
    at_ += size;
    return true;
  }

  /// Takes a span whole, and passes over the events within it.
  bool take_word(size_t size) {
    while (next_ < events_.size() && events_[next_++].kind != Event::Kind::leave) {
    }
    return take(InlineKind::word, size);
  }

  bool take_text(const Event& event) {
    static const re2::LazyRE2 line_end{R"([ \t]*\\?\r?\n[ \t>]*)"};
    static const re2::LazyRE2 own_line{R"(\[\^[^\]\s]+\]:|:[ \t]|:::|!!! |\{%|\$\$)"};
    if (event.is_text(MD_TEXT_BR)) return take(InlineKind::line_break, leading_match(*line_end, rest()));
    if (event.is_text(MD_TEXT_SOFTBR)) {
      const size_t size = leading_match(*line_end, rest());
      const bool follows_mark = !inlines.empty() && inlines.back().kind == InlineKind::mark &&
                                inlines.back().text[0] != '<' && !inlines.back().text.starts_with("[^");
      if (follows_mark || leading_match(*own_line, rest().substr(size)) > 0) return take(InlineKind::line_break, size);
      add_flowing_text(inlines, " ");
      at_ += size;
      return size > 0;
    }
    if (!event.place) return false;
    at_ = event.place->begin;
    if (event.is_text(MD_TEXT_HTML)) return take_tag();
    size_t end = event.place->end;
    if (event.is_text(MD_TEXT_ENTITY)) {
      add_flowing_text(inlines, resolve_html_references(event.place->of(text_)));
    } else {
      while (next_ < events_.size() && events_[next_].is_text(MD_TEXT_NORMAL) && events_[next_].place &&
             events_[next_].place->begin == end) {
        end = events_[next_++].place->end;
      }
      take_words(end);
    }
    at_ = end;
    return true;
  }

  /// The common dialects have markup that CommonMark takes for text: footnotes, alerts, attributes, templates, formulas
  /// and bare addresses.
  void take_words(size_t end) {
    static const re2::LazyRE2 dialect{
        R"(\[\^[^\]\s]+\]:?|\[![A-Za-z]+\]|\{[#.:%][^{}]*\}|\B:::+ ?\w*|\B!!! .*|\[TOC\]|\B\([\w-]+\)=|)"
        R"(\{\{[^{}]*\}\}|\[\[[^\[\]]+\]\]|)"
        R"(\$\$[^$]+\$\$|\B\$[^\s$](?:[^$]*[^\s$])?\$\B|\b(?:https?://|www\.)[^\s<]*[^\s<.,;:!?)'"]|\B:[a-z][a-z\d_+-]+:\B)"};
    const std::string_view text = text_.substr(0, end);
    if (!inlines.empty() && inlines.back().kind == InlineKind::line_break && rest().starts_with(": "))
      take(InlineKind::mark, 1);
    for (auto found = find_match(*dialect, text, at_); found; found = find_match(*dialect, text, at_)) {
      add_flowing_text(inlines, Stretch{at_, found->begin}.of(text));
      at_ = found->begin;
      const bool is_word = std::string_view("$hw").find(text[at_]) != std::string_view::npos ||
                           rest().starts_with("{{") || rest().starts_with("[[");
      take(is_word ? InlineKind::word : InlineKind::mark, found->end - at_);
    }
    add_flowing_text(inlines, text.substr(at_));
  }

  bool take_tag() {
    static const re2::LazyRE2 tag{R"((?s)<!--.*?-->|<\?.*?\?>|<(?:[^>"']|"[^"]*"|'[^']*')*>)"};
    const std::string_view own = rest().substr(0, leading_match(*tag, rest()));
    if (own.empty()) return false;
    const size_t lead = own[1] == '/' ? 2 : 1;
    const std::string name = ascii_lowercase(own.substr(lead, own.find_first_of(" \t\n/>", lead) - lead));
    const auto is_its_end = [&](const Event& event) {
      return event.is_text(MD_TEXT_HTML) && event.place && ascii_lowercase(event.place->of(text_)) == "</" + name + ">";
    };
    // The element is a pair only if it holds whole spans.
    size_t end = next_;
    int depth = 0;
    constexpr size_t farthest = 256;
    for (; end < std::min(events_.size(), next_ + farthest) && depth >= 0 && !is_its_end(events_[end]); ++end)
      depth += events_[end].kind == Event::Kind::enter ? 1 : events_[end].kind == Event::Kind::leave ? -1 : 0;
    const bool is_closed = lead == 1 && depth == 0 && end < events_.size() && is_its_end(events_[end]);
    const bool is_raised = is_closed && (name == "sup" || name == "sub") &&
                           is_script(Stretch{at_ + own.size(), events_[end].place->begin}.of(text_));
    const bool is_kept =
        is_raised || is_untranslated_element(name) || own.find("translate=\"no\"") != std::string_view::npos;
    const size_t size = is_closed && is_kept ? events_[end].place->end - at_ : own.size();
    const bool closes = !open_tags_.empty() && open_tags_.back() == at_;
    if (closes) open_tags_.pop_back();
    const bool opens = is_closed && !is_kept && (open_tags_.empty() || events_[end].place->begin < open_tags_.back());
    if (opens) open_tags_.push_back(events_[end].place->begin);
    if (is_closed && is_kept) next_ = end + 1;
    // A tag of several lines comes in several events.
    while (next_ < events_.size() && events_[next_].is_text(MD_TEXT_HTML) &&
           (!events_[next_].place || events_[next_].place->begin < at_ + size)) {
      ++next_;
    }
    return take(is_raised              ? InlineKind::script
                : is_closed && is_kept ? InlineKind::word
                : opens                ? InlineKind::opening
                : closes               ? InlineKind::closing
                : name == "br"         ? InlineKind::line_break
                                       : InlineKind::mark,
                size);
  }

  size_t delimiter_size(int span) const {
    if (span == MD_SPAN_DEL) return std::min(rest().find_first_not_of('~'), rest().size());
    return !rest().starts_with('*') && !rest().starts_with('_') ? 0 : span == MD_SPAN_STRONG ? 2 : 1;
  }

  bool enter(int span) {
    if (span == MD_SPAN_CODE) {
      const size_t ticks = std::min(rest().find_first_not_of('`'), rest().size());
      size_t end = ticks;
      for (size_t begin = 0; ticks > 0 && (begin = rest().find('`', end)) != std::string_view::npos;) {
        end = std::min(rest().find_first_not_of('`', begin), rest().size());
        if (end - begin == ticks) return take_word(end);
      }
      return false;
    }
    if (span != MD_SPAN_A && span != MD_SPAN_IMG) return take(InlineKind::opening, delimiter_size(span));
    if (rest().starts_with('<')) return take_word(rest().find('>') + 1);
    if (!take(InlineKind::opening, rest().starts_with('[') ? 1 : rest().starts_with("![") ? 2 : 0)) return false;
    inlines.back().opens_link = true;
    labels_.push_back(at_);
    return true;
  }

  bool leave(int span) {
    if (span != MD_SPAN_A && span != MD_SPAN_IMG) return take(InlineKind::closing, delimiter_size(span));
    static const re2::LazyRE2 target{
        R"(\]\([\s>]*(?:<(?:[^<>\\]|\\.)*>|(?:[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*\))*\))*))"
        R"((?:\s[\s>]*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\([^()]*\)))?\s*\)|\]\[(?:[^\[\]\\]|\\.)*\]|\])"};
    const size_t label_end = at_;
    if (!take(InlineKind::closing, leading_match(*target, rest()))) return false;
    if (labels_.empty()) return true;
    // A link that is named by its own text must keep that name once the text changes.
    std::string& markup = inlines.back().text;
    if (markup == "]" || markup == "][]") markup = fmt::format("][{}]", Stretch{labels_.back(), label_end}.of(text_));
    labels_.pop_back();
    return true;
  }

  std::string_view text_;
  std::span<const Event> events_;
  size_t next_ = 0;
  size_t at_ = 0;
  /// These say where the text of each open link begins, and where each open element's end tag does.
  std::vector<size_t> labels_;
  std::vector<size_t> open_tags_;
};

class Markdown final : public Cut {
 public:
  Markdown(const Source& source, Passages& passages) : source_(source), passages_(passages) {
    static const re2::LazyRE2 front_matter{
        R"((?s)---[ \t\r]*\n(?:[\w#"'].*?\n)??(?:---|\.\.\.)[ \t\r]*(?:\n|$)|\+\+\+\s*\n.*?\n\+\+\+[ \t\r]*(?:\n|$))"};
    const std::string_view body = source.text.substr(leading_match(*front_matter, source.text));
    MD_PARSER parser{.flags = markdown_extensions};
    parser.enter_block = [](MD_BLOCKTYPE type, void*, void* self) {
      return guarded(self, &Markdown::pass_block, type, 1);
    };
    parser.leave_block = [](MD_BLOCKTYPE type, void*, void* self) {
      return guarded(self, &Markdown::pass_block, type, -1);
    };
    parser.enter_span = [](MD_SPANTYPE type, void*, void* self) {
      return guarded(self, &Markdown::pass_span, type, 1);
    };
    parser.leave_span = [](MD_SPANTYPE type, void*, void* self) {
      return guarded(self, &Markdown::pass_span, type, -1);
    };
    parser.text = [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* self) {
      return guarded(self, &Markdown::add_event, type, std::string_view(text, size));
    };
    const int status = md_parse(body.data(), body.size(), &parser, this);
    if (failure_) std::rethrow_exception(failure_);
    if (status != 0) throw std::bad_alloc();
  }

  std::string put_back() override {
    Edits edits(source_.text);
    for (const HtmlPage& html : html_blocks_) html.add_edits(edits);
    for (const auto& [passage, stretch] : blocks_) {
      std::string text = passage->is_changed() ? write_markdown(*passage) : "";
      if (passage->is_changed()) edits.replace(stretch, std::move(text));
    }
    return edits.whole();
  }

 private:
  // An exception must not pass through MD4C's C frames.
  template <typename Step, typename... Arguments>
  static int guarded(void* data, Step step, Arguments... arguments) {
    auto& self = *static_cast<Markdown*>(data);
    try {
      if (!self.failure_) (self.*step)(arguments...);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ ? -1 : 0;
  }

  void go_deeper(int step) {
    if ((depth_ += step) > deepest_document)
      source_.refuse_at(reached_, fmt::format("nested more than {} deep, here or just after", deepest_document));
  }

  void pass_span(MD_SPANTYPE type, int step) {
    go_deeper(step);
    events_.push_back({step > 0 ? Event::Kind::enter : Event::Kind::leave, type});
  }

  void add_event(MD_TEXTTYPE type, std::string_view text) {
    const bool is_in_source = !std::less()(text.data(), source_.text.data()) &&
                              std::less()(text.data(), source_.text.data() + source_.text.size());
    events_.push_back({Event::Kind::text, type});
    if (!is_in_source) return;
    reached_ = text.data() - source_.text.data();
    events_.back().place = {reached_, reached_ + text.size()};
  }

  /// An item of a tight list has no paragraph of its own, so any block ends the text before it.
  void pass_block(MD_BLOCKTYPE type, int step) {
    go_deeper(step);
    // A short row gets empty cells, so a small table can have billions.
    constexpr size_t blocks_a_byte = 32;
    if (++block_count_ > blocks_a_byte * (source_.text.size() + 1))
      source_.refuse_at(reached_, "the table has far more cells than text; give each row its cells");
    if (type == MD_BLOCK_HTML && step < 0) {
      add_html();
    } else if (type != MD_BLOCK_CODE || step > 0) {
      add_block();
    }
    events_.clear();
  }

  void add_html() {
    std::erase_if(events_, [](const Event& event) { return !event.place; });
    if (events_.empty()) return;
    // Within a quotation its marks lie between the lines, and would be taken for text.
    for (size_t index = 1; index < events_.size(); ++index) {
      if (!trim(Stretch{events_[index - 1].place->end, events_[index].place->begin}.of(source_.text)).empty())
        return keep_block();
    }
    html_blocks_.emplace_back(source_, passages_, Stretch{events_.front().place->begin, events_.back().place->end});
  }

  void keep_block() {
    passages_.push_back(
        {.line = source_.line_at(reached_), .warnings = {"the markup here is too unusual, so the block was kept"}});
  }

  void add_block() {
    InlineReader reader(source_.text, events_);
    if (!reader.read()) return keep_block();
    // A formula and MDX's JavaScript are paragraphs to CommonMark.
    static const re2::LazyRE2 no_prose{R"(\$\$|import .* from ['"]|export (?:const|default|function) )"};
    if (has_letters(plain_text(reader.inlines)) && leading_match(*no_prose, reader.stretch.of(source_.text)) == 0) {
      blocks_.emplace_back(
          &passages_.emplace_back(Passage{std::move(reader.inlines), source_.line_at(reader.stretch.begin)}),
          reader.stretch);
    }
  }

  const Source& source_;
  Passages& passages_;
  std::vector<std::pair<Passage*, Stretch>> blocks_;
  std::deque<HtmlPage> html_blocks_;

  std::vector<Event> events_;
  size_t reached_ = 0;
  size_t block_count_ = 0;
  int depth_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Cut> cut_markdown(const Source& source, Passages& passages) {
  return make_cut<Markdown>(source, passages);
}

}  // namespace heed
