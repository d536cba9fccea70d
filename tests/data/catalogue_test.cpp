#include <cstdlib>

#include "data/formats/plural_forms.hpp"
#include "data/reading.hpp"

namespace heed::testing::reading {
namespace {

constexpr const char* russian_forms =
    "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);";

std::string header_of(const std::string& language, const std::string& forms = "nplurals=2; plural=n != 1;",
                      const std::string& charset = "UTF-8") {
  return fmt::format(
      "msgid \"\"\nmsgstr \"Language: {}\\n\"\n\"Content-Type: text/plain; charset={}\\n\"\n\"Plural-Forms: {}\\n\"\n",
      language, charset, forms);
}

std::string plural_entry(const std::string& singular, const Strings& forms) {
  std::string entry = "msgid \"" + singular + "\"\nmsgid_plural \"%d files\"\n";
  for (size_t form = 0; form < forms.size(); ++form) entry += fmt::format("msgstr[{}] \"{}\"\n", form, forms[form]);
  return entry;
}

/// What gettext's own compiler makes of a catalogue.
std::string compiled(const std::string& catalogue, const std::string& options = "") {
  const ScratchFolder folder;
  const Path output = folder.path() / "a.mo";
  const std::string command =
      fmt::format("msgfmt {} -o '{}' '{}'", options, output.string(), folder.write("a.po", catalogue).string());
  EXPECT_EQ(std::system(command.c_str()), 0) << command;
  return read_file(output);
}

TEST(Catalogue, ItsLanguageSetsTheDirection) {
  const auto first = [](const std::string& language, const Languages& wanted) {
    return read("a.po", header_of(language) + "msgid \"id\"\nmsgstr \"str\"\n", wanted).at(0);
  };
  EXPECT_EQ(first("pt_BR", {"en", "por"}), "id=str");
  EXPECT_EQ(first("nb", {"en", "no"}), "id=str");
  EXPECT_EQ(first("ar", {"eng_Latn", "arb_Arab"}), "id=str");
  EXPECT_EQ(first("en_GB", {"en-US", "en-GB"}), "id=str");
  EXPECT_EQ(first("", {"en", "de"}), "id=str");
  EXPECT_EQ(first("sr@latin", {"sr", "en"}), "str=id");
  EXPECT_EQ(first("fr", {.target = "en"}), "str=id");
}

TEST(Catalogue, ALanguageThatContradictsTheConfigIsRefused) {
  const std::string french = header_of("fr_CA") + "msgid \"dog\"\nmsgstr \"chien\"\n";
  for (const Languages& wanted : {Languages{"en", "de"}, Languages{"de", "en"}}) {
    EXPECT_THAT(fault("a.po", french, wanted), AllOf(HasSubstr("\"fr_CA\""), HasSubstr("data.target_language")));
    EXPECT_THAT(fault("a.mo", compiled(french), wanted), HasSubstr("\"fr_CA\""));
  }
  EXPECT_THAT(fault("a.po", replaced(french, "Language:", "X-Source-Language: es\\nlanguage :"), {"en", "fr"}),
              HasSubstr("from \"es\""));
  const ScratchFolder folder;
  const CorpusConfig settled{.file = folder.write("a.po", french), .source_column = "msgid"};
  EXPECT_THAT(logged([&] {
                EXPECT_EQ(pairs_in(settled, {"en", "de"}, true), Strings{"dog=chien"});
              }),
              HasSubstr("its Language is \"fr_CA\""));
}

TEST(Catalogue, ADoubtfulLanguageGetsAWarning) {
  const std::string entry = "msgid \"a\"\nmsgstr \"b\"\n";
  EXPECT_THAT(notices("a.po", header_of("fr") + entry, {"de", "fr"}), HasSubstr("msgid is taken for \"de\""));
  EXPECT_THAT(notices("a.po", entry, {"de", "en"}), HasSubstr("msgid is taken for \"de\""));
  EXPECT_THAT(notices("a.po", header_of("zh_TW") + entry, {"en", "zh-CN"}), HasSubstr("\"zh_TW\" is read as"));
  EXPECT_THAT(notices("a.po", header_of("zh_TW") + entry, {"zh", "en"}), ::testing::Not(HasSubstr("warning")));
}

TEST(Catalogue, EachPluralFormGoesWithItsOwnOriginal) {
  const auto pairs = [](const std::string& forms, const std::string& singular, const Strings& translations) {
    return read("a.po", header_of("", forms) + plural_entry(singular, translations));
  };
  const char* single = "nplurals=1; plural=0;";
  EXPECT_EQ(pairs(single, "%d file", {"%d 件"}), (Strings{"%d file=%d 件", "%d files=%d 件"}));
  EXPECT_EQ(pairs(single, "One file", {"%d 件"}), Strings{"%d files=%d 件"});
  EXPECT_EQ(pairs(single, "%d file", {"one", "many"}), (Strings{"%d file=one", "%d files=many"}));
  EXPECT_EQ(pairs(russian_forms, "%d file", {"%d файл", "%d файла", "%d файлов"}),
            (Strings{"%d file=%d файл", "%d files=%d файла", "%d files=%d файлов"}));
  EXPECT_EQ(pairs(russian_forms, "One file", {"%d файл", "%d same", "%d same"}), Strings{"%d files=%d same"});
  EXPECT_EQ(pairs("nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;", "One file", {"none", "one", "many"}),
            (Strings{"One file=one", "%d files=many"}));
  const Strings arabic{"zero", "one", "two", "few", "many", "other"};
  const Strings real{"One file=one", "%d files=few", "%d files=many", "%d files=other"};
  EXPECT_EQ(pairs("nplurals=6; plural=n==0?0 : n==1?1 : n==2?2 : n%100>=3 && n%100<=10?3 : n%100>=11?4 : 5", "One file",
                  arabic),
            real);
  EXPECT_EQ(pairs("nplurals=INTEGER; plural=EXPRESSION;", "One file", arabic), real);
}

TEST(PluralForms, FormulasHaveThePrecedenceOfC) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const uint64_t a = random.below(4);
    const uint64_t b = 1 + random.below(4);
    const uint64_t c = random.below(4);
    const auto value = [&](const char* formula) {
      return plural_forms(fmt::format(fmt::runtime(formula), a, b, c)).value_or(PluralForms{.singular = 99}).singular;
    };
    EXPECT_EQ(value("{} + n * 7 % {} - {} / 2"), a + 7 % b - c / 2);
    EXPECT_EQ(value("{0}==n || {1}>=3 && !({2}<n)"), a == 1 || (b >= 3 && c >= 1) ? 1U : 0U);
    EXPECT_EQ(value("{0}>n ? {1}<=2 ? 5 : 6 : {2}!=n ? 7 : 8"), a > 1 ? (b <= 2 ? 5U : 6U) : (c != 1 ? 7U : 8U));
  }
  for (const std::string& bad :
       Strings{"", "n ?", "(n", "n n", "n ? 1", repeated("(", 600) + 'n' + repeated(")", 600)}) {
    EXPECT_FALSE(plural_forms(bad)) << bad;
  }
}

