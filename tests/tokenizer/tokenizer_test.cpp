#include <sentencepiece_trainer.h>

#include <map>
#include <set>
#include <thread>

#include "io/lines.hpp"
#include "support/saving.hpp"
#include "text/clean.hpp"
#include "tokenizer/bulk_encoder.hpp"
#include "tokenizer/training.hpp"

namespace heed::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Strings awkward_words() {
  return {"the", "dog", "dogs", "running", "runs",          "Straße", "你好，好吗？",
          "x²",  "½",   "…",    "™",       "می\u200Cخواهم", "😀",      "a<b"};
}

TextSample random_sample(const Strings& words, int pairs) {
  Random random(1);
  TextSample sample;
  for (int pair = 0; pair < pairs; ++pair) {
    sample.source.push_back(random_sentence(words, random));
    sample.target.push_back(random_sentence(words, random));
  }
  return sample;
}

Tokenizers trained(UnitType type, int size = 60) {
  TextSample sample = random_sample(awkward_words(), 200);
  sample.target.emplace_back("你好，好吗？ 你好，好吗？");  // Shows that this corpus has spaces within Chinese.
  return make_tokenizers({.units = {type, size}}, sample);
}

/// A model from SentencePiece's own trainer, with its defaults but for `options`.
std::string foreign_model(const std::string& options) {
  const ScratchFolder folder;
  std::string text;
  for (const std::string& sentence : random_sample(awkward_words(), 200).source) text += sentence + '\n';
  std::string model;
  const std::string arguments =
      "--minloglevel=2 --hard_vocab_limit=false --input=" + folder.write("text", text).string() + ' ' + options;
  EXPECT_TRUE(sentencepiece::SentencePieceTrainer::Train(arguments, nullptr, &model).ok());
  return model;
}

std::vector<int> ids_of(const Tokenizer& tokenizer, const Strings& wanted) {
  const Strings pieces = tokenizer.pieces();
  std::vector<int> ids;
  for (const std::string& piece : wanted)
    ids.push_back(static_cast<int>(std::ranges::find(pieces, piece) - pieces.begin()));
  return ids;
}

class EveryUnit : public ::testing::TestWithParam<UnitType> {};
INSTANTIATE_TEST_SUITE_P(Tokenizer, EveryUnit,
                         ::testing::Values(UnitType::bpe, UnitType::unigram, UnitType::character, UnitType::word));

TEST_P(EveryUnit, TextSurvivesTheRoundTripWhateverTheSplit) {
  const Tokenizer tokenizer = trained(GetParam()).target();
  BulkEncoder bulk(tokenizer, 5);
  Random random(2);
  std::vector<int> bulk_ids;
  for (int trial = 0; trial < 200; ++trial) {
    const std::string text = random_sentence(awkward_words(), random);
    const std::vector<int> ids = tokenizer.encode(text);
    ASSERT_EQ(ids.back(), tokenizer.end());
    ASSERT_EQ(tokenizer.decode(ids), text);
    ASSERT_EQ(tokenizer.decode(tokenizer.resample(ids, 0.3F, trial)), text);
    bulk.encode(text, bulk_ids);
    ASSERT_EQ(bulk_ids, ids);
  }
}

TEST_P(EveryUnit, TrainsQuietlyAndAlwaysAlike) {
  NamedBytes first;
  const std::string said = logged([&] { first = trained(GetParam()).files(); });
  EXPECT_LE(std::ranges::count(said, '\n'), 1) << said;
  EXPECT_EQ(trained(GetParam()).files(), first);
}

TEST_P(EveryUnit, AnUnseenCharacterLeavesNoMark) {
  const Tokenizers tokenizers = trained(GetParam());
  EXPECT_EQ(tokenizers.target().decode(tokenizers.source().encode("the Ω Ж dog")), "the dog");
  EXPECT_THAT(tokenizers.shape().never_generated,
              ::testing::ElementsAre(tokenizers.target().unknown(), tokenizers.shape().start));
  EXPECT_THAT(tokenizers.target().encode_prefix("the Ω"), ::testing::Each(::testing::Gt(tokenizers.target().end())));
}

TEST_P(EveryUnit, ShrinksToWhatSixLinesGive) {
  const TokenizerConfig config{.units = {GetParam(), 8000}};
  const Tokenizers tokenizers = make_tokenizers(config, random_sample(awkward_words(), 6));
  EXPECT_LT(tokenizers.shape().target_size, 500);
  EXPECT_EQ(logged([&] { log_shrinking(config, tokenizers); }).empty(), GetParam() == UnitType::character);
}

TEST_P(EveryUnit, ASizeTooSmallIsRefusedWithTheLeastThatWorks) {
  const std::string message = refusal([&] { trained(GetParam(), 2); });
  ASSERT_THAT(message, AllOf(HasSubstr("tokenizer.size"), HasSubstr("at least ")));
  const int least = std::stoi(message.substr(message.rfind(' ')));
  EXPECT_EQ(trained(GetParam(), least).source().size(), least);
  EXPECT_THROW(trained(GetParam(), least - 1), InputError);
}

