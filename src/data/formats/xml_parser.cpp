#include "data/formats/xml_parser.hpp"

#include <expat.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "data/formats/formats.hpp"

namespace heed {
namespace {

/// Feeds a handler from Expat, which opens no file itself.
class ExpatParser {
 public:
  ExpatParser(XmlHandler& handler, std::string name)
      : handler_(&handler), name_(std::move(name)), parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(), [](void* data, const XML_Char* element, const XML_Char** attributes) {
      guarded(data, [&](ExpatParser& self) { self.open({element, attributes, self.line()}); });
    });
    XML_SetEndElementHandler(parser_.get(), [](void* data, const XML_Char* element) {
      guarded(data, [&](ExpatParser& self) { self.handler_->close(element, self.depth_--); });
    });
    XML_SetCharacterDataHandler(parser_.get(), [](void* data, const XML_Char* text, int size) {
      guarded(data, [&](ExpatParser& self) { self.handler_->add_text({text, static_cast<size_t>(size)}); });
    });
    XML_SetSkippedEntityHandler(parser_.get(), [](void* data, const XML_Char* entity, int /*is_parameter*/) {
      guarded(data, [&](ExpatParser& self) { self.meet_undefined(entity); });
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
    auto& self = *static_cast<ExpatParser*>(data);
    try {
      if (!self.failure_) step(self);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  int64_t line() const { return static_cast<int64_t>(XML_GetCurrentLineNumber(parser_.get())); }

  void open(const XmlTag& tag) {
    if (++depth_ > deepest_nesting) refuse("{}, line {}: nested more than {} deep", name_, tag.line, deepest_nesting);
    handler_->open(tag, depth_);
  }

  void meet_undefined(std::string_view entity) {
    if (entity != "nbsp")
      refuse("{}, line {}: the entity &{}; is not defined; put its text in its place", name_, line(), entity);
    handler_->add_text(" ");
  }

  XmlHandler* handler_;
  std::string name_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr failure_;
  int depth_ = 0;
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

std::string XmlTag::attribute(std::string_view wanted) const {
  for (const char* const* pair = attributes; *pair != nullptr; pair += 2) {
    if (wanted == pair[0]) return pair[1];
  }
  return {};
}

void parse_xml(TextStream& stream, XmlHandler& handler) {
  stream.assume(xml_encoding(stream.peek()));
  ExpatParser parser(handler, stream.name());
  bool started = false;
  for (std::string text; stream.read(text); text.clear()) {
    // XML forbids both, yet real files have control characters, and blank lines before the declaration.
    std::ranges::replace_if(
        text, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\r'; }, ' ');
    if (!started) text.erase(0, text.find_first_not_of(" \r\n"));
    started = started || !text.empty();
    parser.parse(text, false);
  }
  parser.parse({}, true);
}

}  // namespace heed
