// Cuts its input as a document, and puts it back twice. The first byte picks the format; for docx the rest is the
// body's XML. With the same text the document must be the same, and with other text it must still be read.

#include "base/error.hpp"
#include "base/log.hpp"
#include "document/translating.hpp"
#include "io/zip_file.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

std::string word_file(std::string_view body) {
  const std::vector<std::pair<std::string_view, std::string_view>> files{
      {"[Content_Types].xml", R"(<T><Override PartName="/d" ContentType="wordprocessingml.document.main+xml"/></T>)"},
      {"d", body}};
  return write_zip(files);
}

void check(const DocumentFormat& format, const std::string& bytes) {
  std::string same;
  std::string other;
  try {
    same = testing::rewritten(bytes, format.name, testing::same, {});
    other = testing::rewritten(bytes, format.name, [](const std::string& line) { return "é <&\"%{* " + line + " x"; });
  } catch (const InputError&) {
    return;
  }
  const bool gains_targets = format.name == "xliff" || format.name == "po";
  const bool is_converted = valid_utf8_prefix(bytes) < bytes.size() || bytes.find('\0') != std::string::npos ||
                            ascii_lowercase(bytes).find("charset") != std::string::npos;
  expect(same == bytes || gains_targets || (format.is_text && is_converted), "the same text gave another document");
  expect(!format.is_text || valid_utf8_prefix(other) == other.size(), "the result is not UTF-8");
  if (!is_converted || !format.is_text) testing::rewritten(other, format.name, testing::same, {});
}

}  // namespace
}  // namespace heed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  if (size == 0) return 0;
  heed::log::set_level(heed::log::Level::error);
  const heed::DocumentFormat& format = heed::document_formats()[data[0] % heed::document_formats().size()];
  const std::string bytes(data + 1, data + size);
  heed::check(format, format.is_text ? bytes : heed::word_file(bytes));
  return 0;
}
