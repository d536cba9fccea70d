// Reads TBX, the format of termbases, in its versions 2 and 3.
#include <algorithm>

#include "base/error.hpp"
#include "data/formats/columns.hpp"
#include "data/formats/formats.hpp"
#include "data/formats/inline_text.hpp"
#include "data/formats/xml_parser.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Pairs each of a concept's source terms with each of its target terms.
class Concepts final : public XmlHandler {
 public:
  Concepts(const PairFile& file, const PairSink& sink)
      : name_(file.stream->name()),
        languages_(Languages{file.config.source_column, file.config.target_column}.or_else(file.languages)),
        sink_(&sink) {
    if (languages_.source.empty() || languages_.target.empty()) {
      refuse(
          "{}: a termbase has no direction of its own; give --source-language and --target-language, or those keys of "
          "data",
          name_);
    }
  }

  void open(const XmlTag& tag, int depth) override {
    if (depth == 1 && !is_root(tag.name)) refuse("{}, line {}: this is <{}>, not TBX", name_, tag.line, tag.name);
    if (text_depth_ > 0) return text_.open(tag.name, tag, depth);
    if (tag.name == "langSet" || tag.name == "langSec") {
      language_ = tag.attribute("xml:lang").empty() ? tag.attribute("lang") : tag.attribute("xml:lang");
      if (seen_.size() < 20 && std::ranges::count(seen_, language_) == 0) seen_.push_back(language_);
    } else if (tag.name == "term" || tag.name == "termNote" || tag.name == "administrativeStatus" ||
               tag.name == "min:administrativeStatus") {
      text_ = {};
      text_depth_ = depth;
      line_ = tag.line;
    }
  }

  void close(std::string_view element, int depth) override {
    if (depth > text_depth_ && text_depth_ > 0) return text_.close(depth);
    if (element == "term") {
      terms_.push_back({language_, text_.text(), line_});
    } else if (depth == text_depth_ && !terms_.empty()) {
      const std::string_view note = trim(text_.text());
      terms_.back().is_retired |= note.starts_with("deprecatedTerm") || note.starts_with("supersededTerm") ||
                                  note == "notRecommended" || note == "obsolete";
    } else if (element == "termEntry" || element == "conceptEntry") {
      finish_concept();
    }
    text_depth_ = 0;
  }

  void add_text(std::string_view text) override {
    if (text_depth_ > 0) text_.add(text, name_, line_);
  }

  void finish() const {
    if (has_pairs_) return;
    refuse("{}: no entry has terms in both \"{}\" and \"{}\"; its languages are {}", name_, languages_.source,
           languages_.target, quoted_list(seen_));
  }

  static bool is_root(std::string_view element) { return element == "martif" || element == "tbx"; }

 private:
  struct Term {
    std::string language;
    std::string text;
    int64_t line;
    /// Such a term may still be met in a source, but is not to be written.
    bool is_retired = false;
  };

  void finish_concept() {
    constexpr size_t most_terms = 1000;
    if (terms_.size() > most_terms) refuse("{}, line {}: an entry has over {} terms", name_, line_, most_terms);
    std::erase_if(terms_, [](const Term& term) { return trim(term.text).empty(); });
    for (const Term& source : terms_) {
      if (language_match(source.language, languages_.source) == 0) continue;
      for (const Term& target : terms_) {
        if (target.is_retired || target.language == source.language ||
            language_match(target.language, languages_.target) == 0)
          continue;
        TextPair pair{source.text, target.text, source.line};
        has_pairs_ = true;
        (*sink_)(pair);
      }
    }
    terms_.clear();
  }

  std::string name_;
  Languages languages_;
  const PairSink* sink_;
  std::vector<std::string> seen_;
  std::vector<Term> terms_;
  std::string language_;
  InlineText text_;
  int text_depth_ = 0;
  int64_t line_ = 0;
  bool has_pairs_ = false;
};

}  // namespace

bool looks_like_tbx(std::string_view head) { return Concepts::is_root(first_element(head)); }

void read_tbx(PairFile file, const PairSink& sink) {
  Concepts concepts(file, sink);
  parse_xml(*file.stream, concepts);
  concepts.finish();
}

}  // namespace heed
