#include "data/raw_corpus.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/random.hpp"
#include "data/cache.hpp"
#include "data/pair_index.hpp"
#include "data/records.hpp"
#include "io/byte_stream.hpp"
#include "io/file_listing.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

constexpr int64_t most_held_out = 1000;

// Returns false if a side is empty.
bool clean_pair(TextPair& pair) {
  pair.source = clean_text(pair.source);
  pair.target = clean_target(pair.target);
  return !pair.source.empty() && !pair.target.empty();
}

void write_pair(BlobWriter& writer, const TextPair& pair) {
  write_string(writer, pair.source);
  write_string(writer, pair.target);
  write_value(writer, pair.line);
  write_string(writer, pair.languages.source);
  write_string(writer, pair.languages.target);
}

TextPair read_pair(RecordReader& reader) {
  return {std::string(reader.string()),
          std::string(reader.string()),
          reader.value<int64_t>(),
          {std::string(reader.string()), std::string(reader.string())}};
}

// An archive's stamp covers its members, so they are not unpacked for it.
std::optional<uint64_t> contents_stamp(const Path& path) {
  if (const std::optional<uint64_t> stamp = file_stamp(file_on_disk(path))) return stamp;
  const std::optional<FileListing> listing = list_files(path);
  if (!listing) return std::nullopt;
  std::set<Path> files;
  for (const Path& name : listing->names) files.insert(file_on_disk(listing->root / name));
  uint64_t stamp = 0;
  for (const Path& file : files) {
    const std::optional<uint64_t> contents = file_stamp(file);
    if (!contents) return std::nullopt;
    stamp = hash(file.string(), mix(stamp, *contents));
  }
  return stamp;
}

std::optional<uint64_t> corpus_stamp(const CorpusConfig& corpus) {
  uint64_t stamp = hash(raw_bytes(corpus.weight));
  for (const Path& path : {corpus.source, corpus.target, corpus.file}) {
    const std::optional<uint64_t> contents = path.empty() ? 0 : contents_stamp(path);
    if (!contents) return std::nullopt;
    stamp = mix(stamp, *contents);
  }
  for (const std::string& setting :
       {corpus.file.filename().string(), corpus.format, corpus.encoding, corpus.source_column, corpus.target_column,
        corpus.languages.source, corpus.languages.target}) {
    stamp = hash(setting, stamp);
  }
  return stamp;
}

bool is_small(const CorpusConfig& corpus) {
  constexpr uintmax_t small_file = uintmax_t{256} << 10U;
  std::error_code unsized;
  return file_size(corpus.file.empty() ? corpus.source : corpus.file, unsized) < small_file;
}

uint64_t hash_units(const UnitConfig& units, uint64_t key) {
  return mix(mix(key, static_cast<uint64_t>(units.type)), units.size);
}

}  // namespace

RawCorpus::RawCorpus(DataConfig config)
    : config_(std::move(config)),
      valid_(read_pairs(config_.valid, config_.languages, Split::valid)),
      test_(read_pairs(config_.test, config_.languages, Split::test)),
      copies_(config_.train.size()) {
  if (config_.train.empty()) refuse("data.train names no corpus");
  bool scanned = false;
  const auto produce = [&](BlobWriter& writer) {
    scan(writer);
    scanned = true;
  };
  if (const std::optional<uint64_t> key = cache_key()) {
    findings_ = Cache(config_.cache).get(*key, produce);
  } else {
    BlobWriter writer;
    produce(writer);
    findings_ = writer.finish();
  }
  load(/*repeat_notices=*/!scanned);
}

uint64_t RawCorpus::fingerprint() const {
  uint64_t result = hash(raw_bytes(config_.max_length_ratio), config_.max_length);
  for (size_t subcorpus = 0; subcorpus < subcorpora_.size(); ++subcorpus) {
    result = hash(raw_bytes(config_.train[subcorpus].weight), mix(result, subcorpora_[subcorpus].hash));
    const Languages& own = config_.train[subcorpus].languages;
    if (own != Languages()) result = hash(own.source, hash(own.target, result));
  }
  return hash(std::as_bytes(std::span(held_out_)), result);
}