TEST(Mo, HasItsDeclaredEncodingAndItsMacros) {
  const std::string entries =
      "msgid \"table\"\nmsgstr \"表\"\n#, c-format\nmsgid \"%<PRIu64> B\"\nmsgstr \"%<PRIu64> 個\"\n";
  for (const char* charset : {"UTF-8", "EUC-JP", "BIG5"}) {
    EXPECT_EQ(read("a.mo", compiled(encoded(header_of("", "", charset) + entries, charset))),
              (Strings{"table=表", "%<PRIu64> B=%<PRIu64> 個"}));
  }
  const ScratchFolder folder;
  const std::string latin = compiled(header_of("de", "", "ISO-8859-1") + "msgid \"door\"\nmsgstr \"T\xFCr\"\n");
  const Path mislabelled = folder.write("a.mo", replaced(latin, "ISO-8859-1", "UTF-8     "));
  EXPECT_THAT(refusal([&] { pairs_in({.file = mislabelled}); }), HasSubstr("entry 2: not valid UTF-8"));
  EXPECT_EQ(pairs_in({.file = mislabelled, .encoding = "latin1"}), Strings{"door=Tür"});
}

TEST(Mo, DamageIsRefused) {
  const std::string sound = compiled(header_of("de") + "msgid \"a\"\nmsgstr \"b\"\n", "--endianness=little");
  EXPECT_THAT(fault("a.mo", sound.substr(0, sound.size() - 2)), HasSubstr("cut short"));
  EXPECT_THAT(fault("a.mo", std::string(sound).replace(8, 4, "\xFF\xFF\xFF\x7F")), HasSubstr("a.mo"));
  EXPECT_THAT(fault("a.mo", std::string(sound).replace(6, 1, "\2")), HasSubstr("unknown revision"));
  EXPECT_THAT(fault("a.mo", "msgid \"a\"\n"), HasSubstr("not a compiled"));
  EXPECT_THAT(fault("a.mo", sound + std::string(size_t{64} << 20U, 'a')), HasSubstr("64 MiB"));

  // Here a thousand rows all point at one long string.
  const auto word = [](uint32_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
  const std::string rows = repeated(word(5000) + word(8020), 1000);
  EXPECT_THAT(fault("a.mo", word(0x950412DE) + word(0) + word(1000) + word(20) + word(20) + rows + repeated("a", 5000)),
              HasSubstr("damaged"));
}

TEST(Mo, GivesThePairsOfItsSourceInEitherByteOrder) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const auto line = [&](const std::string& keyword, const std::string& ending = "") {
      const std::string escaped = replaced(replaced(awkward_sentence(random), "\\", "\\\\"), "\"", "\\\"");
      return fmt::format("{} \"{}{}\"\n", keyword, escaped, ending);
    };
    std::string catalogue = header_of("ru", russian_forms);
    for (auto left = 1 + random.below(10); left > 0; --left) {
      if (left > 1 && random.below(5) == 0) catalogue += "#, fuzzy\n";
      if (random.below(3) == 0) catalogue += line("msgctxt");
      catalogue += line("msgid", std::to_string(left));
      const bool plural = random.below(3) == 0;
      for (const std::string& keyword :
           plural ? Strings{"msgid_plural", "msgstr[0]", "msgstr[1]", "msgstr[2]"} : Strings{"msgstr"}) {
        catalogue += line(keyword);
      }
    }
    SCOPED_TRACE(catalogue);
    const std::string bytes = compiled(catalogue, seed % 2 == 0 ? "--endianness=big" : "--endianness=little --no-hash");
    const Strings expected = read("a.po", catalogue, {"ru", "en"});
    ASSERT_FALSE(expected.empty());
    ASSERT_THAT(read("unnamed", seed % 3 == 0 ? gzipped(bytes) : bytes, {"ru", "en"}),
                ::testing::UnorderedElementsAreArray(expected));
    read_damaged("a.mo", bytes, random);
  }
}

}  // namespace
}  // namespace heed::testing::reading
