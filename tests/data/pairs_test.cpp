#include "data/pairs.hpp"

#include "support/saving.hpp"
#include "text/clean.hpp"

namespace heed::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Each pair as "source=target", cleaned.
Strings joined_pairs(const CorpusConfig& corpus, const Languages& languages = {}) {
  Strings pairs;
  read_pairs(
      corpus, languages,
      [&](TextPair& pair) { pairs.push_back(clean_text(pair.source) + '=' + clean_text(pair.target)); }, false);
  return pairs;
}

Strings pairs_of(const Path& name, std::string_view bytes, const Languages& languages = {}, CorpusConfig corpus = {}) {
  const ScratchFolder folder;
  corpus.file = folder.write(name, bytes);
  return joined_pairs(corpus, languages);
}

std::string fault_of(const Path& name, std::string_view bytes, const Languages& languages = {},
                     const CorpusConfig& corpus = {}) {
  return refusal([&] { pairs_of(name, bytes, languages, corpus); });
}

Strings aligned_pairs(std::string_view source, std::string_view target) {
  const ScratchFolder folder;
  return joined_pairs({.source = folder.write("a.en", source), .target = folder.write("a.de", target)});
}

Strings pets() { return {"a dog=ein Hund", "a cat=eine Katze"}; }

TEST(Aligned, UnequalFilesAreRefusedWithBothCounts) {
  EXPECT_THAT(refusal([] { aligned_pairs("a\nb\nc\n", "x\ny\n"); }),
              AllOf(HasSubstr("a.en has 3 lines"), HasSubstr("a.de has 2")));
  EXPECT_THAT(refusal([] { aligned_pairs("a\n", "x\n\nz\n\n"); }),
              AllOf(HasSubstr("a.en has 1 "), HasSubstr("a.de has 3")));
}

TEST(Aligned, BlankLinesCountOnlyBeforeTheLastPair) {
  EXPECT_EQ(aligned_pairs("a\n\nc\td\n\n \n\n", "x\n\n\n\n"), (Strings{"a=x", "=", "c d="}));
}

TEST(Table, FindsThePairsPastTitlesHeadersAndOtherColumns) {
  for (const char* table : {
           "a dog,ein Hund\na cat,eine Katze",
           "source,target\na dog,ein Hund\n\n,\na cat,eine Katze\n",
           "Target Text;Source Text\nein Hund;a dog\neine Katze;a cat\n",
           "My pets\n\na dog\tein Hund\na cat\teine Katze\n",
           "My pets,,\nExported,2024-01-02,\nid,de_DE,English\n1,ein Hund,a dog\n2,eine Katze,a cat\n",
           "sep=;\nfr;en;de\nun chien;a dog;ein Hund\nun chat;a cat;eine Katze\n",
           "Nr,Satz,Übersetzung\n1,a dog,ein Hund\n2,a cat,eine Katze\n",
           "7\ta dog\t8\tein Hund\n9\ta cat\t10\teine Katze\n",
           "eng\tdeu\ta dog\tein Hund\neng\tdeu\ta cat\teine Katze\n",
           "a dog\tein Hund\tCC-BY, by Ann\na cat\teine Katze\tCC-BY, by Bo\n",
           "en,de\na dog,ein Hund\nen,de\n\"a cat\", \"eine Katze\",\n",
           "a dog ||| ein Hund\na cat ||| eine Katze\n",
       }) {
    for (const char* name : {"pets.csv", "pets.TSV", "pets.txt"})
      EXPECT_EQ(pairs_of(name, table, {"en", "de"}), pets()) << name << '\n' << table;
  }
}

TEST(Table, AWordThatLooksLikeALabelIsNoHeader) {
  EXPECT_EQ(pairs_of("a.tsv", "no\tnein\nit\tes\nsource\tQuelle\n", {"en", "de"}),
            (Strings{"no=nein", "it=es", "source=Quelle"}));
  EXPECT_EQ(pairs_of("a.tsv", "1\teins\n2\tzwei\n3\tdrei\n"), (Strings{"1=eins", "2=zwei", "3=drei"}));
}

TEST(Table, TheConfigNamesOrNumbersColumns) {
  const char* table = "note,theirs,ours\nx,ein Hund,a dog\ny,eine Katze,a cat\n";
  EXPECT_EQ(pairs_of("a.csv", table, {}, {.source_column = "Ours", .target_column = "theirs"}), pets());
  EXPECT_EQ(pairs_of("a.tsv", "ein Hund\ta dog\neine Katze\ta cat\n", {}, {.source_column = "2"}), pets());
  EXPECT_THAT(fault_of("a.csv", table, {}, {.source_column = "mine"}),
              AllOf(HasSubstr("line 1"), HasSubstr("\"theirs\"")));
  EXPECT_THAT(fault_of("a.csv", table, {}, {.source_column = "1", .target_column = "4"}), HasSubstr("3 columns"));
  EXPECT_THAT(fault_of("a.csv", table, {}, {.source_column = "0"}), HasSubstr("from 1"));
}