uint64_t RawCorpus::exact_fingerprint() const {
  uint64_t result = fingerprint();
  for (const Subcorpus& subcorpus : subcorpora_) result = mix(result, subcorpus.target_hash);
  return result;
}

TextSample RawCorpus::sample(size_t most_pairs) const {
  TextSample sample;
  for (RecordReader reader(sample_); !reader.done() && sample.source.size() < most_pairs;) {
    sample.source.emplace_back(reader.string());
    sample.target.emplace_back(reader.string());
  }
  return sample;
}

Tokenizers RawCorpus::tokenizers(const TokenizerConfig& config) const {
  const auto make = [&] { return make_tokenizers(config, sample()); };
  const UnitConfig source = config.source.value_or(config.units);
  const UnitConfig target = config.target.value_or(config.units);
  const auto from_cache = [&] {
    const uint64_t key = hash_units(
        target, hash_units(source, hash(sample_, (config.shared() ? 1 : 2) + (config.split_digits ? 2 : 0))));
    const auto blob = Cache(config_.cache).get(key, [&](BlobWriter& writer) {
      for (const auto& [name, bytes] : make().files()) {
        write_string(writer, name);
        write_string(writer, bytes);
      }
    });
    NamedBytes files;
    for (RecordReader reader(blob->bytes()); !reader.done();) {
      std::string& bytes = files[std::string(reader.string())];
      bytes = reader.string();
    }
    return Tokenizers::from_files(files);
  };
  Tokenizers result = source.model.empty() && target.model.empty() ? from_cache() : make();
  log_shrinking(config, result);
  return result;
}

void RawCorpus::read_training_pairs(size_t subcorpus, const PairSink& sink) const {
  int64_t number = subcorpora_[subcorpus].begin;
  auto held = std::ranges::lower_bound(held_out_, number);
  uint64_t seen = 0;
  const PairSink take = [&](TextPair& pair) {
    if (!clean_pair(pair)) return;
    seen = mix(seen, mix(hash(pair.source), hash(with_plain_spaces(pair.target))));
    if (held != held_out_.end() && *held == number) {
      ++held;
    } else {
      sink(pair);
    }
    ++number;
  };
  if (copies_[subcorpus]) {
    for (RecordReader reader(copies_[subcorpus]->bytes()); !reader.done();) {
      TextPair pair = read_pair(reader);
      take(pair);
    }
  } else {
    read_pairs(config_.train[subcorpus], config_.languages, take, /*notices=*/false);
  }
  if (seen != subcorpora_[subcorpus].hash)
    refuse("{} changed while being read; start again", corpus_name(config_.train[subcorpus]));
}

// There is no key if a subcorpus can be read only once, or if all are too small to be worth a file.
std::optional<uint64_t> RawCorpus::cache_key() const {
  if (std::ranges::all_of(config_.train, is_small)) return std::nullopt;
  uint64_t key = hash(config_.languages.source, hash(config_.languages.target, valid_.size()));
  for (const CorpusConfig& corpus : config_.train) {
    const std::optional<uint64_t> stamp = corpus_stamp(corpus);
    if (!stamp) return std::nullopt;
    key = hash(corpus_name(corpus), mix(key, *stamp));  // The notices that are kept have the name.
  }
  for (const auto* pairs : {&valid_, &test_}) {
    for (const TextPair& pair : *pairs) key = hash(pair.source, hash(pair.target, key));
  }
  return key;
}

