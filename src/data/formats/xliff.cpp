#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/direction.hpp"
#include "data/formats/formats.hpp"
#include "data/formats/inline_text.hpp"
#include "data/formats/xml_parser.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

constexpr size_t most_marked_segments = 10'000;

/// This is a <source>, <seg-source> or <target>. XLIFF 1 marks the sentences inside it with <mrk mtype="seg">.
struct Part {
  InlineText whole;
  /// Each is its `mid`, and where it begins and ends in the whole text.
  struct Mark {
    std::string id;
    size_t begin = 0;
    size_t end = 0;
  };
  std::vector<Mark> marks;

  std::string text_of(const Mark& mark) const { return whole.text().substr(mark.begin, mark.end - mark.begin); }
};

/// This is a <trans-unit> of XLIFF 1, or a <segment> of XLIFF 2.
struct Unit {
  int depth = 0;
  int64_t line = 0;
  Languages languages;
  bool unfinished = false;
  /// A unit that nobody has begun may hold a copy of its source.
  bool untouched = false;
  Part source;
  Part segmented_source;
  Part target;
};

bool is_unfinished(const XmlTag& target) {
  const std::string state = target.attribute("state");
  return state == "new" || state == "needs-translation" ||
         (state.starts_with("needs-") && target.attribute("state-qualifier") == "fuzzy-match");
}

class Xliff final : public XmlHandler {
 public:
  Xliff(const PairFile& file, const PairSink& sink)
      : name_(file.stream->name()), wanted_(file.languages), notices_(file.notices), sink_(&sink) {}

  void open(const XmlTag& tag, int depth) override {
    if (depth == 1) open_root(tag);
    const std::string_view element = tag.name.starts_with(prefix_) ? tag.name.substr(prefix_.size()) : tag.name;
    if (part_ != nullptr) {
      open_inline(element, tag, depth);
    } else if (unit_) {
      // Suggestions, such as <alt-trans>, have sources and targets too, but deeper down.
      if (depth == unit_->depth + 1) open_part(element, tag);
    } else {
      open_structure(element, tag, depth);
    }
  }

  void close(std::string_view /*element*/, int depth) override {
    if (!unit_) return;
    if (depth == unit_->depth) {
      finish_unit();
      unit_.reset();
    } else if (depth == unit_->depth + 1) {
      part_ = nullptr;
    } else if (part_ != nullptr) {
      part_->whole.close(depth);
      if (depth != mark_depth_) return;
      part_->marks.back().end = part_->whole.text().size();
      mark_depth_ = 0;
    }
  }

  void add_text(std::string_view text) override {
    if (part_ != nullptr) part_->whole.add(text, name_, unit_->line);
  }

  void finish() const {
    if (pairs_ == 0 && foreign_ > 0) {
      refuse(
          "{}: it translates \"{}\" to \"{}\", but the config has \"{}\" and \"{}\". Use another file, or correct "
          "data.source_language and data.target_language, or the file's own codes",
          name_, last_.source, last_.target, wanted_.source, wanted_.target);
    }
    if (pairs_ == 0 && untranslated_ > 0) {
      refuse(
          "{}: none of its {} units has a finished <target>; use the translated file. If this is it, change each "
          "state such as \"new\" to \"translated\"",
          name_, untranslated_);
    }
    if (!notices_) return;
    log::info("{}: {} pairs; left out {} untranslated units, and {} in other languages", name_, pairs_, untranslated_,
              foreign_);
  }

 private:
  void open_root(const XmlTag& tag) {
    prefix_ = tag.name.substr(0, tag.name.find(':') + 1);
    if (tag.name != prefix_ + "xliff") {
      refuse("{}, line {}: this is <{}>, not XLIFF; correct the file's extension, or the corpus's \"format\"", name_,
             tag.line, tag.name);
    }
    of_root_ = {tag.attribute("srcLang"), tag.attribute("trgLang")};
  }

  void open_structure(std::string_view element, const XmlTag& tag, int depth) {
    const std::string translate = tag.attribute("translate");
    translatable_.resize(depth, true);
    translatable_.push_back(translate.empty() ? bool{translatable_.back()} : translate != "no");
    if (element == "file") {
      of_file_ = {tag.attribute("source-language"), tag.attribute("target-language")};
      if (of_file_.source.empty() && of_file_.target.empty()) of_file_ = of_root_;
    } else if (element == "trans-unit" || element == "segment") {
      unit_ = Unit{.depth = depth, .line = tag.line, .languages = of_file_};
      unit_->unfinished = !translatable_.back() || tag.attribute("restype") == "x-gettext-domain-header";
      unit_->untouched = tag.attribute("state") == "initial" || tag.attribute("mq:status") == "NotStarted";
    }
  }

