// These hold for any model, so they are tried on random lines and random weights.
#include <gmock/gmock.h>

#include <fstream>

#include "models/shape.hpp"
#include "support/random_weights.hpp"
#include "support/saving.hpp"
#include "support/tiny_models.hpp"
#include "text/unicode.hpp"
#include "tokenizer/training.hpp"
#include "translate/glossary.hpp"
#include "translate/translator.hpp"

namespace heed::testing {
namespace {

using ::testing::HasSubstr;

struct RandomLine {
  std::string lead;
  std::string text;
  /// Each must come out once, and those of `in_order` in this order.
  Strings kept;
  Strings in_order;
  /// Each pair of tags has the names of those around it.
  std::map<std::string, Strings> parents;
};

RandomLine random_line(Random& random) {
  const Strings words{"the", "dog",    "cat", "THE DOG",   "runs.", "The", "sees,",
                      "a",   "house!", "X",   "do\u00ADg", "“a”",   "27"};
  const Strings spans{"%N$d",  "{nameN}",       "{{nN}}", "$VARN",  "--optN", "https://x.org/N/a_(b)",
                      "`a N`", "<x id=\"N\"/>", "😀N😀",    "SørenN", "1N0.5",  "IDN"};
  RandomLine line{.lead = Strings{"", "  ", "- ", "\t"}[random.below(4)]};
  line.text = line.lead;
  Strings open;
  const auto close = [&] {
    line.text += "</" + open.back() + ">";
    open.pop_back();
  };
  for (int number = 100, end = 101 + static_cast<int>(random.below(30)); number < end; ++number) {
    const uint64_t kind = random.below(10);
    if (kind == 0) {
      const std::string name = "t" + std::to_string(number);
      line.parents[name] = open;
      line.text += "<" + open.emplace_back(name) + ">";
    } else if (kind == 1 && !open.empty()) {
      close();
    } else if (kind == 2) {
      line.text += " " + line.in_order.emplace_back("%" + std::to_string(number) + "s") + " ";
    } else if (kind <= 4) {
      const std::string span = replaced(spans[random.below(spans.size())], "N", std::to_string(number));
      line.text += " " + span + " ";
      // Of a number, only the digits must stay.
      line.kept.push_back(span.starts_with("😀") ? "😀" : span[0] == '1' ? span.substr(0, 5) : span);
    } else {
      line.text += words[random.below(words.size())] + " ";
    }
  }
  while (!open.empty()) close();
  return line;
}

size_t occurrences(const std::string& text, const std::string& part) {
  return (text.size() - replaced(text, part, "").size()) / part.size();
}

void expect_whole(const RandomLine& line, const std::string& output) {
  SCOPED_TRACE(line.text + "\n" + output);
  EXPECT_EQ(valid_utf8_prefix(output), output.size());
  EXPECT_TRUE(output.starts_with(line.lead));
  for (const std::string& span : line.kept) EXPECT_EQ(occurrences(output, span), occurrences(line.text, span)) << span;
  size_t last = 0;
  for (const std::string& span : line.in_order) {
    ASSERT_EQ(occurrences(output, span), 1) << span;
    EXPECT_GE(output.find(span), std::exchange(last, output.find(span))) << span;
  }
  const auto extent = [&](const std::string& name) {
    return std::pair(output.find("<" + name + ">"), output.find("</" + name + ">"));
  };
  for (const auto& [name, parents] : line.parents) {
    ASSERT_EQ(occurrences(output, "<" + name + ">") * occurrences(output, "</" + name + ">"), 1) << name;
    EXPECT_LT(extent(name).first, extent(name).second);
    for (const auto& [other, ignored] : line.parents) {
      for (const size_t place : {extent(name).first, extent(name).second}) {
        EXPECT_EQ(extent(other).first < place && place < extent(other).second, std::ranges::count(parents, other) == 1)
            << name;
      }
    }
  }
}

class AnyModel : public ::testing::TestWithParam<int> {
 protected:
  TextTranslator translator(const AidFiles& aids = {}) {
    // Every other vocabulary has neither digits nor letters that can stand in.
    const std::string text = GetParam() % 2 == 0 ? "The dog sees a cat, the house runs. X Z 0123456789!"
                                                 : "The dog sees a cat, the house runs.";
    const Tokenizers tokenizers = make_tokenizers({.units = {.size = 70}, .split_digits = true}, {{text}, {text}});
    Config config{.trained_length = GetParam() == 1 ? 100 : 0,
                  .model = GetParam() < 2 ? tiny_transformer() : tiny_rnn(),
                  .text = {.protect = {R"(ID\d+)"}}};
    if (GetParam() == 3) config.model.decoder.attention.score = "none";
    const ParameterTable table = parameters_of(config.model, tokenizers.shape());
    RandomWeights weights(table);
    DeviceWeightSource source(weights.flat());
    return {config,
            tokenizers,
            {std::make_shared<InferenceModel>(config.model, tokenizers.shape(), source, Precision::float32,
                                              choose_device(), 1)},
            1,
            aids};
  }

