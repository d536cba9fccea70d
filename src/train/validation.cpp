#include "train/validation.hpp"

#include <cmath>

#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "metrics/pitfalls.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

std::string sample_text(std::string_view line) {
  constexpr size_t longest = 240;
  const std::string text = clean_text(line);
  return text.size() <= longest ? text : text.substr(0, character_start(text, longest)) + "...";
}

ProgressCallback within(const ProgressCallback& whole, double from, double to) {
  return [&whole, from, to](double share) { whole(std::lerp(from, to, share)); };
}

}  // namespace

Validator::Validator(const Preparation& prepared, const Device& device, int threads)
    : prepared_(prepared),
      device_(device),
      threads_(threads),
      bleu_tokenizer_(pick_bleu_tokenizer(prepared.validation.references)) {
  if (prepared.config.training.metric != ValidationMetric::bleu) return;
  if (const auto pitfall = short_lines_pitfall(prepared.validation.references[0], "validation set", bleu_tokenizer_)) {
    log::warn("{}. To pick the best model by it, set training.metric to chrf", *pitfall);
  }
}

ValidationScores Validator::run(const DeviceBuffer& weights, int64_t step, const ProgressCallback& on_progress) {
  const Stopwatch clock;
  const Config& config = prepared_.config;
  const Tokenizers& tokenizers = prepared_.corpus.tokenizers();
  const TestSet& set = prepared_.validation;
  DeviceWeightSource source(weights);
  const TextTranslator translator(config, tokenizers,
                                  {std::make_shared<InferenceModel>(config.model, tokenizers.shape(), source,
                                                                    Precision::float32, device_, threads_)},
                                  threads_);

  constexpr double loss_share = 0.1;
  ValidationScores scores{.step = step};
  scores.loss = measure_loss(translator, set, {first_, within(on_progress, 0, loss_share)});
  if (!std::isfinite(scores.loss)) return scores;
  const std::vector<std::string> hypotheses =
      translate_set(translator, set, {.search = config.decoding, .checks_output = false},
                    {first_, within(on_progress, loss_share, 1)});
  scores.bleu = Bleu({.tokenizer = bleu_tokenizer_}).corpus_score(hypotheses, set.references);
  scores.chrf = Chrf().corpus_score(hypotheses, set.references);

  log::info("validation at step {}: loss {:.3f}, BLEU {:.2f}, chrF {:.2f} ({:.1f} s)", step, scores.loss, scores.bleu,
            scores.chrf, clock.seconds());
  log_samples(hypotheses);
  first_ = false;
  return scores;
}

void Validator::log_samples(std::span<const std::string> hypotheses) const {
  const TestSet& set = prepared_.validation;
  const size_t samples = std::min<size_t>(3, hypotheses.size());
  for (size_t sample = 0; sample < samples; ++sample) {
    const size_t index = sample * hypotheses.size() / samples;
    log::info("  source     {}", sample_text(set.lines[index].text));
    if (first_) log::info("  reference  {}", sample_text(set.references[0][index]));
    log::info("  output     {}", sample_text(hypotheses[index]));
  }
}

}  // namespace heed
