#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>

#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "metrics/ter.hpp"
#include "support/files.hpp"

namespace heed {
namespace {

std::vector<std::string> lines_of(const Path& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

// In the order of METRICS in make_fixture.py.
std::vector<std::unique_ptr<Metric>> fixture_metrics() {
  std::vector<std::unique_ptr<Metric>> metrics;
  for (const char* name : {"13a", "zh", "char", "intl", "none"}) {
    metrics.push_back(std::make_unique<Bleu>(BleuOptions{.tokenizer = parse_bleu_tokenizer(name)}));
  }
  metrics.push_back(std::make_unique<Bleu>(BleuOptions{.lowercase = true}));
  metrics.push_back(std::make_unique<Bleu>(BleuOptions{.effective_order = true}));
  metrics.push_back(std::make_unique<Chrf>());
  metrics.push_back(std::make_unique<Chrf>(ChrfOptions{.word_order = 2}));
  metrics.push_back(std::make_unique<Chrf>(ChrfOptions{.word_order = 2, .lowercase = true}));
  metrics.push_back(std::make_unique<Ter>());
  metrics.push_back(std::make_unique<Ter>(TerOptions{.lowercase = false}));
  return metrics;
}

// A line of names and signatures, then a line for each corpus.
std::vector<std::string> fixture_lines() {
  const char* other = std::getenv("HEED_SACREBLEU_FIXTURE");
  return lines_of(other != nullptr ? Path(other) : testing::source_path("tests/metrics/sacrebleu.jsonl"));
}

TEST(SacreBleu, HasTheSameNamesAndSignatures) {
  const auto metrics = fixture_metrics();
  const auto expected = nlohmann::json::parse(fixture_lines().at(0));
  ASSERT_EQ(expected.size(), metrics.size());
  for (size_t m = 0; m < metrics.size(); ++m) {
    const auto signature = expected[m][1].get<std::string>();
    EXPECT_EQ(metrics[m]->name(), expected[m][0].get<std::string>());
    EXPECT_EQ(metrics[m]->signature(1), signature.substr(0, signature.rfind(':')) + ":heed-" HEED_VERSION);
  }
}

TEST(SacreBleu, GivesTheSameScoresOnAwkwardText) {
  const auto metrics = fixture_metrics();
  const std::vector<std::string> lines = fixture_lines();
  ASSERT_GT(lines.size(), 100);
  for (const std::string& line : std::span(lines).subspan(1)) {
    const auto corpus = nlohmann::json::parse(line);
    const auto hypotheses = corpus["hypotheses"].get<std::vector<std::string>>();
    const auto references = corpus["references"].get<References>();
    for (size_t m = 0; m < metrics.size(); ++m) {
      ASSERT_NEAR(metrics[m]->corpus_score(hypotheses, references), corpus["scores"][m].get<double>(), 1e-6)
          << metrics[m]->signature(references.size()) << '\n'
          << line;
    }
  }
}

// `task` is such as bleu-A, chrf-B or bleu-all.
double wmt_score(const Path& folder, const std::string& pair, const std::string& system, const std::string& task) {
  const auto read = [&](const std::string& name) {
    return lines_of(folder / ("generaltest2022." + pair + "." + name + "." + pair.substr(3)));
  };
  const References references =
      task.ends_with("all") ? References{read("ref.A"), read("ref.B")} : References{read("ref." + task.substr(5))};
  const std::vector<std::string> hypotheses = read("hyp." + system);
  if (task.starts_with("chrf")) return Chrf().corpus_score(hypotheses, references);
  return Bleu({.tokenizer = suitable_bleu_tokenizer(references)}).corpus_score(hypotheses, references);
}

TEST(Wmt22, HasTheSameOfficialScores) {
  const auto table = testing::real_data("wmt22/official-scores.tsv");
  if (!table) GTEST_SKIP() << "HEED_DATA has no wmt22";
  const std::vector<std::string> rows = lines_of(*table);
  ASSERT_GT(rows.size(), 1);
  for (const std::string& row : std::span(rows).subspan(1)) {
    std::string pair;
    std::string system;
    std::string unused;
    std::string task;
    double official = 0;
    ASSERT_TRUE(std::istringstream(row) >> pair >> system >> unused >> unused >> task >> official);
    EXPECT_NEAR(wmt_score(table->parent_path(), pair, system, task), official, 0.01) << row;
  }
}

}  // namespace
}  // namespace heed
