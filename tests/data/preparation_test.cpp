#include <sys/stat.h>

#include <fstream>
#include <set>
#include <thread>

#include "base/os/open_file.hpp"
#include "corpora.hpp"
#include "data/pair_index.hpp"

namespace heed::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Preparation = WithCorpora;

TEST_F(Preparation, DropsBothSidesAndCountsEachCause) {
  DataConfig data =
      config({corpus("a.tsv", "a b\tc d\ne\t\u00A0\n\tf\na b\tc d\n" + std::string(31, 'g') + "\tg g\nh\t" +
                                  std::string(25, 'h') + "\n" + std::string(1'000'000, 'i') + "\ti\nlast\tone\n")});
  data.max_length = 30;
  const RawCorpus raw(data);
  const Corpus prepared = characters_of(raw);
  EXPECT_THAT(rows_of(prepared), ElementsAre("a b\tc d", "a b\tc d", "last\tone"));
  EXPECT_EQ(prepared.facts().source.total, 16);
  EXPECT_EQ(prepared.facts().source.median, 5);
  EXPECT_EQ(prepared.facts().source.longest, 6);
  EXPECT_THAT(logged([&] { log_summary(raw, prepared); }),
              AllOf(HasSubstr("8 read, 3 kept"), HasSubstr("1 duplicates"), HasSubstr("2 with an empty side"),
                    HasSubstr("2 too long"), HasSubstr("1 for their length ratio"),
                    HasSubstr("1 pairs of over 4192 bytes"), HasSubstr("heed import"), HasSubstr("init_from")));
}

TEST_F(Preparation, RefusesToLeaveNothing) {
  EXPECT_THAT(refusal([&] { RawCorpus(config({corpus("empty.tsv", "")})); }), HasSubstr("empty.tsv"));
  DataConfig data = config({corpus("a.tsv", "abc\tdef\n")});
  data.max_length = 2;
  EXPECT_THAT(refusal([&] { characters_of(RawCorpus(data)); }), HasSubstr("data.max_length"));
}

TEST_F(Preparation, CountsOverlapAndLeavesReferencesRaw) {
  DataConfig data = config({corpus("a.tsv", "café\tb\nc\td\n", 2)});
  data.valid = {corpus("valid.tsv", "cafe\u0301\tx\ny\td  \nnew\tone\n")};
  data.test = {corpus("test.tsv", "c\td\n")};
  const RawCorpus raw(data);
  EXPECT_EQ(raw.valid().at(1).target, "d  ");
  EXPECT_EQ(raw.facts().pairs, 4);
  EXPECT_EQ(raw.facts().target_bytes, 4);
  EXPECT_THAT(logged([&] { log_summary(raw, characters_of(raw)); }),
              AllOf(HasSubstr("2 of the 3 validation"), HasSubstr("1 of the 1 test")));
}

TEST_F(Preparation, WarnsOfSidesThatRunAgainstTheLanguages) {
  DataConfig data = config({corpus("a.tsv", "Hi.\t你好。\n")});
  data.valid = data.train;
  for (const bool swapped : {false, true}) {
    data.languages = swapped ? Languages{"zh", "en"} : Languages{"en", "zh"};
    EXPECT_EQ(logged([&] { const RawCorpus raw(data); }).find("source_column") != std::string::npos, swapped);
  }
}

TEST_F(Preparation, AnAutomaticSplitKeepsPairsThatShareASentenceTogether) {
  std::string rows;
  for (int group = 0; group < 300; ++group) {  // Chains: the first and last of a group share nothing directly.
    rows += fmt::format("a {0}\tx {0}\nb {0}\tx {0}\nb {0}\ty {0}\nb {0}\ty {0}\n", group);
  }
  DataConfig data =
      config({corpus("a.tsv", rows.substr(0, rows.find("b 150"))), corpus("b.tsv", rows.substr(rows.find("b 150")))});
  data.valid.clear();
  const RawCorpus raw(data);
  const std::vector<std::string> trained = rows_of(characters_of(raw));
  EXPECT_EQ(raw.valid().size(), 45U);
  EXPECT_EQ(raw.held_out(), 60);
  EXPECT_EQ(trained.size(), 1140U);
  std::set<std::string> groups;
  for (const std::string& row : trained) groups.insert(row.substr(row.rfind(' ')));
  for (const TextPair& pair : raw.valid()) EXPECT_FALSE(groups.contains(pair.source.substr(1))) << pair.source;
}

TEST_F(Preparation, SixPairsAllTrainAndValidate) {
  DataConfig data = config({corpus("a.tsv", numbered_rows(6))});
  data.valid.clear();
  EXPECT_THAT(logged([&] { EXPECT_EQ(RawCorpus(data).valid().size(), 6U); }), HasSubstr("data.valid"));
  EXPECT_EQ(characters_of(RawCorpus(data)).size(), 6);
}