TEST(Tokenizer, HasExactlyTheSizeAskedFor) {
  const TextSample sample{read_lines(source_path("data/test.en")), read_lines(source_path("data/test.de"))};
  for (const UnitType type : {UnitType::bpe, UnitType::unigram, UnitType::word}) {
    EXPECT_EQ(make_tokenizers({.units = {type, 150}}, sample).shape().source_size, 150);
  }
}

TEST(Tokenizer, SplitsAsSentencePieceDoesWithAnyModel) {
  for (const char* options :
       {"--model_type=bpe --vocab_size=60", "--vocab_size=50 --add_dummy_prefix=false",
        "--model_type=bpe --vocab_size=120 --split_by_whitespace=false",
        "--model_type=bpe --vocab_size=320 --byte_fallback=true", "--vocab_size=50 --bos_id=-1 --eos_id=-1",
        "--model_type=bpe --vocab_size=60 --treat_whitespace_as_suffix=true"}) {
    const ScratchFolder folder;
    const std::string model = foreign_model(options);
    const Tokenizers tokenizers = make_tokenizers({.units = {.model = folder.write("a, b.model", model)}}, {});
    sentencepiece::SentencePieceProcessor judge;
    ASSERT_TRUE(judge.LoadFromSerializedProto(model).ok());
    EXPECT_EQ(tokenizers.source().size(), judge.GetPieceSize() + (judge.eos_id() < 0 ? 1 : 0));
    EXPECT_GE(tokenizers.shape().start, 0);
    for (const std::string& text : random_sample({"the", "dogs", "running", "x²", "Ω"}, 30).source) {
      std::vector<int> ids = tokenizers.source().encode(text);
      ids.pop_back();
      ASSERT_EQ(ids, judge.EncodeAsIds(text)) << options << ": " << text;
    }
  }
}

TEST(Tokenizer, AnyIdsDecodeToOneCleanLine) {
  const Tokenizer tokenizer = Tokenizers({foreign_model("--vocab_size=320 --byte_fallback=true")}).target();
  EXPECT_EQ(tokenizer.decode(
                ids_of(tokenizer, {"<0x61>", "<0x0A>", "<0xE4>", "<0xC3>", "<0xA9>", "<unk>", "<0xC3>", "</s>"})),
            "a é");
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<int> ids(random.below(12));
    for (int& id : ids) id = static_cast<int>(random.below(tokenizer.size()));
    const Segmented decoded = tokenizer.decode_pieces(ids);
    ASSERT_NO_THROW(clean_text(decoded.text));
    for (const char* mark : {"\n", "\r", "  ", "▁", "⁇", "<unk>", "<0x", "\uFFFD"})
      ASSERT_EQ(decoded.text.find(mark), std::string::npos);
    for (const Piece& piece : decoded.pieces) ASSERT_TRUE(piece.begin <= piece.end && piece.end <= decoded.text.size());
  }
}

TEST(Tokenizer, PiecesKnowTheirTextAndWord) {
  const auto described = [](const Segmented& segmented) {
    std::string result;
    for (const Piece& piece : segmented.pieces) {
      result += fmt::format("{}/{}/{} ", piece.label, segmented.text.substr(piece.begin, piece.end - piece.begin),
                            piece.word);
    }
    return result;
  };
  const Tokenizer tokenizer = trained(UnitType::character).source();
  EXPECT_EQ(described(tokenizer.encode_pieces("aß Ω")), "▁//0 a/a/0 ß/ß/0 ▁//1 Ω/Ω/1 </s>//-1 ");
  EXPECT_EQ(described(tokenizer.decode_pieces(tokenizer.encode("aß x"))), "▁//0 a/a/0 ß/ß/0 ▁//1 x/x/1 </s>//-1 ");
}

TEST(Tokenizer, CutsThePieceThatLiesAcrossAPlace) {
  const Strings drinks(20, "喝咖啡 咖啡 喝 茶喝咖啡");
  const Tokenizer tokenizer = make_tokenizers({.units = {UnitType::bpe, 40}}, {drinks, drinks}).source();
  const Segmented whole = tokenizer.encode_pieces("喝咖啡");
  ASSERT_EQ(whole.ids(), ids_of(tokenizer, {"▁喝咖啡", "</s>"}));
  const auto cut = [&](size_t place) {
    Segmented segmented = whole;
    tokenizer.cut_at(place, segmented);
    return segmented;
  };
  EXPECT_EQ(cut(0).ids(), whole.ids());
  EXPECT_EQ(cut(9).ids(), whole.ids());
  EXPECT_EQ(cut(3).ids(), ids_of(tokenizer, {"▁喝", "咖啡", "</s>"}));
  EXPECT_EQ(cut(3).pieces[1].begin, 3);
  EXPECT_EQ(tokenizer.decode(cut(6).ids()), "喝咖啡");
}

