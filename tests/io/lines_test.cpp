#include "io/lines.hpp"

#include <unistd.h>

#include "support/saving.hpp"
#include "text/clean.hpp"

namespace heed::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Strings lines_of(std::string_view bytes, const std::string& encoding = {}) {
  return read_lines(ScratchFolder().write("in put, 文.txt", bytes), encoding);
}

TEST(Lines, SplitsOnlyAtTheFilesOwnLineEnds) {
  EXPECT_EQ(lines_of(""), Strings{});
  EXPECT_EQ(lines_of("\uFEFF"), Strings{});
  EXPECT_EQ(lines_of("\n"), Strings{""});
  EXPECT_EQ(lines_of("a\nb"), (Strings{"a", "b"}));
  EXPECT_EQ(lines_of("a\r\nb\n\r\n"), (Strings{"a", "b", ""}));
  EXPECT_EQ(lines_of("a\rb\r"), (Strings{"a", "b"}));
  EXPECT_EQ(lines_of("red\rcar\nx\u2028y\u0085z\fw\n"), (Strings{"red\rcar", "x\u2028y\u0085z\fw"}));
  EXPECT_EQ(lines_of(repeated("a\r", 20) + "\n"), Strings(20, "a"));
  EXPECT_EQ(lines_of("\uFEFFa\n\uFEFFb\n"), (Strings{"a", "b"}));
}

TEST(Lines, LeavesTextToScoreAsItIs) { EXPECT_EQ(lines_of(" cafe\u0301\t \n\n"), (Strings{" cafe\u0301\t ", ""})); }

TEST(Lines, AnyWayOfSavingGivesTheSameLines) {
  const Strings words{"a", "Straße", "你好", "😀", "\t", "\u2028", "x" + repeated("é", 900)};
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Strings lines(1 + random.below(200));
    std::string text;
    for (std::string& line : lines) text += (line = random_sentence(words, random)) + '\n';
    if (seed % 2 == 0) text.pop_back();
    ASSERT_EQ(lines_of(saved_somehow(text, random)), lines) << "seed " << seed;
  }
}

TEST(Lines, FindsUtf16WithNoMark) {
  for (const char* encoding : {"UTF-16LE", "UTF-16BE"})
    EXPECT_EQ(lines_of(encoded("ab\nü\n", encoding)), (Strings{"ab", "ü"}));
  EXPECT_EQ(lines_of(encoded("1. Привет, мир и все люди на свете\n", "UTF-16LE")),
            Strings{"1. Привет, мир и все люди на свете"});
}

TEST(Lines, ALegacyEncodingIsRefusedUntilItIsNamed) {
  const std::vector<std::pair<const char*, std::string>> cases{{"windows-1252", "café"},
                                                               {"windows-1252", "Größe „Maß“ für alle"},
                                                               {"gbk", "你好，世界。"},
                                                               {"shift_jis", "これは日本語の文です。"},
                                                               {"windows-1251", "Привет, мир и все люди"}};
  for (const auto& [encoding, text] : cases) {
    const std::string bytes = encoded("plain\n" + text + '\n', encoding);
    EXPECT_THAT(refusal([&] { lines_of(bytes); }),
                AllOf(HasSubstr("文.txt, line 2: not valid UTF-8"), HasSubstr("--encoding")));
    EXPECT_EQ(lines_of(bytes, encoding), (Strings{"plain", text}));
  }
}

