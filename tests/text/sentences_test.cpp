#include "text/sentences.hpp"

#include "support/saving.hpp"

namespace heed::testing {
namespace {

/// The line with a bar after each sentence but the last.
std::string barred(std::string_view line, std::string_view language = {}) {
  std::string result;
  for (const std::string_view sentence : split_sentences(line, language))
    result.append(result.empty() ? "" : "|").append(sentence);
  return result;
}

TEST(Sentences, SplitsAfterStopsAndTheirClosingQuotes) {
  EXPECT_EQ(barred(""), "");
  EXPECT_EQ(barred("One. Two?! \"Three.\" (Four.) 5 more… Über"), "One.|Two?!|\"Three.\"|(Four.)|5 more…|Über");
  EXPECT_EQ(barred("So do I. He said no. It was 1999. Yes."), "So do I.|He said no.|It was 1999.|Yes.");
  EXPECT_EQ(barred("« Viens ! » Il vint. ¿Qué? Nada.", "fr"), "« Viens ! »|Il vint.|¿Qué?|Nada.");
  EXPECT_EQ(barred("你好。他说：“好吗？”我很好!谢谢"), "你好。|他说：“好吗？”|我很好!|谢谢");
}

TEST(Sentences, DoesNotSplitInsideOne) {
  for (const char* line : {"Dr. J. R. Smith of the U.S. Navy paid 3.50 for No. 5, e.g. Tuesday.",
                           "\"Stop!\" she said... and left.", "1. See example.com/a?B now.", "“好！”，他说。"}) {
    EXPECT_EQ(barred(line), line);
  }
  EXPECT_EQ(barred("Am 3. Mai kam z. B. Hr. Meier bzw. Anna. Gut.", "de-AT"),
            "Am 3. Mai kam z. B. Hr. Meier bzw. Anna.|Gut.");
}

TEST(Sentences, LoseNothingButSpaces) {
  const Strings words{"Mr.", "a", "B", ".", "!", "。", "»", "\"", "3.", "好", "”", "…", "é."};
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const std::string line = random_sentence(words, random) + random_sentence(words, random);
    EXPECT_EQ(replaced(replaced(barred(line), "|", ""), " ", ""), replaced(line, " ", ""));
    for (const auto sentence : split_sentences(line))
      EXPECT_FALSE(sentence.empty() || sentence[0] == ' ' || sentence.ends_with(' '));
  }
}

TEST(Sentences, EndInEveryScript) {
  for (const char* line :
       {"မိုးရွာနေတယ်။|အိမ်မှာ နေမယ်။", "ባቡሩ መቼ ይመጣል፧|አመሰግናለሁ።", "सूर्यः उदेति॥|नदी वहति।|बालकः", "ខ្ញុំទៅផ្សារ។|គាត់នៅផ្ទះ។",
        "ང་འགྲོ།|ཁོ་སྡོད།", "Τι κάνεις;|Καλά είμαι.", "წვიმს.|სახლში ვარ.", "هل أنت بخير؟|نعم."}) {
    EXPECT_EQ(barred(replaced(line, "|", " ")), line);
  }
  EXPECT_EQ(barred("Անձրև է գալիս: Ես տանն եմ:", "hy"), "Անձրև է գալիս:|Ես տանն եմ:");
  EXPECT_EQ(barred("Note: It rains; We stay."), "Note: It rains; We stay.");
}

TEST(Sentences, JoinAsTheirScriptDoes) {
  EXPECT_TRUE(needs_space_between("One.", "“Two.”"));
  EXPECT_FALSE(needs_space_between("“好。”", "Tom来了。"));
  EXPECT_FALSE(needs_space_between("", "One."));
}

}  // namespace
}  // namespace heed::testing