TEST(Table, CommasInSentencesDoNotHideSemicolons) {
  EXPECT_EQ(pairs_of("a.csv", "Yes, sir;Jawohl\nNo, sir;Nein\n"), (Strings{"Yes, sir=Jawohl", "No, sir=Nein"}));
}

TEST(Table, InTsvAQuoteIsTextUnlessOnlyQuotingExplainsIt) {
  EXPECT_EQ(pairs_of("a.tsv", "\"Hi\tHallo\n\"Go,\" he said\tGeh\nbye\"\tTschüss\n\"Yes.\"\t\"Ja.\"\n"),
            (Strings{"\"Hi=Hallo", "\"Go,\" he said=Geh", "bye\"=Tschüss", "\"Yes.\"=\"Ja.\""}));
  EXPECT_EQ(pairs_of("a.tsv", "\"Hi\tHallo\nbye\"\tTschüss\n"), (Strings{"\"Hi=Hallo", "bye\"=Tschüss"}));
  EXPECT_EQ(pairs_of("a.tsv", "\"Yes.\"\t\"Ja.\"\nNo\tNein\n"), (Strings{"\"Yes.\"=\"Ja.\"", "No=Nein"}));
  EXPECT_EQ(pairs_of("a.tsv", "a\t\"b\nc\"\n\"say \"\"x\"\"\"\t\"d\te\"\n\"f, g\"\th\n"),
            (Strings{"a=b c", "say \"x\"=d e", "f, g=h"}));
}

TEST(Table, WhatIsAmbiguousIsRefusedWithItsLine) {
  EXPECT_THAT(fault_of("a.csv", "a,b\nc,d\nYes, sir,Jawohl\n"),
              AllOf(HasSubstr("a.csv, line 3"), HasSubstr("double quotes")));
  EXPECT_THAT(fault_of("a.csv", "a,b\n\"x\ny\",z\n\"open,d\ne,f\n"),
              AllOf(HasSubstr("line 4"), HasSubstr("not closed")));
  EXPECT_THAT(fault_of("a.csv", "a,b;c\nd,e;f\n"), HasSubstr("both commas and semicolons"));
  EXPECT_THAT(fault_of("a.csv", "en,fr\na,b\n", {"en", "de"}), HasSubstr("target_language"));
  EXPECT_THAT(fault_of("a.csv", "id,target\n1,a b\n2,c d\n"), HasSubstr("only one holds text"));
  EXPECT_THAT(fault_of("a.txt", "Well, one language\nOnly, you see\n"), HasSubstr("one language"));
}

TEST(Table, AShortRowHasAnEmptySideAndAWarning) {
  const ScratchFolder folder;
  const CorpusConfig corpus{.file = folder.write("a.tsv", "a\tb\nlonely\nc\td\te\nf\tg\n")};
  EXPECT_EQ(joined_pairs(corpus), (Strings{"a=b", "lonely=", "c=d", "f=g"}));
  EXPECT_THAT(logged([&] { read_pairs({corpus}, {}, Split::valid); }),
              AllOf(HasSubstr("line 2: too few"), HasSubstr("line 3: more columns")));
}

TEST(JsonLines, FindsTheFields) {
  for (const char* text : {
           R"({"target": "ein Hund", "source": "a dog"}
              {"source": "a cat", "target": "eine Katze", "score": 0.5})",
           R"({"id": "0", "translation": {"de": "ein Hund", "fr": "un chien", "en": "a dog"}}

              {"id": "1", "translation": {"en": "a c\u0061t", "de": "eine\nKatze"}})",
           R"({"q": "a dog", "a": "ein Hund"}
              {"a": "eine Katze", "q": "a cat"})",
           R"(["a dog", "ein Hund"]
              ["a cat", "eine Katze"])",
           R"([{"en": "a dog", "de": "ein Hund", "x": "\"}]\\"},
               {"en": "a cat",
                "de": "eine Katze"}])",
       }) {
    EXPECT_EQ(pairs_of("a.jsonl", text, {"en", "de"}), pets()) << text;
  }
  EXPECT_EQ(
      pairs_of(
          "a.jsonl",
          "{\"en\": \"a\"}\n{\"en\": null, \"de\": \"b\"}\n{\"en\": \"c\", \"de\": 3}\n{\"de\":\"e\",\"en\":\"d\"}",
          {"en", "de"}),
      (Strings{"a=", "=b", "c=3", "d=e"}));
  EXPECT_EQ(pairs_of("a.jsonl", R"({"a": "1", "b": {"c": "2"}, "d": "3"})", {},
                     {.source_column = "d", .target_column = "b.c"}),
            Strings{"3=2"});
}

