#include <expat.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/columns.hpp"
#include "data/formats/formats.hpp"
#include "io/lines.hpp"
#include "text/languages.hpp"

namespace heed {
namespace {

std::string attribute(const XML_Char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (name == *attributes) return attributes[1];
  }
  return {};
}

// These hold the original document's formatting codes, not its text.
bool is_native_code(std::string_view element) {
  return element == "bpt" || element == "ept" || element == "it" || element == "ph" || element == "ut";
}

/// Gathers each translation unit's variants, and passes on the two that are wanted.
class Units {
 public:
  Units(const PairFile& file, const PairSink& sink)
      : name_(file.stream->name()),
        source_(file.config.source_column.empty() ? file.languages.source : file.config.source_column),
        target_(file.config.target_column.empty() ? file.languages.target : file.config.target_column),
        notices_(file.notices),
        sink_(&sink) {}

  void open(std::string_view element, const XML_Char** attributes, int64_t line) {
    if (++depth_ > deepest_nesting) refuse("{}, line {}: nested more than {} deep", name_, line, deepest_nesting);
    if (depth_ == 1 && element != "tmx") refuse("{}, line {}: this is <{}>, not TMX", name_, line, element);
    if (segment_depth_ > 0) {
      if (code_depth_ == 0 && is_native_code(element)) code_depth_ = depth_;
    } else if (element == "header") {
      declared_source_ = attribute(attributes, "srclang");
    } else if (element == "tu") {
      variants_.clear();
      line_ = line;
    } else if (element == "tuv") {
      const std::string language = attribute(attributes, "xml:lang");
      variants_.push_back({language.empty() ? attribute(attributes, "lang") : language});
    } else if (element == "seg" && !variants_.empty()) {
      segment_depth_ = depth_;
    }
  }

  void close(std::string_view element) {
    if (element == "tu" && segment_depth_ == 0) finish_unit();
    if (depth_ == code_depth_) code_depth_ = 0;
    if (depth_ == segment_depth_) segment_depth_ = 0;
    --depth_;
  }

  void add_text(std::string_view text) {
    if (segment_depth_ == 0 || code_depth_ > 0) return;
    if ((variants_.back().text += text).size() > longest_line) {
      refuse("{}, line {}: a segment is over {} MiB long", name_, line_, longest_line >> 20U);
    }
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
    std::string text;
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
      TextPair pair{std::move(source->text), std::move(target->text), line_};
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
  int depth_ = 0;
  int segment_depth_ = 0;
  int code_depth_ = 0;
};

/// Expat, feeding Units. It opens nothing itself, so no external entity or DTD is ever loaded.
class TmxParser {
 public:
  TmxParser(Units& units, std::string name)
      : units_(&units), name_(std::move(name)), parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(), [](void* data, const XML_Char* element, const XML_Char** attributes) {
      guarded(data, [&](TmxParser& self) { self.units_->open(element, attributes, self.line()); });
    });
    XML_SetEndElementHandler(parser_.get(), [](void* data, const XML_Char* element) {
      guarded(data, [&](TmxParser& self) { self.units_->close(element); });
    });
    XML_SetCharacterDataHandler(parser_.get(), [](void* data, const XML_Char* text, int size) {
      guarded(data, [&](TmxParser& self) { self.units_->add_text({text, static_cast<size_t>(size)}); });
    });
    XML_SetSkippedEntityHandler(parser_.get(), [](void* data, const XML_Char* entity, int /*is_parameter*/) {
      guarded(data, [&](TmxParser& self) { self.meet_undefined(entity); });
    });
    XML_SetExternalEntityRefHandler(
        parser_.get(), [](XML_Parser, const XML_Char*, const XML_Char*, const XML_Char*, const XML_Char*) -> int {
          return XML_STATUS_ERROR;
        });
  }

  void parse(std::string_view text, bool last) {
    constexpr int64_t longest_markup = int64_t{4} << 20U;
    const XML_Status status = XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), last ? 1 : 0);
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK) {
      const XML_Error error = XML_GetErrorCode(parser_.get());
      if (error == XML_ERROR_EXTERNAL_ENTITY_HANDLING) {
        refuse("{}, line {}: it uses an external entity, and those are never loaded; put the text in its place", name_,
               line());
      }
      refuse("{}, line {}: not well-formed XML: {}", name_, line(), XML_ErrorString(error));
    }
    fed_ += std::ssize(text);
    parsed_ = std::max<int64_t>(parsed_, XML_GetCurrentByteIndex(parser_.get()));
    if (fed_ - parsed_ > longest_markup)
      refuse("{}, line {}: a tag or comment is over {} MiB long", name_, line(), longest_markup >> 20U);
  }

 private:
  // An exception must not pass through expat's C frames.
  template <typename Step>
  static void guarded(void* data, const Step& step) {
    auto& self = *static_cast<TmxParser*>(data);
    try {
      if (!self.failure_) step(self);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  int64_t line() const { return static_cast<int64_t>(XML_GetCurrentLineNumber(parser_.get())); }

  void meet_undefined(std::string_view entity) {
    if (entity != "nbsp")
      refuse("{}, line {}: the entity &{}; is not defined; put its text in its place", name_, line(), entity);
    units_->add_text(" ");
  }

  Units* units_;
  std::string name_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr failure_;
  int64_t fed_ = 0;
  int64_t parsed_ = 0;
};

std::string xml_encoding(std::string_view head) {
  const std::string_view declaration = head.substr(0, head.find('>'));
  const size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == std::string_view::npos) return {};
  return std::string(declaration.substr(quote + 1, declaration.find(declaration[quote], quote + 1) - quote - 1));
}

}  // namespace

void read_tmx(PairFile file, const PairSink& sink) {
  file.stream->assume(xml_encoding(file.stream->peek()));
  Units units(file, sink);
  TmxParser parser(units, file.stream->name());
  bool started = false;
  for (std::string text; file.stream->read(text); text.clear()) {
    // XML forbids both, yet real memories have control characters, and blank lines before the declaration.
    std::ranges::replace_if(
        text, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\r'; }, ' ');
    if (!started) text.erase(0, text.find_first_not_of(" \r\n"));
    started = started || !text.empty();
    parser.parse(text, false);
  }
  parser.parse({}, true);
  units.finish();
}

}  // namespace heed