void RawCorpus::scan(BlobWriter& writer) {
  CorpusStats facts;
  PairIndex index;
  double weighted_pairs = 0;
  double weighted_bytes = 0;
  std::vector<Subcorpus> subcorpora;
  std::vector<std::pair<log::Level, std::string>> notices;
  bool is_progress = false;
  const log::Redirect keep_notices([&](log::Level level, std::string_view message) {
    if (!std::exchange(is_progress, false)) notices.emplace_back(level, message);
    log::write(level, message);
  });
  for (const CorpusConfig& corpus : config_.train) {
    Subcorpus subcorpus{.begin = index.size()};
    std::optional<BlobWriter> copy;
    if (!corpus_stamp(corpus)) copy.emplace();
    read_pairs(corpus, config_.languages, [&](TextPair& pair) {
      constexpr int64_t pairs_a_notice = 2'000'000;
      is_progress = ++facts.read % pairs_a_notice == 0;
      if (is_progress) log::info("read {} million pairs", facts.read / 1'000'000);
      if (!clean_pair(pair)) return;
      if (copy) write_pair(*copy, pair);
      weighted_pairs += corpus.weight;
      weighted_bytes += corpus.weight * static_cast<double>(pair.target.size());
      subcorpus.target_hash = hash(pair.target, subcorpus.target_hash);
      subcorpus.hash = mix(subcorpus.hash, index.add(pair));
    });
    if (index.size() == subcorpus.begin) refuse("there is no pair with text on both sides in {}", corpus_name(corpus));
    if (copy) copies_[subcorpora.size()] = copy->finish();
    subcorpora.push_back(subcorpus);
  }

  facts.empty = facts.read - index.size();
  facts.unsampled = index.unsampled();
  facts.duplicates = index.find_duplicates();
  PairIndex::Split split = valid_.empty() ? index.hold_out(most_held_out) : PairIndex::Split();
  facts.valid_overlap = index.overlap(valid_);
  facts.test_overlap = index.overlap(test_);
  const double share_left = 1 - static_cast<double>(split.held_out.size()) / static_cast<double>(index.size());
  facts.pairs = std::llround(weighted_pairs * share_left);
  facts.target_bytes = std::llround(weighted_bytes * share_left);
  const TextSample sample = index.sample();
  facts.alphabet = count_characters(sample);

  write_value(writer, uint64_t{notices.size()});
  for (const auto& [level, message] : notices) {
    write_value(writer, level);
    write_string(writer, message);
  }
  write_value(writer, facts);
  for (const Subcorpus& subcorpus : subcorpora) write_value(writer, subcorpus);
  write_value(writer, uint64_t{split.held_out.size()});
  for (const int64_t number : split.held_out) write_value(writer, number);
  write_value(writer, uint64_t{split.valid.size()});
  for (const TextPair& pair : split.valid) write_pair(writer, pair);
  for (size_t at = 0; at < sample.source.size(); ++at) {
    write_string(writer, sample.source[at]);
    write_string(writer, sample.target[at]);
  }
}

void RawCorpus::load(bool repeat_notices) {
  RecordReader reader(findings_->bytes());
  for (auto left = reader.value<uint64_t>(); left > 0; --left) {
    const auto level = reader.value<log::Level>();
    const std::string_view message = reader.string();
    if (repeat_notices) log::write(level, message);
  }
  facts_ = reader.value<CorpusStats>();
  while (subcorpora_.size() < config_.train.size()) subcorpora_.push_back(reader.value<Subcorpus>());
  held_out_.resize(reader.value<uint64_t>());
  for (int64_t& number : held_out_) number = reader.value<int64_t>();
  for (auto left = reader.value<uint64_t>(); left > 0; --left) valid_.push_back(read_pair(reader));
  sample_ = reader.rest();

  if (!valid_.empty()) return;
  while (!reader.done() && std::ssize(valid_) < most_held_out) {
    valid_.push_back({std::string(reader.string()), std::string(reader.string()), std::ssize(valid_) + 1,
                      config_.train[0].languages});
  }
  if (valid_.empty())
    refuse("every training pair is over {} bytes a side; give one sentence a line", longest_sample_sentence);
  log::warn(
      "too few independent pairs to hold any out, so validation uses training pairs; give data.valid for a fair score");
}

}  // namespace heed