  const SearchConfig search{.beam = 2, .max_length_ratio = 0.5, .max_length_extra = 4};
};
INSTANTIATE_TEST_SUITE_P(, AnyModel, ::testing::Range(0, 4));

TEST_P(AnyModel, GivesEachSpanOnceAndNestsTheTags) {
  Random random(GetParam());
  std::vector<RandomLine> lines;
  std::vector<SourceLine> sources;
  while (lines.size() < 60) sources.push_back({.text = lines.emplace_back(random_line(random)).text});
  const TextTranslator model = translator();
  for (const bool samples : {false, true}) {
    DecodeOptions options{.search = search, .sentences = samples ? Sentences::whole : Sentences::as_learnt};
    options.search.sampling.enabled = samples;
    const std::vector<TranslatedLine> results = model.translate(sources, options);
    for (size_t index = 0; index < lines.size(); ++index)
      expect_whole(lines[index], results[index].alternatives[0].text);
  }
}

TEST_P(AnyModel, WritesTheTermsInEveryAlternativeWhateverTheBatch) {
  const Path file = ::testing::TempDir() + "terms" + std::to_string(GetParam()) + ".tsv";
  std::ofstream(file) << "source\ttarget\ndog\tgoose\nthe cat\tsad shade\ncat\tdragon\nhouse\tÖl\n";
  const TextTranslator model = translator({.glossary = file});
  std::filesystem::remove(file);
  const std::vector<SourceLine> lines{
      {.text = "a dog sees the cat, a house"}, {.text = "the dog"}, {.text = "dogs run"}};
  const std::vector<TranslatedLine> results = model.translate(lines, {.search = search, .n_best = 2});
  for (const Alternative& each : results[0].alternatives) {
    EXPECT_THAT(each.text, ::testing::AllOf(HasSubstr("goose"), HasSubstr("sad shade"), HasSubstr("Öl")));
  }
  for (size_t index = 0; index < lines.size(); ++index) {
    EXPECT_EQ(model.translate({&lines[index], 1}, {.search = search})[0].alternatives[0].text,
              results[index].alternatives[0].text);
  }
}

TEST(Glossary, FindsTheLongestWholeWordsInAnyCaseButForAcronyms) {
  Glossary glossary;
  for (const char* term : {"data", "data set", "set menu item", "IT", "ölçü", "猫"}) glossary.add(term, term);
  const std::string text = "Data set menu item, database, it IT Ölçü 黑猫呀";
  Strings found;
  for (const Glossary::Match& match : glossary.find(text)) found.emplace_back(match.stretch.of(text));
  EXPECT_EQ(found, (Strings{"Data", "set menu item", "IT", "Ölçü", "猫"}));
}

}  // namespace
}  // namespace heed::testing
