#include "data/formats/xml_parser.hpp"

#include <expat.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "data/formats/formats.hpp"
#include "text/character_references.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Feeds a handler from Expat, which opens no file itself.
class ExpatParser {
 public:
  ExpatParser(XmlHandler& handler, std::string name, int deepest = deepest_nesting)
      : handler_(&handler),
        name_(std::move(name)),
        deepest_(deepest),
        parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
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
      if (self.failure_) return;
      const auto begin = static_cast<size_t>(XML_GetCurrentByteIndex(self.parser_.get()));
      self.handler_->locate({begin, begin + XML_GetCurrentByteCount(self.parser_.get())});
      step(self);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  int64_t line() const { return static_cast<int64_t>(XML_GetCurrentLineNumber(parser_.get())); }

  void open(const XmlTag& tag) {
    if (++depth_ > deepest_) refuse("{}, line {}: nested more than {} deep", name_, tag.line, deepest_);
    handler_->open(tag, depth_);
  }

  void meet_undefined(std::string_view entity) {
    if (entity != "nbsp")
      refuse("{}, line {}: the entity &{}; is not defined; put its text in its place", name_, line(), entity);
    handler_->add_text(" ");
  }

  XmlHandler* handler_;
  std::string name_;
  int deepest_;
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

bool is_forbidden_control(char32_t character) { return character < ' ' && character != '\n' && character != '\r'; }

bool may_be_forbidden(unsigned char byte) { return byte == '&' || byte == 0xEF || is_forbidden_control(byte); }

// Takes a byte, or a character that XML forbids, from the front of `text`, and returns what Expat may have for it.
std::string take_allowed(std::string_view& text) {
  std::string_view rest = text;
  if (const auto number = take_character_reference(rest); number && (*number < ' ' || *number >= 0xD800)) {
    text = rest;
    return referenced_text(*number);
  }
  const bool is_no_character = text.starts_with("\uFFFE") || text.starts_with("\uFFFF");
  const auto byte = static_cast<unsigned char>(text[0]);
  text.remove_prefix(is_no_character ? 3 : 1);
  if (is_no_character) return " ";
  return is_forbidden_control(byte) ? referenced_text(byte) : std::string(1, static_cast<char>(byte));
}

// XML forbids control characters, surrogates, U+FFFE and U+FFFF, even as references, yet real files have them. This
// takes the front of `text` and returns it without them. Until the `last` call it leaves what may be half a reference.
std::string take_allowed_text(std::string& text, bool last) {
  const size_t left = last ? 0 : longest_character_reference;
  std::string allowed;
  std::string_view rest = text;
  while (rest.size() > left) {
    const size_t plain = std::find_if(rest.begin(), rest.end() - left, may_be_forbidden) - rest.begin();
    allowed += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.size() > left) allowed += take_allowed(rest);
  }
  text.erase(0, text.size() - rest.size());
  return allowed;
}

}  // namespace

std::string XmlTag::attribute(std::string_view wanted) const {
  for (const char* const* pair = attributes; *pair != nullptr; pair += 2) {
    if (wanted == pair[0]) return pair[1];
  }
  return {};
}

std::string_view first_element(std::string_view head) {
  for (head = trim(head); head.starts_with("<?") || head.starts_with("<!");) {
    const bool has_subset = head.substr(0, head.find('>')).find('[') != std::string_view::npos;
    const std::string_view ending = head.starts_with("<!--") ? "-->" : has_subset ? "]>" : ">";
    const size_t end = head.find(ending);
    if (end == std::string_view::npos) return {};
    head = trim(head.substr(end + ending.size()));
  }
  return head.starts_with('<') ? head.substr(1, head.find_first_of(" \t\r\n/>") - 1) : std::string_view();
}

void assume_xml_encoding(TextStream& stream) { stream.assume(xml_encoding(stream.peek())); }

void parse_xml(TextStream& stream, XmlHandler& handler) {
  assume_xml_encoding(stream);
  ExpatParser parser(handler, stream.name());
  std::string unparsed;
  bool started = false;
  for (bool more = true; more;) {
    more = stream.read(unparsed);
    std::string text = take_allowed_text(unparsed, !more);
    // XML forbids blank lines before the declaration, yet real files have them.
    if (!started) text.erase(0, text.find_first_not_of(" \r\n"));
    started = started || !text.empty();
    parser.parse(text, !more);
  }
}

void parse_xml(std::string_view text, const std::string& name, XmlHandler& handler, int deepest) {
  ExpatParser parser(handler, name, deepest);
  constexpr size_t block = size_t{1} << 20U;
  for (; text.size() > block; text.remove_prefix(block)) parser.parse(text.substr(0, block), false);
  parser.parse(text, true);
}

}  // namespace heed
