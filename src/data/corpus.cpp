#include "data/corpus.hpp"

#include <algorithm>
#include <deque>

#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/os/process.hpp"
#include "base/random.hpp"
#include "base/thread_pool.hpp"
#include "data/cache.hpp"
#include "data/records.hpp"
#include "tokenizer/bulk_encoder.hpp"

// The file holds every pair's ids, source first; an Entry for each pair; where each subcorpus ends; and TokenStats.

namespace heed {
namespace {

struct Entry {
  uint64_t first_id;
  int32_t source_length;
  int32_t target_length;
};

Entry entry_at(std::string_view index, int64_t pair) {
  return RecordReader(index.substr(pair * sizeof(Entry))).value<Entry>();
}

bool has_short_ids(const Tokenizers& tokenizers) {
  return std::max(tokenizers.source().size(), tokenizers.target().size()) <= UINT16_MAX + 1;
}

template <typename Id>
void load_ids(std::string_view ids, uint64_t first, int count, std::vector<int>& loaded) {
  RecordReader reader(ids.substr(first * sizeof(Id)));
  loaded.resize(count);
  for (int& id : loaded) id = reader.value<Id>();
}

class LengthTally {
 public:
  void add(std::span<const int> ids, int unknown) {
    if (ids.size() >= counts_.size()) counts_.resize(ids.size() + 1);
    ++counts_[ids.size()];
    lengths_.total += std::ssize(ids);
    lengths_.unknown += std::ranges::count(ids, unknown);
  }

  Lengths result(int64_t sentences) const {
    Lengths lengths = lengths_;
    int64_t shorter = 0;
    for (int length = 0; length < std::ssize(counts_); shorter += counts_[length++]) {
      if (2 * shorter < sentences) lengths.median = length;
      if (1000 * shorter < 975 * sentences) lengths.percentile_97_5 = length;
      if (100 * shorter < 99 * sentences) lengths.percentile_99 = length;
      lengths.longest = length;
    }
    return lengths;
  }

 private:
  std::vector<int64_t> counts_;
  Lengths lengths_;
};

/// Encodes pairs on a thread pool, a chunk at a time, and writes those that pass the filters in their order.
class CorpusWriter {
 public:
  CorpusWriter(BlobWriter& writer, const DataConfig& config, const Tokenizers& tokenizers, int threads)
      : writer_(&writer),
        config_(&config),
        tokenizers_(&tokenizers),
        thread_pool_(std::clamp(threads, 1, most_threads)) {}

  /// `tokenizers` have the frames of the subcorpus's languages.
  void start_part(const Tokenizers& tokenizers) {
    constexpr size_t remembered_words = 400'000;
    frame_sizes_ = {tokenizers.source().frame_size(), tokenizers.target().frame_size()};
    encoders_.clear();
    for (int member = 0; member < thread_pool_.size(); ++member) {
      encoders_.emplace_back(BulkEncoder(tokenizers.source(), remembered_words / thread_pool_.size()),
                             BulkEncoder(tokenizers.target(), remembered_words / thread_pool_.size()));
    }
  }

  void add(TextPair& pair) {
    constexpr size_t chunk_pairs = 4096;
    constexpr size_t chunk_bytes = size_t{4} << 20U;
    constexpr size_t most_bytes_a_piece = 256;
    if (std::max(pair.source.size(), pair.target.size()) > most_bytes_a_piece * config_->max_length) {
      ++facts_.too_long;
      return;
    }
    waiting_bytes_ += pair.source.size() + pair.target.size();
    waiting_.push_back(std::move(pair));
    if (waiting_.size() == chunk_pairs || waiting_bytes_ > chunk_bytes) encode_waiting();
  }

  void end_part() {
    encode_waiting();
    part_ends_.push_back(facts_.kept);
  }

  void finish() {
    if (facts_.kept == 0) {
      refuse(
          "no training pair is left: {} have over {} pieces (data.max_length), and {} have one side over {} times the "
          "other (data.max_length_ratio)",
          facts_.too_long, config_->max_length, facts_.bad_ratio, config_->max_length_ratio);
    }
    facts_.source = source_tally_.result(facts_.kept);
    facts_.target = target_tally_.result(facts_.kept);
    for (const Entry& entry : index_) write_value(*writer_, entry);
    for (const int64_t end : part_ends_) write_value(*writer_, end);
    write_value(*writer_, facts_);
  }

 private:
  // Reading is serial, so more threads would gain nothing.
  static constexpr int most_threads = 8;

  void encode_waiting() {
    encoded_.resize(waiting_.size());
    thread_pool_.run([&](int member) {
      const size_t end = waiting_.size() * (member + 1) / thread_pool_.size();
      for (size_t at = waiting_.size() * member / thread_pool_.size(); at < end; ++at) {
        encoders_[member].first.encode(waiting_[at].source, encoded_[at].first);
        encoders_[member].second.encode(tokenizers_->target().with_known_spaces(waiting_[at].target),
                                        encoded_[at].second);
      }
    });
    for (const auto& [source, target] : encoded_) filter(source, target);
    waiting_.clear();
    waiting_bytes_ = 0;
  }