TEST(Lines, NamesTheLineOfABadByteAnywhere) {
  EXPECT_THAT(refusal([] { lines_of(repeated("naïve\n", 30'000) + "\xC3"); }), HasSubstr("line 30001"));
  EXPECT_THAT(refusal([] { lines_of("a\rb\r\xED\xA0\x80\r"); }), HasSubstr("line 3"));
  EXPECT_THAT(refusal([] { lines_of(encoded("\uFEFFa\nb", "UTF-16LE") + "c"); }), HasSubstr("line 2"));
}

TEST(Lines, AMixedFileIsRefusedAtItsFirstBadLine) {
  EXPECT_THAT(refusal([] { lines_of("schöne Grüße für Sie\ncaf\xE9\n"); }),
              AllOf(HasSubstr("line 2"), HasSubstr("mend the line")));
}

TEST(Lines, AnEncodingSettingDoesNotGarbleAUnicodeFile) {
  EXPECT_EQ(lines_of("\uFEFFcafé", "gbk"), Strings{"café"});
  EXPECT_EQ(lines_of("schöne Grüße für Sie", "windows-1252"), Strings{"schöne Grüße für Sie"});
  EXPECT_EQ(lines_of("你好吗\n", "gbk"), Strings{"你好吗"});
  // These four GBK bytes are valid UTF-8 by chance.
  EXPECT_EQ(lines_of(encoded("thanks\t谢谢\n", "gbk"), "gbk"), Strings{"thanks\t谢谢"});
  EXPECT_THAT(refusal([] { lines_of("a", "utf-9"); }), HasSubstr("utf-9"));
  EXPECT_THAT(refusal([] { lines_of("a", "latin1//IGNORE"); }), HasSubstr("unknown"));
}

TEST(Lines, GzipMayBeJoinedAndPaddedButNotCutOrDamaged) {
  EXPECT_EQ(lines_of(gzipped("a\n") + gzipped("b\n") + std::string(9, '\0')), (Strings{"a", "b"}));
  std::string packed = gzipped("some text\n");
  EXPECT_THAT(refusal([&] { lines_of(packed.substr(0, packed.size() - 3)); }), HasSubstr("cut short"));
  ++packed[packed.size() - 6];
  EXPECT_THAT(refusal([&] { lines_of(packed); }), HasSubstr("damaged"));
}

TEST(Lines, NamesWhatIsNotText) {
  EXPECT_THAT(refusal([] { lines_of("PK\x03\x04\x14\x08\x8C\x9D...."); }), HasSubstr("archive"));
  EXPECT_THAT(refusal([] { read_lines(ScratchFolder().path()); }), HasSubstr("folder"));
  EXPECT_THAT(refusal([] { read_lines("no-such.txt"); }), HasSubstr("no-such.txt"));
}

TEST(Lines, HoldsItsLimits) {
  const std::string megabyte(size_t{1} << 20U, 'x');
  EXPECT_EQ(lines_of("a\n" + megabyte + "\nb\n"), (Strings{"a", megabyte, "b"}));
  EXPECT_THAT(refusal([&] { lines_of(gzipped("a\n") + repeated(gzipped(megabyte), 70)); }),
              HasSubstr("line 2: over 64 MiB"));

  const ScratchFolder folder;
  LineReader reader(folder.write("packed", repeated(gzipped(megabyte + '\n'), 1000)));
  const auto read_all = [&] {
    for (std::string line; reader.next(line);) ASSERT_LT(reader.line_number(), 300);
  };
  EXPECT_THAT(refusal(read_all), HasSubstr("over 200 times"));
}

TEST(Lines, TellsWithoutWaitingWhetherALineIsThere) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const auto send = [&](std::string_view bytes) { write_all(ends[1], bytes, "pipe"); };
  LineReader reader(fmt::format("/dev/fd/{}", ends[0]));
  std::string line;
  EXPECT_FALSE(reader.ready());
  send("a\n");
  EXPECT_TRUE(reader.next(line) && line == "a");
  send("b\ncaf\xC3");
  EXPECT_TRUE(reader.ready() && reader.next(line) && line == "b");
  EXPECT_FALSE(reader.ready());
  send("\xA9\nlast\n\xE9\n");
  EXPECT_TRUE(reader.ready() && reader.next(line) && line == "café");
  EXPECT_TRUE(reader.ready() && reader.next(line) && line == "last");
  EXPECT_TRUE(reader.ready());
  EXPECT_THAT(refusal([&] { reader.next(line); }), HasSubstr("line 5"));
  EXPECT_FALSE(reader.progress());
  for (const int end : ends) close(end);
}

TEST(Lines, ProgressFollowsTheLinesGiven) {
  const ScratchFolder folder;
  for (const std::string& bytes : {repeated("abc\n", 100), gzipped(repeated("abc\n", 100))}) {
    LineReader reader(folder.write("text", bytes));
    for (std::string line; reader.next(line);) {
      ASSERT_NEAR(reader.progress().value_or(-1), static_cast<double>(reader.line_number()) / 100, 1e-9);
    }
  }
}

TEST(Clean, ComposesAccentsAndEvensWhiteSpace) {
  EXPECT_EQ(clean_text("  cafe\u0301\tau\u00A0 lait\r\u2028x\u3000y\x1A"), "café au lait x y");
  EXPECT_EQ(clean_text("e\u200B\u0301 \uFEFFb"), "é b");
  EXPECT_EQ(clean_text("\u1112\u1161\u11AB"), "한");
  EXPECT_EQ(clean_text(std::string("a\0b", 3)), "a b");
  EXPECT_EQ(clean_text("q" + repeated("\u0301", 100'000)), "q" + repeated("\u0301", 30));
  EXPECT_THROW(clean_text("caf\xE9"), InputError);
}

TEST(Clean, KeepsWhatCompatibilityFormsWouldRewrite) {
  for (const char* text : {"你好，好吗？", "x² ½ … ™", "می\u200Cخواهم", "👨\u200D👩", "ﬁ"})
    EXPECT_EQ(clean_text(text), text);
}

TEST(Clean, InvisibleLinesAreBlank) {
  for (const char* text : {"", " \t", "\u00A0", "\u200B", "\u200E \u2060"}) {
    EXPECT_TRUE(is_blank(text));
    EXPECT_EQ(clean_text(text), "");
  }
  EXPECT_FALSE(is_blank(" . "));
}

}  // namespace
}  // namespace heed::testing
