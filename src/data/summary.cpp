#include "base/log.hpp"
#include "data/corpus.hpp"

namespace heed {
namespace {

constexpr int64_t tiny_corpus = 5000;

void log_lengths(std::string_view side, const Lengths& lengths, int64_t sentences, int vocabulary) {
  const auto total = static_cast<double>(lengths.total);
  const double unknown_percent = 100 * static_cast<double>(lengths.unknown) / total;
  log::info("{}: {} pieces from a vocabulary of {}; a sentence has mean {:.1f}, median {}, longest {}", side,
            lengths.total, vocabulary, total / static_cast<double>(sentences), lengths.median, lengths.longest);
  if (unknown_percent > 1) log::warn("{:.1f}% of the {} pieces are unknown to the tokenizer", unknown_percent, side);
}

void warn_of_overlap(std::string_view set, int64_t overlap, size_t size) {
  if (overlap > 0)
    log::warn("{} of the {} {} pairs share a sentence with the training data, which flatters their scores", overlap,
              size, set);
}

}  // namespace

void log_summary(const RawCorpus& raw, const Corpus& corpus, bool is_fine_tuning) {
  const CorpusStats& text = raw.facts();
  const TokenStats& ids = corpus.facts();
  log::info("training pairs: {} read, {} kept, {} held out for validation; {} duplicates", text.read, ids.kept,
            raw.held_out(), text.duplicates);
  log::info("dropped: {} with an empty side, {} too long (over {} pieces), {} for their length ratio (over {})",
            text.empty, ids.too_long, raw.config().max_length, ids.bad_ratio, raw.config().max_length_ratio);
  if (text.unsampled > 0)
    log::info("{} pairs of over {} bytes a side were skipped in the tokenizer's sample", text.unsampled,
              longest_sample_sentence);
  log_lengths("source", ids.source, ids.kept, corpus.tokenizers().source().size());
  log_lengths("target", ids.target, ids.kept, corpus.tokenizers().target().size());
  log::info("validation pairs: {}; test pairs: {}", raw.valid().size(), raw.test().size());

  if (10 * (ids.too_long + ids.bad_ratio) > text.read) {
    log::warn(
        "over a tenth of the pairs were dropped for their lengths: check that the sides are aligned, or raise "
        "data.max_length or data.max_length_ratio");
  }
  warn_of_overlap("validation", text.valid_overlap, raw.valid().size());
  warn_of_overlap("test", text.test_overlap, raw.test().size());
  if (ids.kept < tiny_corpus && !is_fine_tuning) {
    log::warn(
        "{} pairs are too few to learn a language from nothing; fine-tuning does far better: get a model with "
        "`heed import`, and name it in training.init_from",
        ids.kept);
  }
}

}  // namespace heed
