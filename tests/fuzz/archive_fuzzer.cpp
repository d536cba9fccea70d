// Reads its input as an archive or a compressed file, as a part of a workbook, or as the names of a corpus's files.
// Anything but valid text or an InputError is a finding. The first byte picks which; the rest is the file.

#include "../support/archiving.hpp"
#include "data/file_names.hpp"
#include "data/pairs.hpp"
#include "memory_file.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

void read_corpus(unsigned choice, std::string_view bytes) {
  read_or_refuse(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), [&](const Path& path) {
    read_pairs({.file = path}, choice / 8 % 2 == 0 ? Languages() : Languages{"en", "de"}, [](const TextPair& pair) {
      const std::string text = pair.source + ' ' + pair.target;
      expect(valid_utf8_prefix(text) == text.size(), "a reader gave bad UTF-8");
    });
  });
}

// A zip file's checksums would stop a mutation before it reached the XML.
std::string workbook_with(unsigned part, std::string_view bytes) {
  testing::Files parts{{"xl/_rels/workbook.xml.rels", R"(<r><Relationship Id="1" Type="/worksheet" Target="a.xml"/>
                                           <Relationship Id="2" Type="/sharedStrings" Target="b.xml"/></r>)"},
                       {"xl/a.xml", R"(<a><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row></a>)"},
                       {"xl/b.xml", "<b><si><t>one</t></si><si><t>two</t></si></b>"},
                       {"xl/workbook.xml", R"(<w><sheet name="a" r:id="1"/></w>)"}};
  std::next(parts.begin(), part)->second = bytes;
  return testing::archived(parts, "a.zip");
}

std::string archive_of_names(std::string_view bytes) {
  testing::Files files;
  while (!bytes.empty() && files.size() < 20) {
    const std::string_view name = bytes.substr(0, bytes.find('\n'));
    read_file_name(name, {"en", "de"});
    files[std::string(name)] = "one two\tthree\n";
    bytes.remove_prefix(std::min(name.size() + 1, bytes.size()));
  }
  return testing::archived(files, "a.tar");
}

}  // namespace
}  // namespace heed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  if (size == 0) return 0;
  const unsigned kind = data[0] % 8;
  const std::string bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
  heed::read_corpus(data[0], kind < 4    ? heed::workbook_with(kind, bytes)
                             : kind == 4 ? heed::archive_of_names(bytes)
                                         : bytes);
  return 0;
}
