#include "train/record.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "io/json.hpp"

namespace heed {
namespace {

/// Older checkpoints lack this key.
constexpr const char* first_loss_key = "first_loss";

/// The keys are part of the checkpoint format.
template <typename Record, typename Visit>
void for_each_field(Record& record, const Visit& visit) {
  visit("step", record.step);
  visit("tokens", record.tokens);
  visit("training_seconds", record.training_seconds);
  visit("learning_rate", record.learning_rate);
  visit("clock_seconds", record.clock_seconds);
  visit("clock_at_first_step", record.clock_at_first_step);
  visit("interval_tokens", record.interval.tokens);
  visit("interval_loss", record.interval.total_loss);
  visit("interval_seconds", record.interval.seconds);
  visit("validated_step", record.validated_step);
  visit("best_step", record.best.step);
  visit("best_loss", record.best.loss);
  visit("best_bleu", record.best.bleu);
  visit("best_chrf", record.best.chrf);
  visit("validations_since_best", record.validations_since_best);
  visit("corpus_fingerprint", record.corpus_fingerprint);
  visit("validation_fingerprint", record.validation_fingerprint);
}

}  // namespace

bool ValidationScores::beat(const ValidationScores& other, ValidationMetric metric) const {
  if (other.step < 0) return true;
  if (metric == ValidationMetric::bleu && bleu != other.bleu) return bleu > other.bleu;
  if (metric == ValidationMetric::chrf && chrf != other.chrf) return chrf > other.chrf;
  return loss < other.loss;
}

std::string RunRecord::to_json() const {
  OrderedJson object;
  for_each_field(*this, [&](const char* key, auto value) { object[key] = value; });
  object[first_loss_key] = first_loss;
  return json_text(object);
}

RunRecord RunRecord::from_json(std::string_view text) {
  const OrderedJson object = OrderedJson::parse(text, nullptr, /*allow_exceptions=*/false);
  RunRecord record;
  for_each_field(record, [&](const char* key, auto& value) {
    const auto found = object.find(key);
    if (found == object.end() || !found->is_number()) refuse("a stored record has no number named \"{}\"", key);
    found->get_to(value);
  });
  if (const auto found = object.find(first_loss_key); found != object.end() && found->is_number()) {
    found->get_to(record.first_loss);
  }
  if (record.step < 0) refuse("a checkpoint holds the impossible step {}", record.step);
  return record;
}

}  // namespace heed