  void open_part(std::string_view element, const XmlTag& tag) {
    const std::string language = tag.attribute("xml:lang");
    if (element == "source") {
      part_ = &unit_->source;
      if (!language.empty()) unit_->languages.source = language;
    } else if (element == "seg-source") {
      part_ = &unit_->segmented_source;
    } else if (element == "target") {
      part_ = &unit_->target;
      if (!language.empty()) unit_->languages.target = language;
      unit_->unfinished = unit_->unfinished || is_unfinished(tag);
      unit_->untouched = unit_->untouched || tag.attribute("state").starts_with("needs-");
    }
    if (part_ != nullptr) *part_ = {};
  }

  void open_inline(std::string_view element, const XmlTag& tag, int depth) {
    part_->whole.open(element, tag, depth);
    if (mark_depth_ > 0 || element != "mrk" || tag.attribute("mtype") != "seg") return;
    if (part_->marks.size() == most_marked_segments) {
      refuse("{}, line {}: a unit has over {} segments; split it", name_, unit_->line, most_marked_segments);
    }
    mark_depth_ = depth;
    part_->marks.push_back({tag.attribute("mid"), part_->whole.text().size()});
  }

  void finish_unit() {
    const Part& segmented = unit_->segmented_source;
    const Part& target = unit_->target;
    if (segmented.marks.empty() || target.marks.empty()) {
      emit(unit_->source.whole.text(), target.whole.text());
      return;
    }
    // Marks that share an id, or have none, pair up in their order.
    std::multimap<std::string, const Part::Mark*> translations;
    for (const Part::Mark& mark : target.marks) translations.emplace(mark.id, &mark);
    for (const Part::Mark& mark : segmented.marks) {
      const auto found = translations.lower_bound(mark.id);
      const bool translated = found != translations.end() && found->first == mark.id;
      emit(segmented.text_of(mark), translated ? target.text_of(*found->second) : "");
      if (translated) translations.erase(found);
    }
  }

  void emit(const std::string& source, const std::string& target) {
    if (unit_->unfinished || is_blank(source) || is_blank(target) || (unit_->untouched && source == target)) {
      ++untranslated_;
      return;
    }
    if (pairs_ + foreign_ == 0 || unit_->languages.source != last_.source || unit_->languages.target != last_.target) {
      change_languages();
    }
    ++(direction_ ? pairs_ : foreign_);
    if (!direction_) return;
    const bool reversed = direction_ == Direction::reversed;
    TextPair pair{reversed ? target : source, reversed ? source : target, unit_->line};
    (*sink_)(pair);
  }

  // Where the config names no language, all pairs must agree with the first.
  void change_languages() {
    last_ = unit_->languages;
    direction_ = direction_for(last_, wanted_);
    if (!direction_) return;
    const Languages read = direction_ == Direction::reversed ? Languages{last_.target, last_.source} : last_;
    if (pairs_ == 0) first_ = read;
    if (notices_ && seen_.insert(read.source + ' ' + read.target).second) {
      warn_of_other_variety(name_, read.source, wanted_.source);
      warn_of_other_variety(name_, read.target, wanted_.target);
    }
    if (languages_contradict(read.source, first_.source) || languages_contradict(read.target, first_.target)) {
      refuse(
          "{}, line {}: it has pairs from \"{}\" to \"{}\", and from \"{}\" to \"{}\"; choose with "
          "data.source_language and data.target_language",
          name_, unit_->line, first_.source, first_.target, read.source, read.target);
    }
  }

  std::string name_;
  Languages wanted_;
  bool notices_;
  const PairSink* sink_;
  std::string prefix_;
  Languages of_root_;
  Languages of_file_;
  Languages first_;
  Languages last_;
  std::set<std::string> seen_;
  std::optional<Direction> direction_;
  /// It has an entry for each depth, because groups pass translate="no" down.
  std::vector<bool> translatable_;
  std::optional<Unit> unit_;
  Part* part_ = nullptr;
  int mark_depth_ = 0;
  int64_t pairs_ = 0;
  int64_t untranslated_ = 0;
  int64_t foreign_ = 0;
};

}  // namespace

bool looks_like_xliff(std::string_view head) {
  const std::string_view root = first_element(head);
  return root == "xliff" || root.ends_with(":xliff");
}

void read_xliff(PairFile file, const PairSink& sink) {
  Xliff xliff(file, sink);
  parse_xml(*file.stream, xliff);
  xliff.finish();
}

}  // namespace heed
