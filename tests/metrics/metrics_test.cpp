#include <gmock/gmock.h>

#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "metrics/edit_table.hpp"
#include "metrics/ter.hpp"

namespace heed {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Lines = std::vector<std::string>;

TEST(Metrics, RefuseWhatCannotBeScored) {
  EXPECT_THAT([] { Bleu().corpus_score({}, {Lines{}}); }, ThrowsMessage<InputError>(HasSubstr("nothing to score")));
  EXPECT_THAT([] { Chrf().corpus_score(Lines{"a"}, {}); }, ThrowsMessage<InputError>(HasSubstr("no reference")));
  const References uneven{Lines{"a", "b", "c"}, Lines{"a", "b"}};
  EXPECT_THAT([&] { Ter().corpus_score(uneven[0], uneven); },
              ThrowsMessage<InputError>(HasSubstr("3 translations and reference 2 has 2 lines")));
  EXPECT_THAT([] { parse_bleu_tokenizer("13b"); }, ThrowsMessage<InputError>(HasSubstr("use 13a, zh")));
}

TEST(Metrics, GiveACopyOfTheReferenceThePerfectScore) {
  const Lines lines{"Der Hund schläft im Garten.", ""};
  EXPECT_EQ(Bleu().corpus_score(lines, {lines}), 100);
  EXPECT_EQ(Chrf().corpus_score(lines, {lines}), 100);
  EXPECT_EQ(Ter().corpus_score(lines, {lines}), 0);
}

TEST(Metrics, ScoreAResampleFromStatisticsAlone) {
  const Lines hypotheses{"the cat sat on a mat", "dogs bark at night , often"};
  const Lines references{"the cat sat on the mat", "at night dogs often bark"};
  const Bleu bleu;
  const Chrf chrf({.word_order = 2});
  const Ter ter;
  for (const Metric* metric : std::vector<const Metric*>{&bleu, &chrf, &ter}) {
    const std::vector<Statistics> each = metric->statistics(hypotheses, {references});
    EXPECT_EQ(metric->score(sum(std::vector{each[1], each[0], each[1]})),
              metric->corpus_score(Lines{hypotheses[1], hypotheses[0], hypotheses[1]},
                                   {Lines{references[1], references[0], references[1]}}));
  }
}

TEST(Metrics, TellInvalidBytesApart) {
  EXPECT_EQ(Ter().corpus_score(Lines{"caf\xe9 \xe4\xbd"}, {Lines{"caf\xe8 \xe4\xbd"}}), 50);
}

TEST(Metrics, ScoreVeryLongLines) {
  std::string words;
  for (int i = 0; i < 5000; ++i) words += std::to_string(i) + " ";
  EXPECT_DOUBLE_EQ(Ter().corpus_score(Lines{words + "b c a"}, {Lines{words + "a b c"}}), 100.0 / 5003);
  const Lines unbroken{std::string(100'000, 'a')};
  EXPECT_EQ(Chrf().corpus_score(unbroken, {unbroken}), 100);
}

TEST(Bleu, ReportsItsParts) {
  const Bleu bleu;
  const Bleu::Details details = bleu.details(sum(bleu.statistics(Lines{"a b c x"}, {Lines{"a b c d e"}})));
  EXPECT_THAT(details.precisions, ::testing::ElementsAre(75, 200.0 / 3, 50, 50));
  EXPECT_DOUBLE_EQ(details.brevity_penalty, std::exp(-0.25));
  EXPECT_EQ(details.hypothesis_length, 4);
  EXPECT_EQ(details.reference_length, 5);
}

TEST(Bleu, PicksATokenizerFromTheReferences) {
  const auto pick = [](const char* line) { return to_string(suitable_bleu_tokenizer({Lines{line}})); };
  EXPECT_EQ(pick("你好，好吗？"), "zh");
  EXPECT_EQ(pick("请用 OmegaT 打开这个文件。"), "zh");
  EXPECT_EQ(pick("私は猫が好きです。"), "char");
  EXPECT_EQ(pick("Peking heißt auf Chinesisch 北京."), "13a");
  EXPECT_EQ(pick("안녕하세요 세계"), "13a");
  EXPECT_EQ(pick(""), "13a");
}

TEST(Bleu, SplitsEveryScriptWithoutSpacesByCharacter) {
  const auto pick = [](const char* line) { return to_string(suitable_bleu_tokenizer({Lines{line}})); };
  for (const char* line : {"ฝนตกทั้งคืน", "ខ្ញុំចូលចិត្តអានសៀវភៅ", "ຂ້ອຍມັກອ່ານປຶ້ມ", "မင်္ဂလာပါ", "བཀྲ་ཤིས་བདེ་ལེགས།", "ꦱꦸꦒꦼꦁꦲꦺꦚ꧀ꦗꦶꦁ",
                           "ሰላም፡ለዓለም።", "เปิดไฟล์ด้วย Visual Studio"}) {
    EXPECT_EQ(pick(line), "char") << line;
  }
  for (const char* line : {"In Thailand sagt man zum Gruß สวัสดี.", "नमस्ते दुनिया", "ሰላም ለዓለም።", "ආයුබෝවන් ලෝකය"}) {
    EXPECT_EQ(pick(line), "13a") << line;
  }
}

TEST(EditTable, GivesAChangeTheDistanceOfTheWholeChangedLine) {
  Random random(1);
  const auto draw = [&](size_t length) {
    std::u32string words;
    while (words.size() < length) words += static_cast<char32_t>(random.below(4));
    return words;
  };
  for (int round = 0; round < 200; ++round) {
    // Lines this long and uneven have cells outside the band.
    std::u32string words = draw(1 + random.below(round % 4 == 0 ? 3 : 120));
    const std::u32string reference = draw(random.below(200));
    EditTable table(static_cast<int>(words.size()), reference);
    table.align(words);
    const size_t first = random.below(words.size());
    const std::u32string change = draw(1 + random.below(words.size() - first));
    const int foreseen = table.distance_with(static_cast<int>(first), change);
    table.align(words.replace(first, change.size(), change));
    ASSERT_EQ(foreseen, table.distance()) << "round " << round;
  }
}

}  // namespace
}  // namespace heed
