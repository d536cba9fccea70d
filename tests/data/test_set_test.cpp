#include "data/reading.hpp"
#include "data/sentence_reader.hpp"

namespace heed::testing::reading {
namespace {

Strings aligned(std::string_view source, std::string_view target, const Languages& languages = {}) {
  const ScratchFolder folder;
  return pairs_in({.source = folder.write("one", source), .target = folder.write("other", target)}, languages);
}

Strings sentences_of(std::string_view bytes, TextRole role = TextRole::source) {
  const ScratchFolder folder;
  SentenceReader reader(folder.write("a.sgm", bytes), "", role);
  Strings sentences;
  for (std::string sentence; reader.next(sentence);) sentences.push_back(sentence);
  return sentences;
}

/// Every version of every file, as "author:sentence|sentence|".
Strings all_versions(const std::vector<std::pair<std::string_view, TextRole>>& contents) {
  const ScratchFolder folder;
  std::vector<SentenceFile> files;
  files.reserve(contents.size());
  for (const auto& [bytes, role] : contents) files.push_back({folder.write(std::to_string(files.size()), bytes), role});
  Strings all;
  for (const std::vector<TextVersion>& of_file : read_versions(files, "")) {
    for (const TextVersion& version : of_file) {
      all.push_back(version.author + ':');
      for (const std::string& sentence : version.sentences) all.back() += sentence + '|';
    }
  }
  return all;
}

constexpr std::string_view old_sources = R"(<srcset setid="pets" srclang="any">
<DOC docid="dogs" origlang=en>
<hl><seg id=1>Dogs & bones</seg></hl>
<p>
<SEG id="2"> 1 < 2 &amp; &quot;so&#34;
  on </SEG>
</p>
</DOC>
<!-- <seg id=3>no sentence</seg> -->
<doc docid='cats > dogs'>
<seg id=1>a <b>cat</b></seg>
</doc>
</srcset>
)";

constexpr std::string_view old_references = R"(<refset setid="pets" srclang="any" trglang="de">
<doc docid='cats > dogs' sysid="ref">
<seg id="1">eine Katze</seg>
</doc>
<doc docid="dogs" sysid="ref">
<seg id="1">Hunde</seg>
<seg id="2"><![CDATA[&amp; so]]> weiter</seg>
</doc>
</refset>
)";

constexpr std::string_view dataset = R"(<?xml version='1.0' encoding='utf-8'?>
<dataset id="pets"><collection id="general">
  <doc id="suite" origlang="en" testsuite="extra">
    <src lang="en"><p><seg id="1">a fish</seg></p></src>
    <hyp system="S" lang="de"><p><seg id="1">Fisch</seg></p></hyp>
  </doc>
  <doc id="news" origlang="en">
    <src lang="en"><p><seg id="1">a dog</seg></p><p><seg id="2">a cat</seg></p></src>
    <supplemental><seg id="1">a note</seg></supplemental>
    <ref lang="de" translator="A"><p><seg id="1">ein Hund</seg><seg id="2">eine Katze</seg></p></ref>
    <ref lang="de" translator="B"><p><seg id="1">ein Köter</seg><seg id="2"/></p></ref>
    <hyp system="S" lang="de"><p><seg id="1">Hund</seg><seg id="2">Katze</seg></p></hyp>
  </doc>
</collection></dataset>
)";

TEST(TestSets, OldSgmlGivesItsSegmentsPairedByDocumentAndId) {
  EXPECT_EQ(aligned(old_sources, old_references, {"en", "de"}),
            (Strings{"Dogs & bones=Hunde", "1 < 2 & \"so\" on=&amp; so weiter", "a <b>cat</b>=eine Katze"}));
  EXPECT_EQ(aligned(old_sources, "x\ny\nz\n").back(), "a <b>cat</b>=z");
  EXPECT_EQ(read("both.sgm", std::string(old_sources).append(old_references)).at(0), "Dogs & bones=Hunde");
}

TEST(TestSets, SidesThatDoNotBelongTogetherAreRefused) {
  EXPECT_THAT(refusal([] { aligned(old_sources, replaced(old_references, "id=\"2\"", "id=\"3\"")); }),
              AllOf(HasSubstr("other lacks segment 2 of the document \"dogs\""), HasSubstr("line 5")));
  EXPECT_THAT(refusal([] {
                aligned(old_references, old_sources, {"en", "de"});
              }),
              AllOf(HasSubstr("is in \"de\""), HasSubstr("Swap the files")));
  EXPECT_THAT(fault("a.sgm", old_sources), HasSubstr("one side of a test set"));
}

