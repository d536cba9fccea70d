#include "metrics/pitfalls.hpp"

#include <gmock/gmock.h>

namespace heed {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Lines = std::vector<std::string>;

Lines pitfalls_of(const Lines& hypotheses, const Lines& references) {
  return scoring_pitfalls(hypotheses, {references}, suitable_bleu_tokenizer({references}));
}

TEST(Pitfalls, NameTheTokenisedSideAndItsSign) {
  const Lines raw{"The beekeeper (my aunt) isn't here."};
  for (const auto& [line, sign] : std::vector<std::pair<std::string, std::string>>{
           {"The bee@@ keeper (my aunt) isn't here.", "@@"},
           {"The bee @@keeper (my aunt) isn't here.", "@@"},
           {"▁The ▁bee keeper ▁( my ▁aunt ) ▁isn ' t ▁here .", "▁"},
           {"The bee ##keeper (my aunt) isn't here.", "##"},
           {"The Ġbee keeper Ġ( my Ġaunt ) Ġisn 't Ġhere .", "Ġ"},
           {"The</w> bee keeper</w> (my</w> aunt)</w> isn't</w> here.</w>", "</w>"},
           {"The bee￭ keeper (￭ my aunt ￭) isn't here ￭.", "￭"},
           {"The beekeeper (my aunt) isn &apos;t here.", "Moses"},
           {"The beekeeper -LRB- my aunt -RRB- is n't here.", "Penn"},
           {"The beekeeper (my aunt) isn't here .", "before full stops"},
           {"The beekeeper ( my aunt ) isn't here", "inside brackets"}}) {
    EXPECT_THAT(pitfalls_of({line}, raw), ElementsAre(AllOf(HasSubstr("translations look tok"), HasSubstr(sign))));
    EXPECT_THAT(pitfalls_of(raw, {line}), ElementsAre(AllOf(HasSubstr("references look tok"), HasSubstr(sign))));
    EXPECT_THAT(pitfalls_of({line}, {line}), IsEmpty()) << line;
    EXPECT_THAT(scoring_pitfalls(Lines{line}, {raw, Lines{line}}, BleuTokenizer::v13a), IsEmpty()) << line;
  }
}

TEST(Pitfalls, FindSplittersThatLeaveNoMark) {
  const auto warning = ElementsAre(HasSubstr("letters that belong together"));
  EXPECT_THAT(pitfalls_of({"我们 今天 下午 一起 去 公园 散步。"}, {"我们今天下午一起去公园散步。"}), warning);
  EXPECT_THAT(pitfalls_of({"ฉัน ชอบ อ่าน หนังสือ ตอน เช้า"}, {"ฉันชอบอ่านหนังสือตอนเช้า"}), warning);
  EXPECT_THAT(pitfalls_of({"The bee keep er is work ing out side."}, {"The beekeeper is working outside."}), warning);
}

TEST(Pitfalls, PassWhatRawTextHas) {
  for (const auto& [hypothesis, reference] : std::vector<std::pair<std::string, std::string>>{
           {"Il dit : « Tu viens ? » Oui !", "Il dit: «Tu viens?» Oui!"},
           {"Well, I wonder... . .", "Well, I wonder..."},
           {"## Notes on C# and @@", "Notes on C# and more"},
           {"Ġanni mar il-baħar ma' Ġorġ.", "John mar il-baħar ma' George."},
           {"请用 OmegaT 打开这 3 个文件。", "请用OmegaT打开这3个文件。"},
           {"Das Software Update ist da.", "Das Softwareupdate ist da."}}) {
    EXPECT_THAT(pitfalls_of({hypothesis}, {reference}), IsEmpty()) << hypothesis;
  }
  const Lines raw(30, "It is a fine day.");
  Lines one_slip = raw;
  one_slip[0] = "It is a &quot;fine&quot; day .";
  EXPECT_THAT(pitfalls_of(one_slip, raw), IsEmpty());
}

TEST(Pitfalls, CountTheLinesThatHaveFourTokens) {
  Lines lines{"Open", "Save as", "", "Close all tabs", "Help"};
  EXPECT_THAT(pitfalls_of(lines, lines), ElementsAre(HasSubstr("references, no line has four tokens")));
  EXPECT_THAT(pitfalls_of(lines, Lines(5, "a b c d")), ElementsAre(HasSubstr("translations, no line has four")));
  lines[3] += '!';
  EXPECT_THAT(pitfalls_of(lines, lines), IsEmpty());
  lines[2] = "Print";
  EXPECT_THAT(pitfalls_of(lines, lines), ElementsAre(HasSubstr("only 1 of 5 lines have four tokens")));
  EXPECT_THAT(pitfalls_of({"打开文件"}, {"打开文件"}), IsEmpty());
}

}  // namespace
}  // namespace heed
