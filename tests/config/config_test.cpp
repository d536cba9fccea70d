#include "config/merge.hpp"
#include "support/configs.hpp"

namespace heed {
namespace {

constexpr std::string_view least_config =
    R"({"output": "run", "data": {"train": {"source": "a.en", "target": "a.de"}}})";

Config parsed(std::string_view json, const Overrides& overrides = {}) {
  return parse_config(json, "/project/c.json", overrides);
}

std::string refusal_of_text(std::string_view json) {
  return refusal_of([&] { parsed(json); });
}

std::string refusal_of_overrides(const Overrides& overrides) {
  return refusal_of([&] { config_with(overrides); });
}

TEST(Config, ReadsEachKindOfValue) {
  const Config config = parsed(R"({
    "output": "runs/en-de/", "seed": 18446744073709551615,  // the largest
    "data": {"source_language": "zh", /* a list */ "train": [{"file": "a.tsv", "source_column": 2, "weight": 0.5}, "b.tmx"]},
    "tokenizer": {"type": "char"},
    "model": {"dim": 6.4e1, "scale_embeddings": false, "encoder": {"activation": "swish"}},
    "training": {"max_steps": 5000000000, "learning_rate": 1e30, "freeze": ["encoder", "embedding"], "init_from": null}
  })");
  EXPECT_EQ(config.output, "/project/runs/en-de");
  EXPECT_EQ(config.seed, UINT64_MAX);
  EXPECT_EQ(config.data.languages.source, "zh");
  ASSERT_EQ(config.data.train.size(), 2);
  EXPECT_EQ(config.data.train[0].source_column, "2");
  EXPECT_EQ(config.data.train[0].weight, 0.5);
  EXPECT_EQ(config.data.train[1].file, "/project/b.tmx");
  EXPECT_EQ(config.tokenizer.units.type, UnitType::character);
  EXPECT_EQ(config.model.dim, 64);
  EXPECT_FALSE(config.model.scale_embeddings);
  EXPECT_EQ(config.model.encoder.activation, "swish");
  EXPECT_EQ(config.training.max_steps, 5'000'000'000);
  EXPECT_EQ(config.training.learning_rate, 1e30F);
  EXPECT_THAT(config.training.freeze, ElementsAre("encoder", "embedding"));
  EXPECT_TRUE(config.given.contains("model.dim"));
  EXPECT_FALSE(config.given.contains("model.encoder.ffn_dim"));
  EXPECT_FALSE(config.given.contains("training.init_from"));
}

TEST(Config, IsReadHoweverItWasSaved) {
  const ScratchFolder folder;
  const std::string text = "// note\n" + std::string(least_config) + "\n";
  std::string utf16 = "\xff\xfe";
  for (const char letter : text) utf16 += {letter, '\0'};
  const std::string body(least_config);
  for (const std::string& saved : {"\xef\xbb\xbf" + text, utf16, "// note\r\n" + body + "\r\n", "// note\r" + body}) {
    EXPECT_EQ(read_config(folder.write("c.json", saved)).output, folder.path() / "run");
  }
}

TEST(Config, NeedsAnOutputAndATrainingSet) {
  const ScratchFolder folder;
  const Path file = folder.write("c.json", least_config);
  EXPECT_THAT(refusal_of([&] { read_config(file, {"output=null"}); }), HasSubstr("output is missing"));
  EXPECT_THAT(refusal_of([&] { read_config(file, {"data.train=[]"}); }), HasSubstr("data.train is missing"));
}

TEST(Config, SyntaxErrorsGiveTheLine) {
  EXPECT_THAT(refusal_of_text("{\n\"seed\": 1,\n// a, b\n}"),
              HasSubstr("c.json, line 4: not valid JSON: unexpected '}'"));
  EXPECT_THAT(refusal_of_text("{\"training\": {\"freeze\": [\n\n\"a\",\n]}}"),
              HasSubstr("line 4: not valid JSON: unexpected ']'"));
  EXPECT_THAT(refusal_of_text("{\"seed\": 1,\n\"model\": {},\n\"seed\": 2}"),
              HasSubstr("line 3: the key \"seed\" comes twice"));
  EXPECT_THAT(refusal_of_text("{\"seed\": 1\n\"output\": \"a\"}"), HasSubstr("line 2: not valid JSON"));
  EXPECT_THAT(refusal_of_text("{\n\"seed\": 1e999}"), HasSubstr("line 2: not valid JSON"));
  EXPECT_THAT(refusal_of_text(""), HasSubstr("line 1: not valid JSON"));
  EXPECT_THAT(refusal_of_text("/* unexpected ']'; expected '[', and no end"), HasSubstr("line 1: not valid JSON"));
  EXPECT_THAT(refusal_of_text(std::string("{}\0{", 4)), HasSubstr("zero byte"));
  EXPECT_THAT(refusal_of_text("[1]"), HasSubstr("one JSON object"));
  EXPECT_THAT(refusal_of_text(std::string(1'000'000, '[')), HasSubstr("limit of 32 levels"));
}

TEST(Config, AnUnknownKeyGetsTheNearestKnownOne) {
  for (const auto& [typed, meant] : std::vector<std::pair<std::string, std::string>>{
           {"model.encoder.layres", "model.encoder.layers"},
           {"model.decoder.attention.scor", "model.decoder.attention.score"},
           {"model.decoder.score", "model.decoder.attention.score"},
           {"trainig.max_steps", "training.max_steps"},
           {"training.lr", "training.learning_rate"},
           {"training.batch_size", "training.batch_tokens"},
           {"training.dropout", "model.dropout"},
           {"learning_rate", "training.learning_rate"},
           {"decoding.beam_size", "decoding.beam"},
           {"Model.Dim", "model.dim"},
           {"tokenizer.source.sise", "tokenizer.source.size"},
           {"data.train.sorce", "data.train.source"}}) {
    EXPECT_THAT(refusal_of_overrides({typed + "=1"}),
                ::testing::EndsWith(fmt::format("unknown key {}; the nearest known key is {}", typed, meant)));
  }
  EXPECT_THAT(refusal_of_text(R"({"modle": {"dim": 8}})"), AllOf(HasSubstr("modle"), HasSubstr("is model.dim")));
  EXPECT_THAT(refusal_of_text(R"({"model.dim": 8})"), HasSubstr("nested objects"));
}

TEST(Config, ABadValueNamesItsKeyAndWhatItTakes) {
  for (const std::string bad :
       {"model.dim=0", "model.dim=1.5", "model.dim=\"8\"", "model.dim=4294967304", "model.dim=1e30", "model.dropout=1",
        "model.dropout=0.99999999999", "training.learning_rate=1e300", "training.learning_rate=-1", "seed=-1",
        "model.encoder.bidirectional=1", "model.encoder.type=lstm", "model.encoder=rnn", "training.freeze=[1]",
        "training.freeze={}", "output=[]", "data.train=5", "data.train.weight=0", "decoding.beam=0"}) {
    EXPECT_THAT(refusal_of_overrides({bad}), HasSubstr("--set: " + bad.substr(0, bad.find('=')) + " must be")) << bad;
  }
  EXPECT_THAT(refusal_of_overrides({"model.decoder.attention.score=cosinus"}),
              AllOf(HasSubstr("`additive`"), HasSubstr("cosine")));
  EXPECT_THAT(refusal_of_text(R"({"output": 5})"), HasSubstr("c.json: output must be a path"));
}

TEST(Config, OverridesReplaceAValueWhole) {
  const Config config =
      parsed(R"({"model": {"encoder": {"layers": 2, "heads": 8}}, "data": {"train": ["a", {"file": "b"}]}})",
             {R"(model.encoder={"heads": 2})", "seed=3", "seed=4", "data.train.1.weight=2", "data.source_language=no",
              "training.freeze=encoder", "output=2024"});
  EXPECT_EQ(config.model.encoder.layers, EncoderConfig{}.layers);
  EXPECT_EQ(config.model.encoder.heads, 2);
  EXPECT_EQ(config.seed, 4);
  EXPECT_EQ(config.data.train[1].weight, 2);
  EXPECT_EQ(config.data.languages.source, "no");
  EXPECT_THAT(config.training.freeze, ElementsAre("encoder"));
  EXPECT_EQ(config.output.filename(), "2024");
  for (const char* bad : {"seed", "=1", "model..dim=1"})
    EXPECT_THAT(refusal_of_overrides({bad}), HasSubstr("key.path=value"));
  EXPECT_THAT(refusal_of_overrides({"data.train=[\"a\"]", "data.train.file=b"}), HasSubstr("an item's number"));
}

TEST(Config, PathsStartFromWhereTheyWereWritten) {
  const Path here = std::filesystem::current_path();
  const Config config = parsed(least_config, {"data.train.source=x=1.en", R"(data.test={"file": "t.tsv"})"});
  EXPECT_EQ(config.output, "/project/run");
  EXPECT_EQ(config.data.train[0].source, here / "x=1.en");
  EXPECT_EQ(config.data.train[0].target, "/project/a.de");
  EXPECT_EQ(config.data.test[0].file, here / "t.tsv");
}

TEST(Config, TwoDotsFollowALinkedFolder) {
  const ScratchFolder folder;
  const Path real = std::filesystem::canonical(folder.path()) / "real";
  std::filesystem::create_directories(real / "configs");
  std::filesystem::create_directory_symlink(real / "configs", folder.path() / "link");
  EXPECT_EQ(parse_config(R"({"output": "../run"})", folder.path() / "link/c.json").output, real / "run");
}

TEST(Config, DefaultsFollowTheArchitecture) {
  const ModelConfig rnn = config_with({"model.encoder.type=rnn", "model.decoder.type=rnn"}).model;
  EXPECT_EQ(rnn.dim, 256);
  EXPECT_EQ(rnn.encoder.layers, 1);
  EXPECT_EQ(rnn.decoder.layers, 1);
  EXPECT_EQ(rnn.decoder.heads, 1);
  EXPECT_EQ(rnn.decoder.attention.score, "additive");

  const ModelConfig hybrid = config_with({"model.decoder.type=rnn", "model.decoder.layers=3", "model.dim=64"}).model;
  EXPECT_EQ(hybrid.encoder.layers, EncoderConfig{}.layers);
  EXPECT_EQ(hybrid.encoder.ffn_dim, 128);
  EXPECT_EQ(hybrid.decoder.layers, 3);
}

TEST(Config, ASideStartsFromTheSharedUnits) {
  const Config config = config_with({"tokenizer.size=500", "tokenizer.model=/m.model", "tokenizer.source.type=char"});
  ASSERT_FALSE(config.tokenizer.shared());
  EXPECT_EQ(config.tokenizer.source->type, UnitType::character);
  EXPECT_EQ(config.tokenizer.source->size, 500);
  EXPECT_EQ(config.tokenizer.source->model, "");
  EXPECT_EQ(config.tokenizer.target->model, "/m.model");
  EXPECT_EQ(config.model.tie_embeddings, Tying::target);
}

TEST(Config, RefusesCombinationsThatMakeNoSense) {
  const std::string rnn_encoder = "model.encoder.type=rnn";
  const std::string rnn_decoder = "model.decoder.type=rnn";
  const std::string cnn = "model.encoder.type=cnn";
  for (const auto& [overrides, reason] : std::vector<std::pair<Overrides, std::string>>{
           {{"model.encoder.heads=3"}, "divisible by model.encoder.heads"},
           {{rnn_decoder, "model.decoder.heads=3"}, "divisible by model.decoder.heads"},
           {{rnn_encoder, rnn_decoder, "model.dim=33"}, "bidirectional"},
           {{cnn, rnn_decoder, "model.dim=33"}, "sinusoidal"},
           {{"model.dim=30", "model.encoder.heads=2", "model.encoder.token_shift=true"}, "divisible by 4"},
           {{cnn, "model.encoder.kernel_width=4"}, "must be odd"},
           {{cnn, "model.encoder.dilation=8", "model.encoder.layers=20"}, "dilation"},
           {{"model.decoder.attention.window=monotonic"}, "only in an RNN decoder"},
           {{"model.decoder.attention.query=previous"}, "only in an RNN decoder"},
           {{rnn_decoder, R"(model.decoder.attention={"score": "none", "window": "predictive"})"}, "no attention"},
           {{rnn_encoder, "model.encoder.self_attention.radius=2"}, "only a Transformer encoder"},
           {{rnn_decoder, "model.decoder.self_attention.radius=2"}, "only a Transformer decoder"},
           {{"model.encoder.self_attention.score=none"}, "cannot be `none`"},
           {{R"(model.decoder.attention={"score": "additive", "dim": 30})"}, "attention.dim (30) must be divisible"},
           {{"model.encoder.kv_heads=3"}, "divisible by model.encoder.kv_heads"},
           {{"model.decoder.heads=64", "model.decoder.head_dim=2048"}, "at most 65536"},
           {{"model.positions=rotary", "model.decoder.head_dim=5"}, "model.decoder.head_dim (now 5) must be even"},
           {{"model.positions=rotary_encoder", "model.encoder.head_dim=5"}, "encoder.head_dim (now 5) must be even"},
           {{cnn, "model.positions=rotary_encoder"}, "only with a Transformer encoder"},
           {{cnn, rnn_decoder, "model.positions=alibi"}, "acts inside self-attention"},
           {{"model.decoder.attention.score=coverage"}, "model.decoder.type set to `rnn`"},
           {{"model.encoder.self_attention.score=location"}, "all steps at once"},
           {{"model.positions=relative", "model.decoder.self_attention.score=linear"}, "no scores to add to"},
           {{R"(model.decoder.attention={"score": "linear", "normalizer": "sigmoid"})"}, "normalizer must be left"},
           {{R"(model.decoder.attention={"score": "linear", "temperature": 2})"}, "temperature must be 1"},
           {{R"(model.decoder.attention={"score": "linear", "dropout": 0.1})"}, "dropout must be 0"},
           {{"model.decoder.attention.score=formula"}, "model.decoder.attention.formula is missing"},
           {{"model.encoder.self_attention.formula=q"}, "self_attention.formula: a score must be one number"},
           {{"tokenizer.type=word", "tokenizer.sampling=0.1"}, "bpe or unigram"},
           {{"tokenizer.target.size=100", "model.tie_embeddings=all"}, "one vocabulary"},
           {{"data.train.source=a"}, "data.train.target is missing"},
           {{"data.valid.source=a", "data.valid.file=b"}, "one file of pairs, or two"}}) {
    EXPECT_THAT(refusal_of_overrides(overrides), HasSubstr(reason));
  }
}

TEST(Config, AFormulaIsTheScoreUnlessAnotherIsNamed) {
  const std::string formula = "model.decoder.attention.formula=dot(q, k)";
  EXPECT_EQ(config_with({formula}).model.decoder.attention.score, "formula");
  EXPECT_EQ(config_with({formula, "model.decoder.type=rnn"}).model.decoder.attention.score, "formula");
  EXPECT_EQ(config_with({formula, "model.decoder.attention.score=dot"}).model.decoder.attention.score, "dot");
}

TEST(Config, HeadsOfAGivenWidthNeedNotShareTheModels) {
  EXPECT_EQ(config_with({"model.encoder.heads=3", "model.encoder.head_dim=16"}).model.encoder.head_width(128), 16);
}

TEST(Config, AKeyThatIsMerelyUnusedGetsANotice) {
  const auto notices = [](const Overrides& overrides) { return log_of([&] { parsed("{}", overrides); }); };
  EXPECT_THAT(notices({"model.encoder.type=rnn", "model.decoder.type=rnn", "model.encoder.ffn_dim=7",
                       "model.encoder.heads=7", "model.positions=learned"}),
              AllOf(HasSubstr("model.encoder.ffn_dim has no effect"), HasSubstr("model.encoder.heads has no effect"),
                    HasSubstr("model.positions has no effect")));
  EXPECT_THAT(notices({R"(model.decoder.attention={"score": "dot", "dim": 7})"}),
              HasSubstr("attention.dim has no effect"));
  EXPECT_THAT(notices({"model.encoder.ffn_dim=7"}), IsEmpty());
  EXPECT_THAT(log_of([] { parsed(config_to_json(Config{})); }), IsEmpty());
}

TEST(Config, ANewerFormatIsRefusedBeforeItsKeysAre) {
  EXPECT_THAT(refusal_of_text(R"({"format_version": 3, "a_later_key": 1})"), HasSubstr("from a newer heed"));
}

TEST(Config, DifferencesLeaveOutUnusedKeys) {
  const Config before = config_with({});
  const Config after = config_with({"model.dropout=0.25", "model.encoder.cell=lstm", "seed=2"});
  const std::vector<ConfigDifference> differences = config_differences(before, after, "model.");
  ASSERT_EQ(differences.size(), 1);
  EXPECT_EQ(differences[0].key, "model.dropout");
  EXPECT_EQ(differences[0].after, "0.25");
  EXPECT_EQ(config_differences(before, after).size(), 2);

  const Config separate = config_with({"tokenizer.source={}"});
  EXPECT_THAT(config_differences(before, separate, "tokenizer."), ::testing::Not(IsEmpty()));
  EXPECT_THAT(config_differences(separate, before, "tokenizer."), ::testing::Not(IsEmpty()));
}

TEST(Config, AResumedRunAdoptsOnlyWhatWasNotGiven) {
  const Config config = resumed_config(config_with({"training.patience=3"}),
                                       config_with({"training.patience=9", "training.max_steps=70", "seed=5"}));
  EXPECT_EQ(config.training.patience, 3);
  EXPECT_EQ(config.training.max_steps, 70);
  EXPECT_EQ(config.seed, 5);
}

TEST(Config, FineTuningKeepsTheBaseModel) {
  const Config base = config_with({"model.dim=30", "model.encoder.heads=3", "model.decoder.heads=5", "decoding.beam=2",
                                   "tokenizer.source.type=char", "data.target_language=de"});
  Config config = config_with({"training.init_from=base", "model.dim=30", "model.dropout=0.25", "tokenizer.size=9"});
  EXPECT_THAT(log_of([&] { config = fine_tuning_config(config, base); }), HasSubstr("tokenizer.size has no effect"));
  EXPECT_EQ(config.model.decoder.heads, 5);
  EXPECT_EQ(config.model.dropout, 0.25F);
  EXPECT_EQ(config.decoding.beam, 2);
  EXPECT_EQ(config.data.languages.target, "de");
  EXPECT_THAT(config_differences(base, config, "tokenizer."), IsEmpty());

  const Config wider = config_with({"training.init_from=base", "model.dim=60"});
  EXPECT_THAT(refusal_of([&] { fine_tuning_config(wider, base); }),
              AllOf(HasSubstr("model.dim is 60"), HasSubstr("has 30")));
}

}  // namespace
}  // namespace heed