TEST(TestSets, OneFileWithAllSidesIsACorpusInEitherDirection) {
  const Strings forward{"a dog=ein Hund", "a cat=eine Katze"};
  EXPECT_EQ(read("a.xml", dataset), forward);
  EXPECT_EQ(aligned(dataset, dataset, {"en", "de"}), forward);
  EXPECT_EQ(read("a.xml", dataset, {"de", "en"}), (Strings{"ein Hund=a dog", "eine Katze=a cat"}));
  EXPECT_THAT(fault("a.xml", dataset, {"en", "fr"}), AllOf(HasSubstr("\"de\""), HasSubstr("\"fr\"")));
}

TEST(TestSets, TheConfigChoosesAmongReferencesInSeveralLanguages) {
  const auto with = [](const char* first, const char* second) {
    return replaced(replaced(dataset, R"("de" translator="A")", first), R"("de" translator="B")", second);
  };
  EXPECT_EQ(read("a.xml", with("'de'", "'nl'"), {"en", "nl"}), Strings{"a dog=ein Köter"});
  EXPECT_EQ(read("a.xml", with("'de-DE'", "'de-AT'"), {"en", "de_AT"}), Strings{"a dog=ein Köter"});
  EXPECT_THAT(fault("a.xml", with("'de'", "'nl'")), HasSubstr("data.target_language"));
}

TEST(TestSets, ScoringGetsEveryReferenceAndNoSegmentWithoutOne) {
  const Strings references{"A:ein Hund|eine Katze|", "B:ein Köter|eine Katze|"};
  const auto scored = [](std::string_view hypothesis) {
    return all_versions({{hypothesis, TextRole::hypothesis}, {dataset, TextRole::reference}});
  };
  EXPECT_EQ(scored(dataset), (Strings{"S:Hund|Katze|", references[0], references[1]}));
  for (const char* plain : {"x\ny\n", "fish\nx\ny\n", "fish\nx\ny\n\n"}) EXPECT_EQ(scored(plain).at(0), ":x|y|");
  const std::string sources_alone = "<dataset><doc id=a><src><seg id=1>a</seg></src></doc></dataset>";
  EXPECT_THAT(refusal([&] { sentences_of(sources_alone, TextRole::reference); }), HasSubstr("holds no reference"));
}

TEST(TestSets, NistsSeveralReferencesAreToldApart) {
  const auto document = [](const char* author, const char* text) {
    return fmt::format("<doc docid=d sysid={}><seg id=1>{}</seg></doc>\n", author, text);
  };
  EXPECT_EQ(all_versions({{"<refset>" + document("r1", "a") + document("r2", "b") + "</refset>", TextRole::reference}}),
            (Strings{"r1:a|", "r2:b|"}));
  const std::string sets = "<mteval><refset><seg id=1>a</seg></refset><refset><seg id=1>b</seg></refset></mteval>";
  EXPECT_EQ(all_versions({{sets, TextRole::reference}}), (Strings{":a|", " (2):b|"}));
}

TEST(TestSets, IwsltsTalksLoseTheLinesThatDescribeThem) {
  const std::string fields = "<url>http://example.org/1</url>\n<keywords>talks, R&D</keywords>\n<talkid>1</talkid>\n";
  const std::string english = fields + "<title>Pets</title>\na dog\n<reviewer href='x'>Ann</reviewer>\n" + fields;
  const std::string german = "<doc docid='1'>\n" + fields + "ein Hund\n</doc>\n<doc docid='2'>\n" + fields;
  EXPECT_EQ(aligned(english + "<i>a</i> cat\n", german + " eine Katze \n</doc>\n"),
            (Strings{"a dog=ein Hund", "<i>a</i> cat=eine Katze"}));
  const std::string xml = "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<mteval>\n<srcset srclang=\"german\">\n";
  EXPECT_EQ(sentences_of(xml + "<doc docid='1'>\n" + fields + "<seg id=\"1\"> T\xFCr </seg>\n</doc></srcset></mteval>"),
            Strings{"Tür"});
}

TEST(TestSets, PlainTextWithTagsStaysAsItIs) {
  for (const char* first : {"<g id=\"1\">Article</g> 2 &amp; 3", "<p>Hello</p>", "<2de> a dog", "<title>Home</title>",
                            "<doc> opens a document", "<doc> one <seg> two", "<srcset> lists pictures",
                            "<b>Write</b> <seg id=1> first", "", "<"}) {
    EXPECT_EQ(sentences_of(fmt::format("{}\n\n<url>x</url>\n", first)), (Strings{first, "", "<url>x</url>"}));
  }
}