TEST(JsonLines, FaultsNameTheLine) {
  EXPECT_THAT(fault_of("a.jsonl", "{\"en\": \"a\", \"de\": \"b\"}\n{\"en\": \"a\","),
              HasSubstr("line 2: not valid JSON"));
  EXPECT_THAT(fault_of("a.jsonl", R"({"a": "1", "b": "2", "c": "3"})"), HasSubstr("source_column"));
  EXPECT_THAT(fault_of("a.jsonl", R"({"en": "\ud800", "de": "b"})"), HasSubstr("line 1"));
  EXPECT_THAT(fault_of("a.json", R"([{"en": "a", "de": "b"},)"), HasSubstr("cut short"));
  EXPECT_THAT(fault_of("a.jsonl", repeated("{\"a\":", 100'000)), HasSubstr("64 deep"));
}

std::string tmx_with(const std::string& units, const std::string& prologue = "") {
  return prologue + "<tmx version=\"1.4\"><header srclang=\"en\"/>\n<body>" + units + "</body></tmx>\n";
}

std::string tmx_unit(const std::string& english, const std::string& german) {
  return "<tu><tuv xml:lang=\"de\"><seg>" + german + "</seg></tuv><tuv xml:lang=\"en\"><seg>" + english +
         "</seg></tuv></tu>\n";
}

TEST(Tmx, GivesTheRealPairsOnly) {
  const std::string memory = tmx_with(R"(
    <tu><prop type="x">noise</prop><tuv lang="FR"><seg>un chien</seg></tuv>
      <tuv lang="EN-US"><note>noise</note><seg>a <bpt i="1">&lt;b></bpt><hi>dog</hi><ept i="1">&lt;/b></ept></seg></tuv>
      <tuv lang="de_DE"><seg>ein<ph>&lt;img <sub>alt</sub>></ph> <![CDATA[Hund]]></seg></tuv></tu>
    <tu><tuv lang="en"><seg>alone</seg></tuv></tu>)" +
                                      tmx_unit("a&#32;cat", "eine\vKat\x1Fze"));
  EXPECT_EQ(pairs_of("a.tmx", memory, {"en", "de"}), pets());
  EXPECT_THAT(fault_of("a.tmx", memory), HasSubstr("3 languages"));
  EXPECT_THAT(fault_of("a.tmx", memory, {"en", "ja"}), AllOf(HasSubstr("\"ja\""), HasSubstr("\"de_DE\"")));
}

TEST(Tmx, FollowsItsOwnDeclarations) {
  const auto declared = [](const std::string& name) {
    return tmx_with(tmx_unit("a", "Tür"), "<?xml version='1.0' encoding='" + name + "'?>");
  };
  EXPECT_EQ(pairs_of("a.tmx", encoded(declared("UTF-16"), "UTF-16")), Strings{"a=Tür"});
  EXPECT_EQ(pairs_of("a.tmx", encoded(declared("windows-1252"), "CP1252")), Strings{"a=Tür"});
  EXPECT_EQ(pairs_of("a.tmx", "\n" + declared("UTF-16"), {.target = "en"}), Strings{"Tür=a"});
}

TEST(Tmx, LoadsNoEntityAndHoldsItsLimits) {
  const ScratchFolder folder;
  const std::string outside = folder.write("outside", "<!ENTITY e 'loaded'>").string();
  EXPECT_THAT(
      fault_of("a.tmx", tmx_with(tmx_unit("&e;", "b"), "<!DOCTYPE tmx [<!ENTITY e SYSTEM '" + outside + "'>]>")),
      HasSubstr("external entity"));
  EXPECT_THAT(fault_of("a.tmx", tmx_with(tmx_unit("&e;", "b"), "<!DOCTYPE tmx SYSTEM '" + outside + "'>")),
              HasSubstr("&e; is not defined"));

  std::string entities = "<!ENTITY e0 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'>";
  for (int level = 1; level < 10; ++level)
    entities += fmt::format("<!ENTITY e{} '{}'>", level, repeated(fmt::format("&e{};", level - 1), 10));
  EXPECT_THAT(fault_of("a.tmx", tmx_with(tmx_unit("&e9;", "b"), "<!DOCTYPE tmx [" + entities + "]>")),
              HasSubstr("line 2"));
  EXPECT_THAT(fault_of("a.tmx", "<tmx>" + repeated("<a>", 100'000)), HasSubstr("64 deep"));
  EXPECT_THAT(fault_of("a.tmx", "<tmx a='" + std::string(size_t{5} << 20U, 'a')), HasSubstr("4 MiB"));
  EXPECT_THAT(fault_of("a.tmx", tmx_with(tmx_unit("a", "b") + "<tu>")), HasSubstr("line 3: not well-formed"));
}

TEST(Po, GivesTheRealPairsOnly) {
  const std::string catalogue = R"(#, fuzzy
msgid ""
msgstr "Language: de\n"
"Content-Type: text/plain; charset=ISO-8859-1\n"

#, c-format, fuzzy
#| msgid "older"
msgid "unsure"
msgstr "unsicher"

#, fuzzy
#~ msgid "gone"
#~ msgstr "weg"

msgctxt "menu"
msgid ""
"say \"hi\"\n"
"now\\"
msgstr "grü" "ß\101"
msgid "door"
msgid_plural "doors"
msgstr[0] "Tür"
msgstr[1] "Türen"

msgid "untranslated"
msgstr ""
)";
  EXPECT_EQ(pairs_of("a.po", encoded(catalogue, "ISO-8859-1")),
            (Strings{"say \"hi\" now\\=grüßA", "door=Tür", "doors=Türen"}));
  EXPECT_EQ(pairs_of("a.po", catalogue, {"de", "en"}).back(), "Türen=doors");
  EXPECT_EQ(pairs_of("a.po", "msgid \"a\"\nmsgstr\u00A0\"b\"\n"), Strings{"a=b"});
  EXPECT_THAT(fault_of("a.po", "msgid \"a\"\nmsgstr \"b\n"), HasSubstr("line 2"));
  EXPECT_THAT(fault_of("a.po", "msgid \"a\"\nmsgstr \"\\351\"\n"), HasSubstr("escapes"));
}

TEST(Formats, AnyTextSurvivesAnyFormatSavedAnyWayUnderAnyName) {
  const Strings words{"word", "\"", "\"hi\"", "a,b", ",", ";", "<b>", "&", "\\", "Straße", "你好", "#", "'", "{"};
  const auto doubled = [](const std::string& text) { return '"' + replaced(text, "\"", "\"\"") + '"'; };
  const auto slashed = [](const std::string& text) {
    return '"' + replaced(replaced(text, "\\", "\\\\"), "\"", "\\\"") + '"';
  };
  const auto marked_up = [](const std::string& text) { return replaced(replaced(text, "&", "&amp;"), "<", "&lt;"); };
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Strings expected;
    std::map<std::string, std::string> files;
    for (auto left = 3 + random.below(20); left > 0; --left) {
      const std::string source = random_sentence(words, random) + " s";
      const std::string target = "t " + random_sentence(words, random);
      expected.push_back(fmt::format("{}={}", source, target));
      files["csv"] += doubled(replaced(source, " ", "\n")) + (seed % 2 == 0 ? ',' : ';') + doubled(target) + '\n';
      files["tsv"] +=
          seed % 2 == 0 ? fmt::format("{}\t{}\n", source, target) : doubled(source) + '\t' + doubled(target) + '\n';
      files["jsonl"] += "{\"src\": " + slashed(source) + ", \"tgt\": " + slashed(target) + "}\n";
      files["po"] += "msgid " + slashed(source) + "\nmsgstr " + slashed(target) + "\n\n";
      files["tmx"] += tmx_unit(marked_up(source), marked_up(target));
    }
    files["tmx"] = tmx_with(files["tmx"]);
    for (const auto& [format, text] : files) {
      ASSERT_EQ(pairs_of("a." + format + ".gz", saved_somehow(text, random)), expected) << "seed " << seed << '\n'
                                                                                        << text;
      ASSERT_EQ(pairs_of("unnamed", saved_somehow(text, random)), expected) << "seed " << seed << '\n' << text;
    }
  }
}

TEST(Formats, ReadsRealFiles) {
  const auto tatoeba = real_data("tatoeba-zh-en/cmn.txt.gz");
  const auto memory = real_data("tmx/omegat-zh_CN-level1.tmx");
  const auto catalogue = real_data("po/controlflow.po");
  if (!tatoeba || !memory || !catalogue) GTEST_SKIP() << "HEED_DATA lacks the Tatoeba, TMX and PO samples";
  const Strings rows = joined_pairs({.file = *tatoeba, .source_column = "2", .target_column = "1"}, {"zh", "en"});
  EXPECT_EQ(rows.size(), 29'155U);
  EXPECT_EQ(rows.at(0), "嗨。=Hi.");
  const Strings units = joined_pairs({.file = *memory}, {"en", "zh"});
  EXPECT_EQ(units.size(), 1009U);
  EXPECT_EQ(units.at(0), "&About...=关于(&A)……");
  EXPECT_EQ(joined_pairs({.file = *catalogue}).size(), 151U);  // Its 7 fuzzy entries are among the 16 obsolete ones.
}

}  // namespace
}  // namespace heed::testing
