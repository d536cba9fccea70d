#include "config/schema.hpp"

#include <cstdlib>
#include <map>

#include "base/random.hpp"
#include "support/configs.hpp"

namespace heed {
namespace {

std::string random_text(Random& random) {
  const std::vector<std::string> parts{"a", "b c", "\"", "\\", ",", "语", "\n", "*/", "=", "é"};
  return "x" + parts[random.below(parts.size())] + parts[random.below(parts.size())];
}

template <typename Number>
Number random_number(const Range& range, Random& random) {
  if constexpr (std::is_same_v<Number, uint64_t>) return random.bits();
  if constexpr (std::is_floating_point_v<Number>) {
    return static_cast<Number>(range.low + (range.high - range.low) * std::pow(random.uniform(), 8));
  }
  return static_cast<Number>(range.low + static_cast<double>(random.below(40)));
}

void draw(const Key& key, Random& random) {
  std::visit(Overloaded{[&](const Choice& choice) { choice.set(choice.names[random.below(choice.names.size())]); },
                        [&](bool* flag) { *flag = random.below(2) == 0; },
                        [&](std::string* text) { *text = random_text(random); },
                        [&](Path* path) { *path = "/" + random_text(random) + "x"; },
                        [&](std::vector<std::string>* texts) { texts->push_back(random_text(random)); },
                        [&](std::vector<CorpusConfig>* corpora) {
                          CorpusConfig& corpus = corpora->emplace_back();
                          for (const Key& part : keys_of(corpus, "")) draw(part, random);
                          random.below(2) == 0 ? corpus.file.clear() : void(corpus.source = corpus.target = Path());
                        },
                        [&]<typename Number>(Number* number) { *number = random_number<Number>(key.range, random); }},
             key.field);
}

// Changes keys at random, and undoes each change that makes the config invalid.
Config random_config(Random& random) {
  Config config;
  if (random.below(2) == 0) {
    config.tokenizer.source = config.tokenizer.target = UnitConfig{};
    config.model.tie_embeddings = Tying::none;
  }
  const std::vector<Key> keys = keys_of(config);
  for (int change = 0; change < 60; ++change) {
    const Config before = config;
    draw(keys[random.below(keys.size())], random);
    if (refusal_of([&] { check_config(config); }) != "nothing was refused") config = before;
  }
  return config;
}

TEST(Schema, RandomConfigsSurviveTheRoundTrip) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const Config config = random_config(random);
    const std::string json = config_to_json(config);
    const Config back = parse_config(json, "/elsewhere/config.json");
    ASSERT_EQ(config_to_json(back), json);
    // The text alone could hide a loss in the writer.
    ASSERT_EQ(back.seed, config.seed);
    ASSERT_EQ(back.output, config.output);
    ASSERT_EQ(back.training.learning_rate, config.training.learning_rate);
    ASSERT_EQ(back.training.max_minutes, config.training.max_minutes);
    ASSERT_EQ(back.training.freeze, config.training.freeze);
    ASSERT_EQ(back.data.train.size(), config.data.train.size());
  }
}

TEST(Schema, NoTwoKeysShareAField) {
  Config config = config_with_all_keys();
  const std::vector<Key> keys = keys_of(config);
  const auto values = [&] {
    std::map<std::string, std::string> texts;
    for (const Key& key : keys) texts[key.name] = value_as_json(key);
    return texts;
  };
  Random random(2);
  for (const Key& key : keys) {
    auto expected = values();
    // A registry with one entry offers no other name to draw.
    const auto* choice = std::get_if<Choice>(&key.field);
    if (choice != nullptr && choice->names.size() == 1) choice->set("another");
    while (value_as_json(key) == expected[key.name]) draw(key, random);
    expected[key.name] = value_as_json(key);
    ASSERT_EQ(values(), expected) << key.name;
  }
}

TEST(Schema, EveryShippedConfigLoads) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("configs"))) {
    if (entry.path().extension() != ".json" && entry.path().extension() != ".jsonc") continue;
    // An experiment's output comes from --out.
    const bool is_experiment = entry.path().parent_path().filename() == "experiments";
    EXPECT_NO_THROW(read_config(entry.path(), is_experiment ? Overrides{"output=runs"} : Overrides())) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(Schema, TheManualListsTheKeysAsTheyAre) {
  const Path page = source_path("docs/config.md");
  const std::string text = read_file(page);
  const size_t tables = text.find("\n### Top level\n");
  ASSERT_NE(tables, std::string::npos);
  const std::string current = text.substr(0, tables) + config_reference();
  if (std::getenv("HEED_UPDATE_DOCS") != nullptr) write_file(page, current);
  EXPECT_TRUE(read_file(page) == current) << "run this test with HEED_UPDATE_DOCS=1 to rewrite " << page;
}

}  // namespace
}  // namespace heed
