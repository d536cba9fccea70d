#include <map>

#include "data/reading.hpp"

namespace heed::testing::reading {
namespace {

std::string xliff_file(const std::string& units, const char* source = "en-US", const char* target = "de") {
  return fmt::format("<file source-language='{}' target-language='{}'><body>\n{}</body></file>", source, target, units);
}

std::string xliff_1(const std::string& files) { return "<xliff version='1.2'>" + files + "</xliff>\n"; }

std::string xliff_2(const std::string& units) {
  return "<xliff version='2.1' srcLang='en' trgLang='de'><file id='f'>\n" + units + "</file></xliff>\n";
}

std::string unit_of(const std::string& source, const std::string& target) {
  return fmt::format("<trans-unit><source>{}</source><target>{}</target></trans-unit>\n", source, target);
}

std::string memory_of(const std::string& source) {
  return "<tmx><body><tu><tuv xml:lang='en'><seg>" + source +
         "</seg></tuv><tuv xml:lang='de'><seg>x</seg></tuv></tu></body></tmx>";
}

TEST(Xliff, Version1GivesOnlyFinishedTranslations) {
  const std::string units = R"(
    <trans-unit><source>a <g id="1">dog</g></source><note>noise</note>
      <target state="final">ein<x id="2"/><bpt id="3">&lt;b></bpt>H<ept id="3">&lt;/b></ept>und</target>
      <alt-trans><source>a fog</source><target>ein Nebel</target></alt-trans></trans-unit>
    <trans-unit><source>offered</source><alt-trans><target>angeboten</target></alt-trans></trans-unit>
    <trans-unit><source>empty</source><target> </target></trans-unit>
    <trans-unit><source>new</source><target state="new">neu</target></trans-unit>
    <trans-unit><source>copied</source><target state="needs-l10n">copied</target></trans-unit>
    <group translate="no"><trans-unit><source>locked</source><target>gesperrt</target></trans-unit></group>
    <trans-unit><source>OK</source><target>OK<mrk mtype="x-sdl-deleted">ay</mrk></target></trans-unit>)";
  EXPECT_EQ(read("a.xlf", xliff_1(xliff_file(units))), (Strings{"a dog=ein Hund", "OK=OK"}));
  EXPECT_THAT(notices("a.xlf", xliff_1(xliff_file(units)), {}), HasSubstr("left out 5 untranslated"));
  EXPECT_THAT(fault("a.xlf", xliff_1(xliff_file(unit_of("a", "")))), HasSubstr("use the translated file"));
}

TEST(Xliff, Version1FollowsItsMarkedSegments) {
  const std::string unit = R"(<trans-unit><source>One. Two. Three.</source>
    <seg-source><mrk mtype="seg" mid="1">One.</mrk> <g id="1"><mrk mtype="seg" mid="2">Two.</mrk></g>
      <mrk mtype="seg" mid="3">Three.</mrk></seg-source>
    <target><mrk mtype="seg" mid="2"><mrk mtype="term">Zwei</mrk>.</mrk> <mrk mtype="seg" mid="1">Eins.</mrk>
      <mrk mtype="seg" mid="3"/></target></trans-unit>)";
  EXPECT_EQ(read("a.sdlxliff", xliff_1(xliff_file(unit))), (Strings{"One.=Eins.", "Two.=Zwei."}));
  EXPECT_THAT(fault("a.xlf", xliff_1(xliff_file(unit_of("a", repeated("<mrk mtype='seg'/>", 10'001))))),
              HasSubstr("over 10000 segments"));
}

TEST(Xliff, Version2GivesEachSegment) {
  const std::string units = R"(<unit id="1">
      <mtc:matches><mtc:match><source>a fog</source><target>ein Nebel</target></mtc:match></mtc:matches>
      <originalData><data id="d">&lt;br/></data></originalData>
      <segment><source>a<ph id="1" dataRef="d"/><pc id="2">dog</pc></source>
        <target>ein<cp hex="000B"/>Hund</target></segment>
      <ignorable><source>-</source><target>-</target></ignorable>
      <segment state="initial"><source>copied</source><target>copied</target></segment>
      <segment><source>a <sc id="3"/>c<ec startRef="3"/>at</source><target>eine Katze</target></segment>
      <segment><source>alone</source></segment></unit>)";
  EXPECT_EQ(read("a.xliff", xliff_2(units)), (Strings{"a dog=ein Hund", "a cat=eine Katze"}));
  EXPECT_EQ(read("a.xml", "<x:xliff><x:segment><x:source>a</x:source><x:target>b</x:target></x:segment></x:xliff>"),
            Strings{"a=b"});
}

TEST(Xliff, ItsLanguagesAreFollowedOrItIsRefused) {
  const std::string german = xliff_file(unit_of("dog", "Hund"));
  const std::string mixed = xliff_1(german + xliff_file(unit_of("cat", "chat"), "en", "fr") +
                                    xliff_file(unit_of("Fisch", "fish"), "de_DE", "eng"));
  EXPECT_EQ(read("a.xlf", mixed, {"en", "de"}), (Strings{"dog=Hund", "fish=Fisch"}));
  EXPECT_EQ(read("a.xlf", mixed, {"French", "en"}), Strings{"chat=cat"});
  EXPECT_THAT(fault("a.xlf", mixed), HasSubstr("choose with data.source_language"));
  EXPECT_THAT(fault("a.xlf", xliff_1(german), {"en", "es"}), AllOf(HasSubstr("\"de\""), HasSubstr("\"es\"")));
  EXPECT_THAT(notices("a.xlf", xliff_1(german), {"en-GB", "de"}), HasSubstr("\"en-US\" is read as"));
}

TEST(Xliff, OtherXmlIsRefusedWithACure) {
  EXPECT_THAT(fault("a.xlf", memory_of("a")), HasSubstr("<tmx>, not XLIFF; correct"));
  EXPECT_THAT(fault("a.xml", "<?xml version='1.0'?><resources/>"), HasSubstr("two aligned files"));
}

TEST(Xliff, ReadsRealFiles) {
  const auto translated = real_data("files/focus-ios.de.xliff");
  const auto blank = real_data("files/focus-ios.xliff");
  const auto core = real_data("files/everything-core.xlf");
  if (!translated || !blank || !core) GTEST_SKIP() << "HEED_DATA lacks the XLIFF samples";
  const Strings pairs = pairs_in({.file = *translated}, {"en", "de"});
  EXPECT_EQ(pairs.size(), 258U);
  EXPECT_EQ(pairs.at(1), "Erase=Löschen");
  EXPECT_THAT(refusal([&] { pairs_in({.file = *blank}); }), HasSubstr("none of its 258 units"));
  EXPECT_EQ(pairs_in({.file = *core}),
            (Strings{"Sample segment.=Exemple de segment.", "Segment's content.=Contenu du segment."}));
}

TEST(Xliff, AnyTextSurvivesEitherVersionSavedAnyWay) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const auto tagged = [&](const std::string& text) {
      const Strings spaces{" ", "\n", "<x/>\n", "&#xB;", " <ph>&lt;br></ph>", "<mrk> </mrk>"};
      return "<g>" + replaced(escaped(text), " ", spaces[random.below(spaces.size())]) + "</g>";
    };
    Strings expected;
    std::string units;
    for (auto left = 1 + random.below(10); left > 0; --left) {
      const Strings pair{awkward_sentence(random), awkward_sentence(random)};
      const bool translated = left == 1 || random.below(4) > 0;
      if (translated) expected.push_back(pair[0] + '=' + pair[1]);
      units += unit_of(tagged(pair[0]), translated ? tagged(pair[1]) : "");
    }
    const std::string text =
        seed % 2 == 0 ? xliff_1(xliff_file(units)) : xliff_2(replaced(units, "trans-unit", "segment"));
    SCOPED_TRACE(text);
    ASSERT_EQ(read("unnamed", saved_somehow(text, random), {"en", "de"}), expected);
    read_damaged("a.xlf", text, random);
  }
}

TEST(InlineText, APlaceholderPartsWordsButNotPunctuationOrChinese) {
  for (const auto& [segment, text] : std::map<std::string, std::string>{
           {"one<ph>&lt;br></ph>two", "one two"},
           {"one.<ph/><ph/><hi>Two</hi>", "one. Two"},
           {"one<it pos='end'>}</it>two<ut>{</ut>three", "one two three"},
           {"(<ph/>one<ph/>)<ph/>.", "(one)."},
           {"你<ph/>好", "你好"},
           {"H<bpt>{</bpt>2<ept>}</ept>O", "H2O"},
       }) {
    EXPECT_EQ(read("a.tmx", memory_of(segment)), Strings{text + "=x"}) << segment;
  }
}

TEST(XmlParser, ACharacterThatXmlForbidsCostsNothing) {
  for (const auto& [segment, text] : std::map<std::string, std::string>{
           {"a&#xC;b&#11;c&#0;d&#x0001;e", "a b c d e"},
           {"hy&#x1F;phen&#x1E;ated", "hyphen-ated"},
           {"hy\x1Fphen\x1Eless\vtoo", "hyphen-less too"},
           {"&#xD83D;&#xDE00; &#128512; a&#xD83D;b", "😀 😀 a b"},
           {"a&#xFFFE;b\xEF\xBF\xBF!", "a b !"},
           {"&amp;#xC; &#60;", "&#xC; <"},
       }) {
    EXPECT_EQ(read("a.tmx", memory_of(segment)), Strings{text + "=x"}) << segment;
  }
  // The references are nine bytes apart, so the ends of the blocks that are read fall inside some of them.
  EXPECT_EQ(read("a.tmx", memory_of(repeated("a&#x001F;", 60'000))), Strings{std::string(60'000, 'a') + "=x"});
}

}  // namespace
}  // namespace heed::testing::reading