  void filter(const std::vector<int>& source, const std::vector<int>& target) {
    const auto source_pieces = static_cast<double>(std::ssize(source) - frame_sizes_.first - 1);
    const auto target_pieces = static_cast<double>(std::ssize(target) - frame_sizes_.second - 1);
    const auto [shorter, longer] = std::minmax(source_pieces, target_pieces);
    if (longer > config_->max_length) {
      ++facts_.too_long;
    } else if (shorter <= 0 || (config_->max_length_ratio > 0 && longer > config_->max_length_ratio * shorter)) {
      ++facts_.bad_ratio;
    } else {
      keep(source, target);
    }
  }

  void keep(const std::vector<int>& source, const std::vector<int>& target) {
    constexpr int64_t pairs_a_notice = 2'000'000;
    if (++facts_.kept % pairs_a_notice == 0) log::info("tokenised {} million pairs", facts_.kept / 1'000'000);
    index_.push_back({ids_written_, static_cast<int32_t>(source.size()), static_cast<int32_t>(target.size())});
    ids_written_ += source.size() + target.size();
    source_tally_.add(source, tokenizers_->source().unknown());
    target_tally_.add(target, tokenizers_->target().unknown());
    for (const std::vector<int>* ids : {&source, &target}) {
      short_ids_.assign(ids->begin(), ids->end());
      writer_->write(as_text(short_ ? std::as_bytes(std::span(short_ids_)) : std::as_bytes(std::span(*ids))));
    }
  }

  BlobWriter* writer_;
  const DataConfig* config_;
  const Tokenizers* tokenizers_;
  bool short_ = has_short_ids(*tokenizers_);
  ThreadPool thread_pool_;
  std::vector<std::pair<BulkEncoder, BulkEncoder>> encoders_;
  std::pair<int, int> frame_sizes_;
  std::vector<TextPair> waiting_;
  size_t waiting_bytes_ = 0;
  std::vector<std::pair<std::vector<int>, std::vector<int>>> encoded_;
  std::vector<uint16_t> short_ids_;
  uint64_t ids_written_ = 0;
  std::deque<Entry> index_;
  std::vector<int64_t> part_ends_;
  LengthTally source_tally_;
  LengthTally target_tally_;
  TokenStats facts_;
};

}  // namespace

Corpus::Corpus(const RawCorpus& raw, Tokenizers tokenizers, int threads)
    : tokenizers_(std::move(tokenizers)), max_length_(raw.config().max_length) {
  const DataConfig& config = raw.config();
  uint64_t key = mix(raw.exact_fingerprint(), tokenizers_.fingerprint());
  std::vector<Tokenizers> directed;
  for (const CorpusConfig& subcorpus : config.train) {
    const Tokenizers& own =
        directed.emplace_back(tokenizers_.directed(config.languages_of(subcorpus), config.source_prefix));
    key = hash(own.source().frame().text, key);
    for (const Tokenizer* side : {&own.source(), &own.target()}) {
      for (const int id : side->encode("")) key = mix(key, id);
    }
  }
  blob_ = Cache(config.cache).get(key, [&](BlobWriter& blob) {
    CorpusWriter writer(blob, config, tokenizers_, threads);
    for (size_t subcorpus = 0; subcorpus < config.train.size(); ++subcorpus) {
      writer.start_part(directed[subcorpus]);
      raw.read_training_pairs(subcorpus, [&](TextPair& pair) { writer.add(pair); });
      writer.end_part();
    }
    writer.finish();
  });

  ids_ = blob_->bytes();
  const auto take_from_end = [&](size_t size) {
    const std::string_view tail = ids_.substr(ids_.size() - size);
    ids_.remove_suffix(size);
    return tail;
  };
  facts_ = RecordReader(take_from_end(sizeof facts_)).value<TokenStats>();
  RecordReader ends(take_from_end(config.train.size() * sizeof(int64_t)));
  for (const CorpusConfig& subcorpus : config.train) {
    subcorpora_.push_back({subcorpora_.empty() ? 0 : subcorpora_.back().end, ends.value<int64_t>(), subcorpus.weight,
                           directed[subcorpora_.size()]});
  }
  index_ = take_from_end(facts_.kept * sizeof(Entry));
  return_free_memory();  // Preparing frees many small blocks, which would stay resident all through training.
}

int Corpus::target_length(int64_t pair) const { return entry_at(index_, pair).target_length; }

void Corpus::read(int64_t pair, std::vector<int>& source, std::vector<int>& target) const {
  const Entry entry = entry_at(index_, pair);
  const auto load = has_short_ids(tokenizers_) ? load_ids<uint16_t> : load_ids<int>;
  load(ids_, entry.first_id, entry.source_length, source);
  load(ids_, entry.first_id + entry.source_length, entry.target_length, target);
}

}  // namespace heed
