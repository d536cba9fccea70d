#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/columns.hpp"
#include "data/formats/formats.hpp"
#include "data/formats/inline_text.hpp"
#include "data/formats/xml_parser.hpp"
#include "text/languages.hpp"

namespace heed {
namespace {

/// Gathers each translation unit's variants, and passes on the two that are wanted.
class Units final : public XmlHandler {
 public:
  Units(const PairFile& file, const PairSink& sink)
      : name_(file.stream->name()),
        source_(file.config.source_column.empty() ? file.languages.source : file.config.source_column),
        target_(file.config.target_column.empty() ? file.languages.target : file.config.target_column),
        notices_(file.notices),
        sink_(&sink) {}

  void open(const XmlTag& tag, int depth) override {
    const std::string_view element = tag.name;
    if (depth == 1 && element != "tmx") {
      refuse(
          "{}, line {}: this is <{}>, not TMX. If it is XLIFF or a test set, correct its extension or the corpus's "
          "\"format\"; save any other XML as a table, or as two aligned files",
          name_, tag.line, element);
    }
    if (segment_depth_ > 0) {
      variants_.back().segment.open(element, tag, depth);
    } else if (element == "header") {
      declared_source_ = tag.attribute("srclang");
    } else if (element == "tu") {
      variants_.clear();
      line_ = tag.line;
    } else if (element == "tuv") {
      const std::string language = tag.attribute("xml:lang");
      variants_.push_back({language.empty() ? tag.attribute("lang") : language});
    } else if (element == "seg" && !variants_.empty()) {
      segment_depth_ = depth;
    }
  }

  void close(std::string_view element, int depth) override {
    if (element == "tu" && segment_depth_ == 0) finish_unit();
    if (segment_depth_ > 0) variants_.back().segment.close(depth);
    if (depth == segment_depth_) segment_depth_ = 0;
  }

  void add_text(std::string_view text) override {
    if (segment_depth_ > 0) variants_.back().segment.add(text, name_, line_);
  }

  void finish() const {
    if (pairs_ == 0 && incomplete_ > 0) {
      refuse(
          "{}: no unit has both \"{}\" and \"{}\"; its languages are {}. Set data.source_language and "
          "data.target_language",
          name_, source_, target_, quoted_list({seen_.begin(), seen_.end()}));
    }
    if (notices_)
      log::info("{}: {} pairs from {} to {}; {} units lack one of them", name_, pairs_, source_, target_, incomplete_);
  }

 private:
  struct Variant {
    std::string language;
    InlineText segment;
  };

  Variant* best_variant(const std::string& language, const Variant* taken) {
    Variant* best = nullptr;
    int best_match = 0;
    for (Variant& variant : variants_) {
      const int match = &variant == taken ? 0 : language_match(variant.language, language);
      if (match > best_match) best = &variant;
      best_match = std::max(best_match, match);
    }
    return best;
  }

  void infer_languages() {
    if (source_.empty() && best_variant(declared_source_, best_variant(target_, nullptr)) != nullptr)
      source_ = declared_source_;
    if (variants_.size() > 2 && (source_.empty() || target_.empty())) {
      refuse("{}, line {}: a unit has {} languages; set data.source_language and data.target_language", name_, line_,
             variants_.size());
    }
    if (variants_.size() != 2) return;
    const auto other_than = [&](const std::string& known) {
      return variants_[best_variant(known, nullptr) == variants_.data() ? 1 : 0].language;
    };
    if (source_.empty()) source_ = other_than(target_);
    if (target_.empty()) target_ = other_than(source_);
  }

  void finish_unit() {
    constexpr size_t most_listed = 20;
    if (source_.empty() || target_.empty()) infer_languages();
    Variant* source = best_variant(source_, nullptr);
    Variant* target = best_variant(target_, source);
    if (source != nullptr && target != nullptr) {
      ++pairs_;
      TextPair pair{source->segment.text(), target->segment.text(), line_};
      (*sink_)(pair);
      return;
    }
    ++incomplete_;
    for (const Variant& variant : variants_) {
      if (seen_.size() < most_listed) seen_.insert(variant.language);
    }
  }

  std::string name_;
  std::string source_;
  std::string target_;
  bool notices_;
  const PairSink* sink_;
  std::string declared_source_;
  std::vector<Variant> variants_;
  std::set<std::string> seen_;
  int64_t line_ = 0;
  int64_t pairs_ = 0;
  int64_t incomplete_ = 0;
  int segment_depth_ = 0;
};

}  // namespace

bool looks_like_tmx(std::string_view head) {
  return head.starts_with("<?xml") || (head.starts_with('<') && head.find("<tmx") != std::string_view::npos);
}

void read_tmx(PairFile file, const PairSink& sink) {
  Units units(file, sink);
  parse_xml(*file.stream, units);
  units.finish();
}

}  // namespace heed
