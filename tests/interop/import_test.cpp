#include "interop/import.hpp"

#include <nlohmann/json.hpp>

#include "backend/registry.hpp"
#include "base/random.hpp"
#include "config/schema.hpp"
#include "interop/export.hpp"
#include "interop/foreign_weights.hpp"
#include "search/searcher.hpp"
#include "support/configs.hpp"

// tests/cli/marian_models.py made the fixture, with the answers of `transformers`.
namespace heed {
namespace {

class MarianImport : public ::testing::Test {
 protected:
  MarianImport() { std::filesystem::copy(source_path("tests/interop/marian"), download); }

  void import() const { import_model(download, out, /*overwrite=*/true); }
  void use_weights(const char* name) const {
    const bool is_pickle = Path(name).extension() == ".bin";
    std::filesystem::remove(download / "model.safetensors");
    write_file(download / (is_pickle ? "pytorch_model.bin" : "model.safetensors"), read_file(download / name));
  }
  // Leaves the file as it was.
  std::string refusal_after_edit(const char* name, const std::string& from, const std::string& to) const {
    const std::string bytes = read_file(download / name);
    write_file(download / name, std::string(bytes).replace(bytes.find(from), from.size(), to));
    std::string message = refusal_of([&] { import(); });
    write_file(download / name, bytes);
    return message;
  }