TEST(TestSets, RealTextWithInlineTagsStaysAsItIs) {
  const auto real = real_data("markup/dev-eurlex.en");
  if (!real) GTEST_SKIP() << "HEED_DATA lacks the EUR-Lex sample";
  EXPECT_EQ(read_versions(std::array{SentenceFile{*real, TextRole::source}}, "")[0][0].sentences, read_lines(*real));
}

TEST(TestSets, OtherXmlIsNotTakenForSentencesInSilence) {
  EXPECT_THAT(refusal([] { sentences_of("<?xml version='1.0'?>\n<tmx>\n</tmx>\n"); }), HasSubstr("is TMX"));
  EXPECT_THAT(refusal([] { sentences_of("<xliff version='2.0'>\n</xliff>\n"); }), HasSubstr("a corpus's \"file\""));
  EXPECT_THAT(logged([] { sentences_of("<?xml version='1.0'?>\n<a>b</a>\n"); }), HasSubstr("read with their tags"));
}

TEST(TestSets, BareSegmentsNeedNoSet) {
  EXPECT_EQ(sentences_of("\n<p>\n<seg id=\"1\"> a </seg>\n<seg id=\"2\">b</seg>\n"), (Strings{"a", "b"}));
}

TEST(TestSets, DamageIsRefusedWithItsLine) {
  const auto fault_in = [](std::string_view bytes) { return refusal([&] { sentences_of(bytes); }); };
  EXPECT_THAT(fault_in("<srcset>\n<seg id=1>a\n<seg id=2>b</seg>"), HasSubstr("line 2: this <seg> has no </seg>"));
  EXPECT_THAT(fault_in("<srcset>\n<seg id=1>a</seg>\nb\n</srcset>"), HasSubstr("line 3: this text is outside"));
  EXPECT_THAT(fault_in(dataset.substr(0, dataset.find("</doc>"))), HasSubstr("cut short"));
  EXPECT_THAT(fault_in("<srcset>\n<seg id='1>a</seg>\n<seg id='2'>b</seg>"), HasSubstr("line 2: a quotation mark"));
  EXPECT_THAT(fault_in("<srcset></srcset>"), HasSubstr("no <seg>"));
  EXPECT_THAT(fault_in("<srcset><doc docid='" + std::string(70'000, 'a') + "'>"), HasSubstr("64 KiB"));
  // Each segment keeps its document's name.
  EXPECT_THAT(fault_in("<srcset><doc docid='" + std::string(60'000, 'a') + "'>" + repeated("<seg/>", 5000)),
              HasSubstr("256 MiB"));
}

TEST(TestSets, AnyTextSurvivesAnyLayoutSavedAnyWay) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const auto segment = [&](uint64_t id, const std::string& text) {
      const std::string quote = Strings{"", "'", "\""}[random.below(3)];
      return fmt::format("<{0} id={1}{2}{1}>{3}</{0}>{4}", random.below(2) == 0 ? "seg" : "SEG", quote, id,
                         random.below(2) == 0 ? text : escaped(text), random.below(2) == 0 ? "\n" : "");
    };
    Strings expected;
    Strings references;
    std::string sources;
    std::string together;
    for (auto document = 1 + random.below(4); document > 0; --document) {
      std::string source;
      std::string target;
      for (auto id = 1 + random.below(4); id > 0; --id) {
        const Strings pair{awkward_sentence(random), awkward_sentence(random)};
        expected.push_back(pair[0] + '=' + pair[1]);
        source += segment(id, pair[0]);
        target += segment(id, pair[1]);
      }
      sources += fmt::format("<doc docid={}>\n{}</doc>\n", document, source);
      references.push_back(fmt::format("<DOC docid=\"{}\"><p>{}</p></DOC>\n", document, target));
      together += fmt::format("<doc id='{}'><src>{}</src>\n<ref>{}</ref></doc>\n", document, source, target);
    }
    random.shuffle(references);
    std::string shuffled = "<refset>\n";
    for (const std::string& document : references) shuffled += document;
    together = fmt::format("<dataset id='a'>\n{}</dataset>\n", together);
    SCOPED_TRACE(together);
    ASSERT_EQ(aligned(saved_somehow("<srcset>\n" + sources, random), saved_somehow(shuffled, random)), expected);
    ASSERT_EQ(read("unnamed", saved_somehow(together, random)), expected);
    read_damaged("a.sgm", together, random);
  }
}

}  // namespace
}  // namespace heed::testing::reading
