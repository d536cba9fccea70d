#include "data/batches.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "corpora.hpp"

namespace heed::testing {
namespace {

using Batches = WithCorpora;
using Counts = std::map<std::string, int>;

/// How often an epoch has each row. Checks each batch's size and order on the way.
Counts epoch_of(const Corpus& corpus, const BatchOptions& options, int epoch) {
  BatchStream stream(corpus, options);
  Counts counts;
  Batch batch;
  for (int64_t index = 0; index < stream.batches_per_epoch(); ++index) {
    stream.fill(epoch * stream.batches_per_epoch() + index, batch);
    EXPECT_GT(batch.target.count(), 0);
    EXPECT_LE(batch.target.token_count(), options.batch_tokens + corpus.facts().target.longest);
    for (int at = 0; at < batch.target.count(); ++at) {
      EXPECT_GE(batch.target.length(std::max(at - 1, 0)), batch.target.length(at));
      ++counts[corpus.tokenizers().source().decode(batch.source[at]) + '\t' +
               corpus.tokenizers().target().decode(batch.target[at])];
    }
  }
  return counts;
}

Counts each_once(const Corpus& corpus) {
  Counts counts;
  for (const std::string& row : rows_of(corpus)) counts[row] = 1;
  return counts;
}

std::vector<int> tokens_of(BatchStream& stream, int64_t number) {
  Batch batch;
  stream.fill(number, batch);
  batch.source.add(batch.target.tokens);
  return batch.source.tokens;
}

TEST_F(Batches, AnEpochHasEveryPairOnceAtAnyBatchSize) {
  const Corpus prepared = characters_of(RawCorpus(config({corpus("a.tsv", numbered_rows(300, 60))})));
  for (const int batch_tokens : {1, 30, 45, 100, 512, 1'000'000}) {
    for (const int runs : {1, 4, 50}) {
      EXPECT_EQ(epoch_of(prepared, {.batch_tokens = batch_tokens, .runs = runs}, runs), each_once(prepared))
          << batch_tokens;
    }
  }
}

TEST_F(Batches, NoiseKeepsBothSidesInStepAndDependsOnlyOnTheStep) {
  std::string rows = "X Z Q and a sentence that is far longer than the rest\tX Z Q und ein Satz, der viel länger ist\n";
  for (int number = 1000; number < 1400; number += 2) {
    rows +=
        fmt::format("Anna pays {0}.\t{0} zahlt Anna.\n<b>pay</b> %s {1}\t{1} %s <b>zahlen</b>\n", number, number + 1);
  }
  const Corpus prepared = characters_of(RawCorpus(config({corpus("a.tsv", rows)})));
  const BatchOptions options{.batch_tokens = 300, .noise_share = 0.5};
  const auto copied_part = [](std::string text) {
    std::erase_if(text,
                  [](char byte) { return std::string_view("0123456789XZQ%<").find(byte) == std::string_view::npos; });
    std::ranges::sort(text);
    return text;
  };
  const Counts plain = each_once(prepared);
  int changed = 0;
  int with_tags = 0;
  for (const auto& [row, count] : epoch_of(prepared, options, 0)) {
    changed += plain.contains(row) ? 0 : count;
    with_tags += row.find("</") == std::string::npos ? 0 : count;
    EXPECT_EQ(copied_part(row.substr(0, row.find('\t'))), copied_part(row.substr(row.find('\t')))) << row;
  }
  EXPECT_NEAR(changed, 240, 60);
  EXPECT_NEAR(with_tags, 50, 25);
  BatchStream one(prepared, options);
  BatchStream other(prepared, options);
  tokens_of(one, 2);
  EXPECT_EQ(tokens_of(one, 7), tokens_of(other, 7));
}

TEST_F(Batches, AreFullAndMixAFewLengths) {
  const Corpus prepared = characters_of(RawCorpus(config({corpus("a.tsv", numbered_rows(6000))})));
  for (const int runs : {1, 4}) {
    BatchStream stream(prepared, {.batch_tokens = 1000, .runs = runs});
    Batch batch;
    double lengths = 0;
    for (int64_t number = 0; number < stream.batches_per_epoch(); ++number) {
      stream.fill(number, batch);
      EXPECT_NEAR(batch.target.token_count(), 1000, 40);
      for (int at = 0; at < batch.target.count(); ++at)
        lengths += at == 0 || batch.target.length(at) != batch.target.length(at - 1) ? 1 : 0;
    }
    EXPECT_NEAR(lengths / static_cast<double>(stream.batches_per_epoch()), runs, 0.6);
  }
}

TEST_F(Batches, DependOnTheirNumberAndSeedAlone) {
  const RawCorpus raw(config({corpus("a.tsv", numbered_rows(200))}));
  const Corpus prepared(raw, raw.tokenizers({.units = {.size = 60}}), 1);
  for (const float sampling : {0.0F, 0.2F}) {
    BatchStream unbroken(prepared, {.batch_tokens = 100, .sampling = sampling});
    BatchStream reseeded(prepared, {.batch_tokens = 100, .seed = 2, .sampling = sampling});
    std::set<std::vector<int>> seen;
    for (int64_t number = 0; number < 3 * unbroken.batches_per_epoch(); ++number) {
      BatchStream resumed(prepared, {.batch_tokens = 100, .sampling = sampling});
      EXPECT_EQ(tokens_of(resumed, number), tokens_of(unbroken, number));
      EXPECT_TRUE(seen.insert(tokens_of(unbroken, number)).second && seen.insert(tokens_of(reseeded, number)).second);
    }
  }
}

TEST_F(Batches, SamplingChangesTheSplitsAndNotTheText) {
  const RawCorpus raw(config({corpus("a.tsv", numbered_rows(500))}));
  const Corpus prepared(raw, raw.tokenizers({.units = {.size = 100}}), 1);
  const BatchOptions sampled{.batch_tokens = 200, .sampling = 0.4F};
  EXPECT_EQ(epoch_of(prepared, sampled, 1), each_once(prepared));
  EXPECT_GT(BatchStream(prepared, sampled).batches_per_epoch(),
            BatchStream(prepared, {.batch_tokens = 200}).batches_per_epoch() * 5 / 4);
}

TEST_F(Batches, FollowTheWeights) {
  const Corpus prepared = characters_of(RawCorpus(
      config({corpus("a.tsv", numbered_rows(100, 12, "a"), 2.5), corpus("b.tsv", numbered_rows(100, 12, "b"), 0.3),
              corpus("c.tsv", numbered_rows(100, 12, "c"), 0)})));
  const Counts first = epoch_of(prepared, {.batch_tokens = 100}, 0);
  Counts rows_by_part_and_repeats;
  for (const auto& [row, count] : first) ++rows_by_part_and_repeats[row[0] + std::to_string(count)];
  EXPECT_EQ(rows_by_part_and_repeats, (Counts{{"a2", 50}, {"a3", 50}, {"b1", 30}}));
  EXPECT_NE(epoch_of(prepared, {.batch_tokens = 100}, 1), first);
}

}  // namespace
}  // namespace heed::testing
