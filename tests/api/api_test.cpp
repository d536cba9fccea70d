#include <gmock/gmock.h>

#include <future>

#include "heed/heed.hpp"
#include "support/files.hpp"

namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::filesystem::path stored = HEED_SOURCE_DIR "/tests/checkpoint/formats/version-1";
const std::vector<std::string> lines{"We sing.", "", "The dog sees the cat.", "The woman is tired."};

TEST(Library, ThreadsThatShareAModelGetTheAnswersOfOneAlone) {
  const heed::Translator translator(stored / "transformer", {.threads = 2});
  const std::vector<heed::Translation> expected = translator.translate_all(lines);
  EXPECT_NE(expected[0].text(), expected[2].text());
  EXPECT_EQ(expected[1].text(), "");
  std::vector<std::future<std::string>> answers;
  answers.reserve(16);
  for (size_t index = 0; index < 16; ++index) {
    answers.push_back(
        std::async(std::launch::async, [=] { return translator.translate(lines[index % lines.size()]); }));
  }
  for (size_t index = 0; index < answers.size(); ++index)
    EXPECT_EQ(answers[index].get(), expected[index % lines.size()].text());
}

TEST(Library, ScoresAgreeWithTheSearch) {
  const heed::Translator translator(stored / "rnn", {.threads = 1});
  const heed::Translation found = translator.translate_all({lines[2]}, {.length_penalty = 0, .n_best = 3})[0];
  ASSERT_GT(found.hypotheses.size(), 1);
  EXPECT_GT(found.hypotheses[0].score, found.hypotheses[1].score);
  EXPECT_NEAR(translator.score({lines[2]}, {found.text()})[0], found.hypotheses[0].score, 1e-3);
  EXPECT_NEAR(heed::evaluate({"a b c d e"}, {{"a b c d f"}}).ter, 20, 1e-9);
}

TEST(Library, TranslatesDocuments) {
  const heed::Translator translator(stored / "transformer", {.threads = 1});
  double share = 0;
  const heed::TranslatedDocument page = translator.translate_document(
      "<p>We sing.</p>\n<p>Привет</p>", "a.html", {.on_progress = [&](double now) { share = now; }});
  EXPECT_EQ(page.content, "<p>" + translator.translate("We sing.") + "</p>\n<p>Привет</p>");
  // The stored model repeats itself on the first line, and cannot read the second.
  ASSERT_EQ(page.warnings.size(), 2);
  EXPECT_EQ(page.warnings[1].line, 2);
  EXPECT_EQ(share, 1);
  EXPECT_THAT([&] { translator.translate_document("a", "a.odt"); },
              ThrowsMessage<heed::InputError>(HasSubstr("format")));

  const heed::testing::ScratchFolder folder;
  translator.translate_file(folder.write("in", R"(["We sing."])"), folder.path() / "out", {.format = "json"});
  EXPECT_EQ(heed::read_file(folder.path() / "out"), "[\"" + translator.translate("We sing.") + "\"]");
}

TEST(Library, BadInputThrowsInputError) {
  EXPECT_THAT([] { heed::Translator("missing"); }, ThrowsMessage<heed::InputError>(HasSubstr("missing")));
  const heed::Translator translator(stored / "cnn", {.int8 = true, .threads = 1});
  EXPECT_THAT([&] { translator.translate("caf\xe9"); }, ThrowsMessage<heed::InputError>(HasSubstr("UTF-8")));
  EXPECT_THAT([&] { translator.translate("a", {.beam = 100'000}); },
              ThrowsMessage<heed::InputError>(HasSubstr("beam")));
  EXPECT_THAT([&] { translator.score({"a"}, {}); }, ThrowsMessage<heed::InputError>(HasSubstr("0 targets")));
}

TEST(Library, TheCallbackSeesEachStepAndMayPause) {
  const heed::testing::ScratchFolder folder;
  heed::set_log_level(heed::LogLevel::error);
  std::filesystem::copy(stored / "train.en", folder.path());
  std::filesystem::copy(stored / "train.de", folder.path());
  const std::filesystem::path config = folder.write("config.json", R"({
    "output": "model", "data": {"train": {"source": "train.en", "target": "train.de"}, "cache": "cache"},
    "model": {"dim": 8, "encoder": {"layers": 1}, "decoder": {"layers": 1}},
    "training": {"batch_tokens": 256}, "decoding": {"beam": 1}})");
  std::vector<int64_t> steps;
  heed::TrainOptions options{.existing = heed::TrainOptions::Existing::resume,
                             .threads = 2,
                             .settings = {"training.max_steps=5"},
                             .on_progress = [&](const heed::Progress& now) {
                               steps.push_back(now.step);
                               return now.step != 2;
                             }};
  const heed::TrainResult paused = heed::train(config, options);
  EXPECT_FALSE(paused.finished);
  EXPECT_EQ(paused.steps, 2);
  const heed::TrainResult finished = heed::train(config, options);
  EXPECT_TRUE(finished.finished && finished.bleu);
  EXPECT_THAT(steps, ::testing::IsSupersetOf({1, 2, 3, 4, 5}));
  EXPECT_NE(heed::Translator(finished.model).translate(lines[0]), "");
}

TEST(Api, AModelOfOneDirectionListsItAndRefusesOthers) {
  const heed::Translator translator(std::string(HEED_SOURCE_DIR) + "/tests/checkpoint/formats/version-2/transformer",
                                    {.settings = {"data.source_language=en", "data.target_language=de"}});
  EXPECT_EQ(translator.language_pairs(), (std::vector<std::pair<std::string, std::string>>{{"en", "de"}}));
  EXPECT_EQ(translator.for_languages("eng", "de-AT").translate("We sing."), translator.translate("We sing."));
  EXPECT_THROW(translator.for_languages("en", "fr"), heed::InputError);
}

}  // namespace
