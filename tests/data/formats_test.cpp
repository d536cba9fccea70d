#include "data/formats/formats.hpp"

#include "support/saving.hpp"

namespace heed {

PairReader read_interleaved;

namespace testing {
namespace {

/// Registers examples/extending/interleaved.cpp for the length of a test.
class ExampleFormat : public ::testing::Test {
 protected:
  void SetUp() override { corpus_formats().push_back({"interleaved", {".pairs"}, read_interleaved}); }
  void TearDown() override { corpus_formats().pop_back(); }

  static Strings read(const Path& name, std::string_view bytes, const std::string& format = {}) {
    const ScratchFolder folder;
    Strings pairs;
    read_pairs({.file = folder.write(name, bytes), .format = format}, {},
               [&](TextPair& pair) { pairs.push_back(fmt::format("{}:{}={}", pair.line, pair.source, pair.target)); });
    return pairs;
  }
};

TEST_F(ExampleFormat, IsChosenByItsExtensionOrItsName) {
  const std::string text = "a door\neine Tür\n\na cat\neine Katze\n";
  const Strings expected{"1:a door=eine Tür", "4:a cat=eine Katze"};
  EXPECT_EQ(read("a.pairs", text), expected);
  EXPECT_EQ(read("a.PAIRS.gz", gzipped(encoded(replaced(text, "\n", "\r\n"), "UTF-16"))), expected);
  EXPECT_EQ(read("a.csv", text, "interleaved"), expected);
  EXPECT_THROW(read("a.txt", text), InputError);
}

TEST_F(ExampleFormat, RefusesASentenceWithNoTranslation) {
  for (const char* text : {"a\nb\nc\n", "a\nb\nc\n\nd\ne\n"}) {
    EXPECT_THAT(refusal([&] { read("a.pairs", text); }), ::testing::HasSubstr("a.pairs, line 3"));
  }
}

TEST_F(ExampleFormat, IsOfferedWithTheOtherNames) {
  EXPECT_THAT(corpus_format_names(), ::testing::IsSupersetOf({"tsv", "csv", "jsonl", "tmx", "po", "interleaved"}));
  EXPECT_THAT(refusal([] { read("a.txt", "a\tb\n", "docx"); }), ::testing::HasSubstr("interleaved"));
}

}  // namespace
}  // namespace testing
}  // namespace heed
