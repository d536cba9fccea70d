#include "checkpoint/model_folder.hpp"

#include "checkpoint/checkpoints.hpp"
#include "models/shape.hpp"
#include "support/configs.hpp"

namespace heed {
namespace {

Tokenizers fixture_tokenizers(const char* model) {
  return Tokenizers({.source_model = read_file(source_path("tests/interop/marian") / model)});
}

class ModelFolder : public ::testing::Test {
 protected:
  ModelFolder() {
    const ModelFolderWriter writer(run);
    const ParameterTable table = parameters_of(config.model, tokenizers.shape());
    const std::vector<float> flat(table.flat_size(), 0.5F);
    FlatWeightSource source(flat);
    writer.start(config, tokenizers);
    writer.save_weights(table, source, tokenizers);
  }

  ScratchFolder folder;
  Path run = folder.path() / "runs/a";
  Config config = config_with({"model.dim=8", "decoding.beam=3", "data.train=/corpus.tsv", "output=/first/place"});
  Tokenizers tokenizers = fixture_tokenizers("source.spm");
};

TEST_F(ModelFolder, CanBeMovedAndItsConfigIsAConfig) {
  const Path moved = folder.path() / "elsewhere, 别处";
  std::filesystem::rename(run, moved);
  const SavedModel model = open_model(moved);
  config.output = moved;
  EXPECT_EQ(config_to_json(model.config), config_to_json(config));
  EXPECT_EQ(model.tokenizers.fingerprint(), tokenizers.fingerprint());
  EXPECT_EQ(config_to_json(read_config(moved / "config.json")), config_to_json(config));
  EXPECT_EQ(open_model(moved / "config.json").config.output, moved);
}

TEST_F(ModelFolder, AConfigNamesItAndMayChangeDataAndDecoding) {
  const Path file = folder.write("c.json", R"({"output": "runs/a", "data": {"test": "t.tsv"}, "model": {"dim": 64}})");
  const Config named = open_model(file, {"decoding.length_penalty=2"}).config;
  EXPECT_EQ(named.model.dim, 8);
  EXPECT_EQ(named.decoding.beam, 3);
  EXPECT_EQ(named.decoding.length_penalty, 2);
  EXPECT_EQ(named.data.test.at(0).file, folder.path() / "t.tsv");
  EXPECT_THAT(refusal_of([&] { open_model(file, {"output=/no/run"}); }), HasSubstr("no model in /no/run yet"));

  EXPECT_EQ(read_model_config(run, {"decoding.beam=1"}).decoding.beam, 1);
  EXPECT_THAT(refusal_of([&] { open_model(run, {"model.encoder.heads=2"}); }),
              HasSubstr("cannot change model.encoder.heads"));
}

TEST_F(ModelFolder, WhatIsNoModelIsRefusedWithTheReason) {
  const auto refusal = [](const Path& model) { return refusal_of([&] { open_model(model); }); };
  EXPECT_THAT(refusal(run / "absent"), HasSubstr("does not exist"));
  EXPECT_THAT(refusal(folder.path()), HasSubstr("has no config.json"));
  EXPECT_THAT(refusal(run / "model.safetensors"), HasSubstr("give the model's folder"));
  EXPECT_THAT(refusal(source_path("tests/interop/marian")), HasSubstr("heed import"));

  write_file(run / "tokenizer.model", fixture_tokenizers("target.spm").parts().source_model);
  EXPECT_THAT(refusal(run), HasSubstr("different tokenizer"));
  std::filesystem::remove(run / "tokenizer.model");
  EXPECT_THAT(refusal(run), HasSubstr("tokenizer.model"));
  std::filesystem::remove(run / "model.safetensors");
  EXPECT_THAT(refusal(run), HasSubstr("model.safetensors is missing"));
  write_file(run / "config.json", R"({"format_version": 99})");
  EXPECT_THAT(refusal(run), HasSubstr("newer heed"));
}

TEST_F(ModelFolder, HasOneWriterAtATime) {
  {
    const ModelFolderWriter first(run);
    EXPECT_THAT(refusal_of([&] { const ModelFolderWriter second(run); }), HasSubstr("in use"));
  }
  EXPECT_TRUE(ModelFolderWriter(run).holds_run());
  EXPECT_FALSE(ModelFolderWriter(folder.path() / "new").holds_run());
}

TEST_F(ModelFolder, StartingAgainDeletesOnlyItsOwnFiles) {
  Checkpoints(run).save(1, ParameterTable(), {}, "", 0, 1);
  for (const char* name : {"metrics.jsonl", "model.safetensors.partial", "notes.txt"}) write_file(run / name, "x");
  ModelFolderWriter(run).start(config, tokenizers);
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(run)) names.insert(entry.path().filename());
  EXPECT_THAT(names, ElementsAre(".lock", "config.json", "notes.txt", "tokenizer.json", "tokenizer.model"));
}

TEST(ModelFolderWriter, NeverTakesOverAnotherProgramsFiles) {
  for (const char* name : {"config.json", "model.safetensors", "tokenizer.model", "metrics.jsonl"}) {
    const ScratchFolder folder;
    folder.write(name, "{}");
    EXPECT_THAT(refusal_of([&] { const ModelFolderWriter writer(folder.path()); }),
                HasSubstr(std::string(name) + " is in the way"));
  }
}

}  // namespace
}  // namespace heed
