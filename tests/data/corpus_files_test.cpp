#include "data/raw_corpus.hpp"
#include "data/reading.hpp"
#include "support/archiving.hpp"

namespace heed::testing::reading {
namespace {

/// Each file holds its own name, so a pair shows which files were read. A table's name is on both sides.
Files naming_themselves(const Strings& names) {
  Files files;
  for (const std::string& name : names) {
    const std::string own = Path(name).filename().string();
    files[name] = name.ends_with(".tsv") ? fmt::format("in {0}\tat {0}\n", own) : own + '\n';
    if (name.ends_with(".gz")) files[name] = gzipped(files[name]);
  }
  return files;
}

Strings pairs_for(const CorpusConfig& corpus, const Languages& languages, Split split = Split::train) {
  Strings pairs;
  for (const TextPair& pair : read_pairs({corpus}, languages, split)) pairs.push_back(pair.source + '=' + pair.target);
  return pairs;
}

/// Reads the files from a folder, and expects the same from archives of them.
Strings chosen(const Strings& names, const Languages& languages = {"en", "de"}, Split split = Split::train) {
  const ScratchFolder folder;
  const Files files = naming_themselves(names);
  for (const auto& [name, bytes] : files) folder.write("loose/" + name, bytes);
  Strings pairs = pairs_for({.file = folder.path() / "loose"}, languages, split);
  for (const char* name : {"a.zip", "a.tgz"}) {
    EXPECT_EQ(pairs_for({.file = folder.write(name, archived(files, name))}, languages, split), pairs) << name;
  }
  return pairs;
}

TEST(CorpusFiles, OpusGivesItsTwoSidesInTheConfigsDirection) {
  const Strings opus{"README", "LICENSE", "Books.de-en.de", "Books.de-en.en", "Books.de-en.xml", "Books.de-en.ids"};
  EXPECT_EQ(chosen(opus), Strings{"Books.de-en.en=Books.de-en.de"});
  EXPECT_EQ(chosen(opus, {"deu", "English"}), Strings{"Books.de-en.de=Books.de-en.en"});
  EXPECT_EQ(chosen(opus, {.target = "de"}), Strings{"Books.de-en.en=Books.de-en.de"});
  EXPECT_THAT(refusal([&] { chosen(opus, {}); }), HasSubstr("data.source_language"));
  EXPECT_THAT(refusal([&] { chosen(opus, {"en", "fr"}); }), AllOf(HasSubstr("no pairs"), HasSubstr("Books.de-en.de")));
  EXPECT_EQ(chosen({"KDE4.en-zh_CN.en", "KDE4.en-zh_CN.zh_CN"}, {"zh", "en"}),
            Strings{"KDE4.en-zh_CN.zh_CN=KDE4.en-zh_CN.en"});
  EXPECT_EQ(chosen({"JW.en-xh.en", "JW.en-xh.xh"}, {"xh", "en"}), Strings{"JW.en-xh.xh=JW.en-xh.en"});
}

TEST(CorpusFiles, TheTatoebaChallengeHasItsLanguagesInTheFoldersName) {
  Strings names;
  for (const char* name : {"README.md", "train.src.gz", "train.trg.gz", "train.id.gz", "dev.src", "dev.trg", "dev.id",
                           "test.src", "test.trg", "test.id"}) {
    names.push_back(std::string("data/release/v2023-09-26/deu-eng/") + name);
  }
  EXPECT_EQ(chosen(names, {"de", "en"}), Strings{"train.src.gz=train.trg.gz"});
  EXPECT_EQ(chosen(names, {"en", "de"}), Strings{"train.trg.gz=train.src.gz"});
  EXPECT_EQ(chosen(names, {}, Split::valid), Strings{"dev.src=dev.trg"});
  EXPECT_EQ(chosen(names, {"en", "de"}, Split::test), Strings{"test.trg=test.src"});
  EXPECT_THAT(refusal([&] { chosen(names, {"en", "fr"}); }), HasSubstr("no pairs"));
}

TEST(CorpusFiles, IwsltGivesEachSplitOnceAndNoMonolingualText) {
  Strings names{"texts/de-en/train.en", "texts/de-en/README"};
  for (const std::string pair : {"de-en", "en-de", "en-fr"}) {
    for (const std::string& side : {pair.substr(0, 2), pair.substr(3)}) {
      names.push_back(fmt::format("texts/{0}/train.tags.{0}.{1}", pair, side));
      names.push_back(fmt::format("texts/{0}/IWSLT17.TED.dev2010.{0}.{1}.xml", pair, side));
      names.push_back(fmt::format("texts/{0}/IWSLT17.TED.tst2010.{0}.{1}.xml", pair, side));
    }
  }
  EXPECT_EQ(chosen(names), Strings{"train.tags.en-de.en=train.tags.en-de.de"});
  EXPECT_EQ(chosen(names, {"fr", "en"}, Split::valid),
            Strings{"IWSLT17.TED.dev2010.en-fr.fr.xml=IWSLT17.TED.dev2010.en-fr.en.xml"});
}

TEST(CorpusFiles, SidesAreFoundWhereverTheirNamesDiffer) {
  EXPECT_EQ(chosen({"train_en.txt", "train_de.txt", "train_fr.txt"}), Strings{"train_en.txt=train_de.txt"});
  EXPECT_EQ(chosen({"English.txt", "German.txt"}), Strings{"English.txt=German.txt"});
  EXPECT_EQ(chosen({"en/a.txt", "en/b.txt", "de/a.txt", "de/b.txt"}), (Strings{"a.txt=a.txt", "b.txt=b.txt"}));
  EXPECT_EQ(chosen({"src-train.txt", "tgt-train.txt", "src-val.txt", "tgt-val.txt"}),
            Strings{"src-train.txt=tgt-train.txt"});
  EXPECT_EQ(chosen({"dev/eng_Latn.dev", "dev/deu_Latn.dev", "dev/fra_Latn.dev"}), Strings{"eng_Latn.dev=deu_Latn.dev"});
  EXPECT_EQ(chosen({"n-deen-src.de.sgm", "n-deen-ref.de.sgm", "n-deen-src.en.sgm", "n-deen-ref.en.sgm"}),
            Strings{"n-deen-src.en.sgm=n-deen-ref.de.sgm"});
  EXPECT_THAT(refusal([] {
                chosen({"ep.de-en.de", "ep.de-en.en", "ep.fr-en.fr", "ep.fr-en.en"}, {"de", "fr"});
              }),
              HasSubstr("no pairs"));
  EXPECT_THAT(refusal([] { chosen({"a.en", "a.pt_BR", "a.pt_PT"}, {"en", "pt"}); }), HasSubstr("either could be"));
}

TEST(CorpusFiles, WmtGivesTheRoleBeforeTheLanguage) {
  EXPECT_EQ(chosen({"en-de.src.en", "en-de.refB.de", "en-de.docs"}), Strings{"en-de.src.en=en-de.refB.de"});
  EXPECT_EQ(chosen({"t.en-de.src.en", "t.en-de.ref.A.de"}), Strings{"t.en-de.src.en=t.en-de.ref.A.de"});
  EXPECT_THAT(refusal([] { chosen({"t.src.en", "t.ref.A.de", "t.ref.B.de"}); }), HasSubstr("either could be"));
}

TEST(CorpusFiles, OnlyFilesOfSentencesAreAligned) {
  EXPECT_EQ(chosen({"train.en", "train.de", "vocab.en", "vocab.de"}), Strings{"train.en=train.de"});
  EXPECT_THAT(refusal([] { chosen({"film.en.srt", "film.de.srt"}); }), HasSubstr("no pairs"));
  EXPECT_THAT(refusal([] { chosen({"app_en.properties", "app_de.properties"}); }), HasSubstr("no pairs"));
  EXPECT_THAT(refusal([] { chosen({"en/strings.tsv", "de/strings.tsv"}); }), HasSubstr("one language each"));
}

TEST(CorpusFiles, ACatalogueInARareLanguageIsPassedOver) {
  const ScratchFolder folder;
  for (const std::string code : {"ast", "de", "sr@latin"}) {
    const std::string header = fmt::format("msgid \"\"\nmsgstr \"Language: {}\\n\"\n\n", code);
    folder.write(code + "/LC_MESSAGES/sed.po", header + fmt::format("msgid \"in\"\nmsgstr \"{}\"\n", code));
  }
  EXPECT_EQ(pairs_for({.file = folder.path()}, {"en", "de"}), Strings{"in=de"});
}

TEST(CorpusFiles, TablesAreAllReadButForOtherSplitsAndLanguages) {
  const Strings names{"README.md",
                      "dataset_info.json",
                      "it.tsv",
                      "de-en/train-00000-of-00002.tsv",
                      "de-en/train-00001-of-00002.tsv",
                      "de-en/validation.tsv",
                      "de-en/test.tsv",
                      "en-fr/train.tsv"};
  EXPECT_EQ(chosen(names).size(), 3U);
  EXPECT_EQ(chosen(names, {"en", "de"}, Split::valid), Strings{"in validation.tsv=at validation.tsv"});
  EXPECT_THAT(refusal([&] { chosen(names, {}); }), HasSubstr("several pairs of languages"));
  EXPECT_THAT(refusal([] { chosen({"dev.tsv", "test.tsv"}); }), HasSubstr("nothing that is named for data.train"));
  EXPECT_THAT(logged([&] { chosen(names); }), AllOf(HasSubstr("en-fr/train.tsv"), HasSubstr("leaves out de-en/test")));
  EXPECT_THAT(logged([] { chosen({"a.tsv", "b.en"}); }), HasSubstr("b.en, for which no file holds the other side"));
}

TEST(CorpusFiles, AGlobGivesAllThatItMatches) {
  const ScratchFolder folder;
  for (const auto& [name, bytes] :
       naming_themselves({"a.tsv", "test.tsv", "1.en", "1.de", "2.en", "2.de.gz", "3.en"})) {
    folder.write(name, bytes);
  }
  const Path& at = folder.path();
  EXPECT_THAT(logged([&] { EXPECT_EQ(pairs_for({.file = at / "*.tsv"}, {}).size(), 2U); }),
              HasSubstr("also matches test.tsv"));
  EXPECT_EQ(pairs_for({.source = at / "[12].en", .target = at / "*.de*"}, {}), (Strings{"1.en=1.de", "2.en=2.de.gz"}));
  for (const char* sources : {"*.en", "[13].en"}) {
    EXPECT_THAT(refusal([&] { pairs_for({.source = at / sources, .target = at / "*.de*"}, {}); }),
                AllOf(HasSubstr("do not pair up"), HasSubstr("3.en")));
  }
}

TEST(CorpusFiles, ParquetIsRefusedUntilItIsConverted) {
  const ScratchFolder folder;
  folder.write("data/train-0.parquet", "PAR1\x15\x04\x15\x80\x01");
  EXPECT_THAT(refusal([&] { pairs_for({.file = folder.path()}, {}); }),
              AllOf(HasSubstr("Parquet"), HasSubstr("pandas")));
  folder.write("data/train-0.jsonl", R"({"translation": {"de": "Hund", "en": "dog"}})");
  EXPECT_EQ(pairs_for({.file = folder.path()}, {"en", "de"}), Strings{"dog=Hund"});
}

TEST(CorpusFiles, TheCacheSeesAFileAddedToAFolderAndRepeatsTheFirstPair) {
  const ScratchFolder folder;
  const DataConfig config{.train = {{.file = folder.path() / "corpus"}},
                          .valid = {{.file = folder.write("valid.tsv", "v\tw\n")}},
                          .cache = folder.path() / "cache"};
  folder.write("corpus/a.tsv", "a dog\tein Hund\n");
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(logged([&] { EXPECT_EQ(RawCorpus(config).facts().read, 1); }),
                HasSubstr("first pair \"a dog\", \"ein Hund\""));
  }
  folder.write("corpus/b.tsv", "a cat\teine Katze\n");
  EXPECT_EQ(RawCorpus(config).facts().read, 2);
}

}  // namespace
}  // namespace heed::testing::reading
