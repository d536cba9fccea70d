#include "text/spans.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "text/clean.hpp"
#include "text/words.hpp"

namespace heed::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

/// The line with each span between ⟦ and ⟧.
std::string bracketed(std::string line, const std::vector<std::string>& patterns = {}) {
  const std::vector<Span> spans = SpanFinder(patterns)(line);
  for (size_t index = spans.size(); index-- > 0;) line.insert(spans[index].end, "⟧").insert(spans[index].begin, "⟦");
  return line;
}

TEST(Spans, CoverWhatIsNotLanguage) {
  for (const std::string span : {"%s",
                                 "%1$d",
                                 "%(n)s",
                                 "%-5.2f",
                                 "%lld",
                                 "%lc",
                                 "%L1",
                                 "%<PRIu64>",
                                 ":count",
                                 "$t(key)",
                                 "{% if a %}",
                                 "YYYY-MM-DD",
                                 "10<sup>6</sup>",
                                 "%%",
                                 "%PATH%",
                                 "{name}",
                                 "{}",
                                 "{0:.2f}",
                                 "{{ count }}",
                                 "${x}",
                                 "$VAR",
                                 "--long-option",
                                 "--limit=5",
                                 "-r",
                                 "-rf",
                                 "--signal[=SIG]",
                                 "&nbsp;",
                                 "\x1B[31m",
                                 "MAX_SIZE",
                                 "os.open()",
                                 "{n, plural, one {# a} other {# of {b}}}",
                                 R"(C:\Program Files\a.exe)",
                                 "https://example.org/a_(b)?c=%20&d",
                                 "www.example.org",
                                 "a.b+c@example.co.uk",
                                 "@user",
                                 "#topic",
                                 "/etc/wgetrc",
                                 "~/a/b",
                                 "old/cat.png",
                                 R"(C:\Books\key.txt)",
                                 "notes.txt",
                                 "`a b`",
                                 "<br/>",
                                 "<a href=\"a>b\">",
                                 "<code>a b</code>",
                                 "👩🏽‍💻",
                                 "🇩🇪",
                                 "1️⃣",
                                 ".......",
                                 R"(\n)"}) {
    EXPECT_EQ(bracketed("See " + span + " now"), "See ⟦" + span + "⟧ now");
    EXPECT_EQ(bracketed("(See " + span + ")."), "(See ⟦" + span + "⟧).");
  }
}

TEST(Spans, LeaveProseAlone) {
  for (const char* line :
       {"It costs $5, or 50% of it -- and/or 20%ig less...", "A well-known e-mail, 3 < 4 > 2, km/h, A5-0123/2000.",
        "été/hiver © 2020 `quoted' and `so'"}) {
    EXPECT_EQ(bracketed(line), line);
  }
}

TEST(Spans, PairOnlyTheTagsThatNest) {
  std::vector<int> partners;
  for (const Span& span : SpanFinder()("<b>a<br><i>b</I></b></u><x/>")) partners.push_back(span.partner);
  EXPECT_THAT(partners, ElementsAre(4, -1, 3, 2, 0, -1, -1));
}

TEST(Spans, TakeTheUsersPatternsWholeAndAnywhere) {
  EXPECT_EQ(bracketed("é AB-%s b", {R"([A-Z]+-%)", "x*", R"(^\C)"}), "⟦é⟧ ⟦AB-%s⟧ b");
  for (size_t offset = 1000; offset < 2100; offset += 7) {
    EXPECT_EQ(bracketed(std::string(offset, ' ') + "ID12345678", {R"(ID\d+)"}).substr(offset), "⟦ID12345678⟧");
  }
  const auto find_with = [](std::string pattern) { return SpanFinder({&pattern, 1}); };
  EXPECT_THAT([&] { find_with(R"(ab(?=c))"); }, ::testing::ThrowsMessage<InputError>(HasSubstr("from its byte 3")));
}

TEST(Spans, KnowABulletFromAWord) {
  EXPECT_EQ(bullet_size("  - [x] 1. Do it"), 11);
  EXPECT_EQ(bullet_size("(c) 2020"), 4);
  EXPECT_EQ(bullet_size("-5 degrees"), 0);
  EXPECT_EQ(bullet_size("1999. A year"), 0);
}

TEST(Words, ReadDigitsHoweverTheyAreGrouped) {
  for (const char* number : {"1,000.5", "1.000,5", "1 000,5", "1000.5", "١٠٠٠٫٥"}) {
    EXPECT_THAT(digit_groups(number), ElementsAre(Pair("1000", 0), Pair("5", ::testing::_)));
  }
  EXPECT_EQ(digit_groups("2019 100").size(), 2);
}

TEST(Words, ChangeCaseAsTheLanguageDoes) {
  EXPECT_EQ(uppercase("straße"), "STRASSE");
  EXPECT_EQ(capitalised("iyi", "tr"), "İyi");
  EXPECT_EQ(capitalised("წვიმს"), "წვიმს");
}

TEST(CleanTarget, KeepsLoneNoBreakSpacesAndFlattensToCleanText) {
  const std::string text = "\u00A0Oui\u202F? a\u00A0 b \u00A0c\u00A0d\u00A0";
  EXPECT_EQ(clean_target(text), "Oui\u202F? a b c\u00A0d");
  EXPECT_EQ(with_plain_spaces(clean_target(text)), clean_text(text));
}

}  // namespace
}  // namespace heed::testing