TEST(Tokenizer, ChineseOutputHasSpacesOnlyIfItsCorpusHad) {
  const auto written = [](const std::string& example) {
    const Tokenizer target = make_tokenizers({.target = UnitConfig{UnitType::character}}, {{"hi"}, {example}}).target();
    return target.decode(ids_of(target, {"▁", "你", "▁", "好", "▁", "，", "a", "▁", "b"}));
  };
  EXPECT_EQ(written("你好，好 a b"), "你好，a b");
  EXPECT_EQ(written("你 好 ， 好 a b"), "你 好 ，a b");
}

TEST(Tokenizer, SamplingDependsOnTheKeyAloneAndFollowsSentencePiecesOdds) {
  for (const UnitType type : {UnitType::bpe, UnitType::unigram}) {
    const Tokenizers tokenizers = trained(type, 80);
    const Tokenizer& tokenizer = tokenizers.source();
    const std::vector<int> ids = tokenizer.encode("running dogs");
    sentencepiece::SentencePieceProcessor judge;
    ASSERT_TRUE(judge.LoadFromSerializedProto(tokenizers.parts().source_model).ok());
    constexpr int draws = 4000;
    const float strength = type == UnitType::bpe ? 0.3F : 0.05F;
    double ours = 0;
    double theirs = 0;
    std::thread([&] {  // A new thread gets a new generator from SentencePiece.
      sentencepiece::SetRandomGeneratorSeed(1);
      for (int key = 0; key < draws; ++key) {
        ours += static_cast<double>(tokenizer.resample(ids, strength, key).size() - 1) / draws;
        theirs += static_cast<double>(judge.SampleEncodeAsIds("running dogs", -1, strength).size()) / draws;
      }
    })
        .join();
    EXPECT_GT(ours, static_cast<double>(ids.size()));
    EXPECT_NEAR(ours, theirs, 0.2);
    for (int key = 0; key < 20; ++key)
      EXPECT_EQ(tokenizer.resample(ids, strength, key), tokenizer.resample(ids, strength, key));
  }
}

TEST(Tokenizers, ASeparateVocabularyGivesTheIds) {
  const std::string model = foreign_model("--model_type=char");
  const Tokenizers tokenizers({model, model, {"</s>", "<unk>", "o", ">>fr<<", "▁", "d", "<pad>"}});
  EXPECT_EQ(tokenizers.source().encode(">>fr<< dog"), (std::vector{3, 4, 5, 2, 1, 0}));
  EXPECT_EQ(tokenizers.source().encode(">>xx<<do"), (std::vector{1, 4, 5, 2, 0}));
  EXPECT_EQ(tokenizers.target().decode(std::vector{3, 4, 5, 6, 2, 1, 0}), "do");
  EXPECT_TRUE(tokenizers.share_vocabulary());
  EXPECT_EQ(tokenizers.shape().start, 6);
  EXPECT_EQ(tokenizers.shape().never_generated, (std::vector{1, 3, 6}));
  EXPECT_THAT(refusal([&] { Tokenizers({model, model, {"<unk>"}}); }), HasSubstr("</s>"));
}

TEST(Tokenizers, SurviveTheirFilesAndNoticeDamage) {
  const TextSample sample = random_sample(awkward_words(), 50);
  const Tokenizers sides = make_tokenizers({.source = UnitConfig{UnitType::word}}, sample);
  EXPECT_FALSE(sides.share_vocabulary());
  TokenizerParts separate = sides.parts();
  separate.source_vocabulary = {"</s>", "<unk>", "▁dog"};
  separate.target_vocabulary = {"<unk>", "</s>"};
  std::set<uint64_t> fingerprints;
  for (const Tokenizers& saved : {trained(UnitType::bpe), sides, Tokenizers(separate)}) {
    const Tokenizers loaded = Tokenizers::from_files(saved.files());
    EXPECT_EQ(loaded.fingerprint(), saved.fingerprint());
    EXPECT_EQ(loaded.target().encode("the dog"), saved.target().encode("the dog"));
    EXPECT_TRUE(fingerprints.insert(saved.fingerprint()).second);
    for (const auto& [name, bytes] : saved.files()) {
      EXPECT_THAT(Tokenizers::file_names(), ::testing::Contains(name));
      NamedBytes files = saved.files();
      files[name] = "not what was saved";
      EXPECT_THAT(refusal([&] { Tokenizers::from_files(files); }), HasSubstr("damaged"));
      files.erase(name);
      EXPECT_THAT(refusal([&] { Tokenizers::from_files(files); }), HasSubstr(name));
    }
  }
}

}  // namespace
}  // namespace heed::testing