  ScratchFolder folder;
  Path download = folder.path() / "download";
  Path out = folder.path() / "imported";
};

TEST_F(MarianImport, GivesTheAnswersOfTransformers) {
  import();
  const SavedModel saved = open_model(out);
  EXPECT_EQ(saved.config.data.languages.target, "de");
  const InferenceModel model(saved.config.model, saved.tokenizers.shape(), *saved.weights, Precision::float32,
                             choose_device(), 1);
  Searcher searcher({&model});
  const nlohmann::json answers = nlohmann::json::parse(read_file(download / "answers.json"));
  ASSERT_FALSE(answers.empty());
  for (const nlohmann::json& answer : answers) {
    Batch pair;
    pair.source.add(saved.tokenizers.source().encode(answer["source"].get<std::string>()));
    pair.target.add(saved.tokenizers.target().encode(answer["target"].get<std::string>()));
    EXPECT_EQ(pair.source.tokens, answer["source_ids"].get<std::vector<int>>());
    EXPECT_EQ(pair.target.tokens, answer["target_ids"].get<std::vector<int>>());
    EXPECT_THAT(searcher.score(pair), ::testing::Pointwise(::testing::FloatNear(1e-4F),
                                                           answer["log_probabilities"].get<std::vector<float>>()));

    // The two toolkits cut an endless output at different lengths.
    const auto greedy = answer["greedy_ids"].get<std::vector<int>>();
    const SearchRequest request{.source = pair.source.tokens};
    std::vector<int> found = searcher.search({&request, 1}, {.beam = 1, .max_length_extra = 20})[0][0].tokens;
    found.resize(greedy.size());
    EXPECT_EQ(found, greedy);
  }
}

// The fixture's weights are exact in all three precisions.
TEST_F(MarianImport, EveryWeightsFormatGivesTheSameModel) {
  import();
  const std::string expected = read_file(out / "model.safetensors");
  for (const char* name : {"zip-float32.bin", "old-float16.bin", "bfloat16.safetensors"}) {
    use_weights(name);
    import();
    EXPECT_TRUE(read_file(out / "model.safetensors") == expected) << name;
  }
}

TEST_F(MarianImport, RefusesWithTheReasonAndWritesNothing) {
  EXPECT_THAT(refusal_after_edit("config.json", "\"marian\"", "\"bart\""), HasSubstr("model_type is bart"));
  EXPECT_THAT(refusal_after_edit("config.json", "\"swish\"", "\"mish\""), HasSubstr("activation_function is mish"));
  EXPECT_THAT(refusal_after_edit("config.json", "\"d_model\": 8", "\"d_model\": 16"), HasSubstr("asks for"));
  EXPECT_THAT(refusal_after_edit("config.json", "\"d_model\": 8", "\"d_model\": -8"),
              HasSubstr("d_model cannot be -8"));
  EXPECT_THAT(refusal_after_edit("config.json", "\"encoder_layers\": 2", "\"encoder_layers\": 3"), HasSubstr("lack"));
  EXPECT_THAT(refusal_after_edit("config.json", "\"encoder_layers\": 2", "\"encoder_layers\": 1"),
              HasSubstr("no part of"));
  EXPECT_THAT(refusal_after_edit("config.json", "\"eos_token_id\": ", "\"eos_token_id\": 9"),
              HasSubstr("eos_token_id"));
  EXPECT_THAT(refusal_after_edit("config.json", "start_token_id\": ", "start_token_id\": 9"), HasSubstr("<pad>"));
  EXPECT_THAT(refusal_after_edit("vocab.json", "\"</s>\": ", "\"</s>\": 99"), HasSubstr("has room for"));
  EXPECT_THAT(refusal_after_edit("vocab.json", "{", "{\"new\": 3,"), HasSubstr("two pieces"));
  write_file(download / "source.spm", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_THAT(refusal_of([&] { import(); }), HasSubstr("git lfs pull"));
  EXPECT_FALSE(std::filesystem::exists(out));
}

TEST_F(MarianImport, ReplacesNothingUnasked) {
  import();
  EXPECT_THAT(refusal_of([&] { import_model(download, out, false); }), HasSubstr("--overwrite"));
  EXPECT_THAT(refusal_of([&] { import_model(download, download, true); }), HasSubstr("in the way"));

  const SavedModel model = open_model(out);
  const Path exported = folder.path() / "exported";
  export_ctranslate2(model, exported, false);
  EXPECT_THAT(refusal_of([&] { export_ctranslate2(model, exported, false); }), HasSubstr("--overwrite"));
  EXPECT_NO_THROW(export_ctranslate2(model, exported, true));
  EXPECT_THAT(refusal_of([&] { export_ctranslate2(model, out, true); }), HasSubstr("in the way"));
}

TEST_F(MarianImport, OnlyStandardTransformersAreExported) {
  import();
  for (const std::string change :
       {"model.encoder.type=cnn", "model.decoder.type=rnn", "model.decoder.attention.score=distance",
        "model.encoder.self_attention.score=additive", "model.encoder.self_attention.radius=2",
        "model.decoder.self_attention.radius=2", "model.encoder.token_shift=true", "model.decoder.token_shift=true"}) {
    SavedModel model = open_model(out);
    model.config = config_with({change});
    EXPECT_THAT(refusal_of([&] { export_ctranslate2(model, folder.path() / "exported", false); }),
                HasSubstr(change.substr(0, change.find('='))));
  }
}

// No config file can hold these values yet. They stand for what a registry may gain.
TEST_F(MarianImport, ANewValueOfAnyChoiceIsNotExported) {
  import();
  for (const auto& [name, value] :
       std::vector<std::pair<std::string, std::string>>{{"model.positions", "later"},
                                                        {"model.norm_type", "later"},
                                                        {"model.encoder.activation", "later"},
                                                        {"model.decoder.activation", "later"},
                                                        {"model.decoder.self_attention.score", "later"},
                                                        {"model.encoder.self_attention.normalizer", "sparsemax"},
                                                        {"model.decoder.self_attention.normalizer", "sparsemax"},
                                                        {"model.decoder.attention.normalizer", "sparsemax"}}) {
    SavedModel model = open_model(out);
    const std::vector<Key> keys = keys_of(model.config);
    std::get<Choice>(find_key(keys, name)->field).set(value);
    EXPECT_THAT(refusal_of([&] { export_ctranslate2(model, folder.path() / "exported", false); }),
                HasSubstr(fmt::format("{} is {}", name, value)));
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "exported"));
}

TEST_F(MarianImport, KeysWithoutEffectDoNotBarAnExport) {
  import();
  SavedModel model = open_model(out);
  model.config.model.dropout = 0.5F;
  model.config.model.encoder.cell = CellType::lstm;
  model.config.training.optimizer = OptimizerType::adam;
  EXPECT_NO_THROW(export_ctranslate2(model, folder.path() / "exported", false));
}

TEST_F(MarianImport, APickleThatCallsAnythingElseIsRefused) {
  use_weights("old-float16.bin");
  const std::string whole = read_file(download / "pytorch_model.bin");
  const std::string preamble = whole.substr(0, whole.find("\x80\x02"
                                                          "ccollections"));
  write_file(download / "pytorch_model.bin", preamble +
                                                 "\x80\x02"
                                                 "cbuiltins\nprint\nK\x01\x85R.");
  EXPECT_THAT(refusal_of([&] { import(); }), HasSubstr("asks to run builtins.print"));
}

// Whatever still loads is read to its end, where the sanitizers would see a stray offset or stride.
TEST(TorchFile, DamageIsRefusedOrHarmless) {
  const ScratchFolder folder;
  Random random(3);
  for (const char* name : {"zip-float32.bin", "old-float16.bin"}) {
    const std::string whole = read_file(source_path("tests/interop/marian") / name);
    EXPECT_THAT(refusal_of([&] { read_torch_file(folder.write("half.bin", whole.substr(0, whole.size() / 2))); }),
                HasSubstr("cut short"));
    int refused = 0;
    for (int trial = 0; trial < 150; ++trial) {
      std::string damaged = whole;
      damaged[random.below(whole.size() / 2)] = static_cast<char>(random.bits());
      try {
        for (const auto& [tensor_name, tensor] : read_torch_file(folder.write("damaged.bin", damaged)).tensors) {
          std::vector<float> values;
          if (tensor.shape.size() == 1 || tensor.shape.size() == 2) tensor.append_to(values);
        }
      } catch (const InputError&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

TEST(ForeignTensor, ReadsTheEdgesOfFloat16) {
  const std::vector<uint16_t> bits{0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00};
  std::vector<float> values;
  ForeignTensor{"F16", {5}, {1}, std::as_bytes(std::span(bits))}.append_to(values);
  EXPECT_THAT(values, ElementsAre(1, -2.5F, 0x1p-24F, 65504, -INFINITY));
}

}  // namespace
}  // namespace heed