TEST_F(Preparation, TheFingerprintFollowsThePairsAndNotTheirFile) {
  const auto fingerprint = [&](const Path& name, std::string_view rows, double weight = 1) {
    return RawCorpus(config({corpus(name, rows, weight)})).fingerprint();
  };
  const uint64_t plain = fingerprint("a.tsv", "é\tb\nc\td\n");
  EXPECT_EQ(fingerprint("b.csv", "\uFEFFsource,target\r\ne\u0301 ,b\r\nc,d\r\n\r\n"), plain);
  EXPECT_NE(fingerprint("a.tsv", "é\tb\nc\te\n"), plain);
  EXPECT_NE(fingerprint("a.tsv", "c\td\né\tb\n"), plain);
  EXPECT_NE(fingerprint("a.tsv", "é\tb\nc\td\n", 2), plain);
}

TEST_F(Preparation, AFifoIsReadOnce) {
  const Path fifo = folder.path() / "fifo";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  const std::string rows = numbered_rows(5000);
  const std::jthread writer([&] { std::ofstream(fifo) << rows; });
  DataConfig data = config({{.file = fifo}});
  const RawCorpus piped(data);
  const std::vector<std::string> from_pipe = rows_of(characters_of(piped, 3));
  data.train = {corpus("a.tsv", rows)};
  data.cache = folder.path() / "another cache";
  EXPECT_EQ(from_pipe, rows_of(characters_of(RawCorpus(data), 1)));
  EXPECT_EQ(from_pipe.size(), 5000U);
}

TEST_F(Preparation, ASecondStartReadsOnlyTheCacheWhichNoticesChanges) {
  const DataConfig data = config({corpus("a.tsv", "ab\tcd\n")});
  EXPECT_THAT(logged([&] { characters_of(RawCorpus(data)); }), HasSubstr("training tokenizer"));
  const RawCorpus second(data);
  corpus("a.tsv", "ba\tcd\n");
  EXPECT_EQ(logged([&] { EXPECT_THAT(rows_of(characters_of(second)), ElementsAre("ab\tcd")); }), "");
  EXPECT_THAT(rows_of(characters_of(RawCorpus(data))), ElementsAre("ba\tcd"));

  std::filesystem::remove_all(data.cache);
  EXPECT_THAT(refusal([&] { characters_of(second); }), HasSubstr("changed while being read"));
}

TEST_F(Preparation, OnlyASmallCorpusIsSurveyedTwice) {
  // A survey that is made again replaces its file.
  const auto cached_files = [&](const std::string& rows) {
    const DataConfig data = config({corpus("a.tsv", rows)});
    EXPECT_THAT(logged([&] { const RawCorpus raw(data); }), HasSubstr("a.tsv, line 1: first pair"));
    std::filesystem::create_directories(data.cache);
    std::set<uint64_t> inodes;
    for (const auto& entry : std::filesystem::directory_iterator(data.cache)) inodes.insert(file_status(entry)->inode);
    return inodes;
  };
  EXPECT_TRUE(cached_files(numbered_rows(10)).empty());
  const std::set<uint64_t> first = cached_files(numbered_rows(10'000));
  EXPECT_EQ(first.size(), 1U);
  EXPECT_EQ(cached_files(numbered_rows(10'000)), first);
  EXPECT_EQ(cached_files(numbered_rows(10'000) + "one\tmore\n").size(), 2U);
}

TEST_F(Preparation, IdsBeyondSixteenBitsSurvive) {
  const RawCorpus raw(config({corpus("a.tsv", "ab\tba\n")}));
  TokenizerParts parts = raw.tokenizers({.units = {UnitType::character}}).parts();
  parts.source_vocabulary.resize(70'000);
  parts.source_vocabulary.insert(parts.source_vocabulary.end(), {"</s>", "<unk>", "▁", "a", "b"});
  EXPECT_THAT(rows_of(Corpus(raw, Tokenizers(parts), 1)), ElementsAre("ab\tba"));
}

TEST(PairIndex, TheSampleIsBoundedAndIgnoresOrder) {
  const auto sampled = [](bool backwards) {
    PairIndex index(10'000);
    for (int step = 0; step < 3000; ++step) {
      TextPair pair{std::to_string(backwards ? 2999 - step : step), "t"};
      index.add(pair);
    }
    return index.sample().source;
  };
  EXPECT_THAT(sampled(false).size(), AllOf(::testing::Gt(100U), ::testing::Lt(200U)));
  EXPECT_EQ(sampled(false), sampled(true));
}

}  // namespace
}  // namespace heed::testing
