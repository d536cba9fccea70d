#include <algorithm>

#include "document/formats/formats.hpp"
#include "document/patterns.hpp"
#include "text/sentences.hpp"
#include "text/spans.hpp"
#include "text/unicode.hpp"
#include "text/wrapping.hpp"

namespace heed {
namespace {

/// Plain text has paragraphs that are wrapped over several lines, or else one on each line.
class PlainText final : public Cut {
 public:
  PlainText(const Source& source, Passages& passages, bool is_wrapped) : source_(source) {
    std::vector<Line> lines;
    for (int64_t number = 1; number <= source.line_count(); ++number) lines.push_back(read_line(source.line(number)));
    const int usual_width = is_wrapped ? width_of(lines) : 0;
    for (size_t index = 0; index < lines.size(); ++index) {
      const Line& line = lines[index];
      if (!line.has_words) continue;
      if (!is_wrapped || index == 0 || !goes_on(lines[index - 1], line, usual_width)) {
        paragraphs_.push_back({&passages.emplace_back(Passage{.line = static_cast<int64_t>(index) + 1}), line.words,
                               display_width(line.lead), hanging_indent(line.lead), !line.is_tabular});
      } else {
        Paragraph& paragraph = paragraphs_.back();
        if (needs_space_between(words_of(lines[index - 1]), words_of(line)) && !ends_in_hyphen(lines[index - 1]))
          add_text(paragraph.passage->source, " ");
        paragraph.stretch.end = line.words.end;
        paragraph.indent = line.lead;
        width_ = std::max({width_, lines[index - 1].width, line.width});
      }
      add_text(paragraphs_.back().passage->source, words_of(line));
    }
  }

  std::string put_back() override {
    Edits edits(source_.text);
    for (const Paragraph& paragraph : paragraphs_) {
      if (!paragraph.passage->is_changed()) continue;
      const std::string text = plain_text(paragraph.passage->translation);
      std::string wrapped;
      if (width_ > 0 && paragraph.wraps) {
        for (const std::string_view line :
             wrapped_lines(text, width_ - paragraph.first_column, width_ - display_width(paragraph.indent)))
          wrapped.append(wrapped.empty() ? "" : "\n" + paragraph.indent).append(line);
      }
      edits.replace(paragraph.stretch, wrapped.empty() ? text : wrapped);
    }
    return edits.whole();
  }

 private:
  struct Line {
    /// This is the indentation, with any bullet and the marks of a quotation.
    std::string_view lead;
    Stretch words;
    int width;
    bool has_words;
    bool is_tabular;
  };
  struct Paragraph {
    Passage* passage;
    Stretch stretch;
    int first_column;
    /// The lines after the first begin with this.
    std::string indent;
    bool wraps;
  };

  Line read_line(Stretch stretch) const {
    static const re2::LazyRE2 gap{R"(\t|[^.:!?] {3,}|\.{5,})"};
    const std::string_view text = stretch.of(source_.text);
    size_t lead = bullet_size(text);
    lead = std::min(text.find_first_not_of(" \t\f", lead), text.size());
    const std::string_view words = trim(text.substr(lead));
    return {text.substr(0, lead),
            {stretch.begin + lead, stretch.begin + lead + words.size()},
            display_width(text.substr(0, lead + words.size())),
            std::ranges::any_of(split_words(words),
                                [&](Stretch word) { return is_alphanumeric(first_character(word.of(words))); }),
            find_match(*gap, words).has_value()};
  }

  std::string_view words_of(const Line& line) const { return line.words.of(source_.text); }

  bool ends_in_hyphen(const Line& line) const {
    const std::string_view words = words_of(line);
    return words.ends_with('-') && is_letter(last_character(words.substr(0, words.size() - 1)));
  }

  static std::string hanging_indent(std::string_view lead) {
    std::string indent;
    for (size_t position = 0; position < lead.size();) {
      const char32_t character = next_character(lead, position);
      indent += character == '>' || character == '\t' ? static_cast<char>(character) : ' ';
    }
    return indent;
  }

  /// Nine in ten of the lines that another follows are no wider than this, so a long address does not count.
  static int width_of(const std::vector<Line>& lines) {
    constexpr int narrowest = 40;
    std::vector<int> widths{narrowest};
    for (size_t index = 1; index < lines.size(); ++index) {
      if (lines[index - 1].has_words && lines[index].has_words) widths.push_back(lines[index - 1].width);
    }
    std::ranges::sort(widths);
    return std::max(widths[widths.size() * 9 / 10], narrowest);
  }

  /// A line that ends although the next word would easily have fitted was ended on purpose, as in an address.
  bool goes_on(const Line& before, const Line& line, int width) const {
    const auto quotes = [](const Line& each) { return std::ranges::count(each.lead, '>'); };
    if (!before.has_words || before.is_tabular || line.is_tabular || quotes(before) != quotes(line) ||
        line.lead != hanging_indent(line.lead)) {
      return false;
    }
    const std::string_view words = words_of(line);
    if (is_small_letter(first_character(words))) return true;
    const bool is_indented = display_width(line.lead) > display_width(before.lead);
    if (is_indented && words_of(before).ends_with('.')) return false;
    const int next_word = is_unspaced(first_character(words)) ? 2 : display_width(words.substr(0, words.find(' ')));
    return 4 * (before.width + 1 + next_word) > 3 * width;
  }

  const Source& source_;
  std::vector<Paragraph> paragraphs_;
  /// This is 0 if no paragraph is wrapped.
  int width_ = 0;
};

}  // namespace

std::unique_ptr<Cut> cut_lines(const Source& source, Passages& passages) {
  return std::make_unique<PlainText>(source, passages, false);
}

std::unique_ptr<Cut> cut_text(const Source& source, Passages& passages) {
  return std::make_unique<PlainText>(source, passages, true);
}

}  // namespace heed
