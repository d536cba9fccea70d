#include "train/memory.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "models/shape.hpp"
#include "train/train_step.hpp"

namespace heed {
namespace {

constexpr double mebibyte = 1 << 20;

struct Saving {
  const char* setting;
  void (*halve)(Workload&);
};

void halve(int& value, int multiple = 1) { value = std::max(value / 2 / multiple, 1) * multiple; }

const std::vector<Saving>& savings() {
  static const std::vector<Saving> all{
      {"model.dim",
       [](Workload& work) {
         ModelConfig& model = work.config.model;
         halve(model.dim, 2 * model.encoder.heads * model.decoder.heads);
       }},
      {"model.encoder.layers", [](Workload& work) { halve(work.config.model.encoder.layers); }},
      {"model.decoder.layers", [](Workload& work) { halve(work.config.model.decoder.layers); }},
      {"model.encoder.ffn_dim", [](Workload& work) { halve(work.config.model.encoder.ffn_dim); }},
      {"model.decoder.ffn_dim", [](Workload& work) { halve(work.config.model.decoder.ffn_dim); }},
      {"model.max_positions", [](Workload& work) { halve(work.config.model.max_positions); }},
      {"tokenizer.size",
       [](Workload& work) {
         halve(work.vocabulary.source_size);
         halve(work.vocabulary.target_size);
       }},
      {"training.batch_tokens", [](Workload& work) { halve(work.config.training.batch_tokens); }},
      {"training.shard_tokens",
       [](Workload& work) {
         TrainingConfig& training = work.config.training;
         if (work.on_card && training.shard_tokens == 0) training.shard_tokens = training.batch_tokens;
         if (training.shard_tokens > 0) halve(training.shard_tokens);
       }},
      {"data.max_length", [](Workload& work) { halve(work.longest); }},
      {"--threads", [](Workload& work) { halve(work.threads); }},
  };
  return all;
}

std::string best_savings(const Workload& work, double needed) {
  std::vector<std::pair<double, const char*>> outcomes;
  for (const Saving& saving : savings()) {
    Workload smaller = work;
    saving.halve(smaller);
    outcomes.emplace_back(smaller.bytes_needed(), saving.setting);
  }
  std::ranges::stable_sort(outcomes, {}, &std::pair<double, const char*>::first);
  std::string names = outcomes[0].second;
  for (const size_t rank : {1, 2}) {
    if (outcomes[rank].first < 0.9 * needed) names += fmt::format(" or {}", outcomes[rank].second);
  }
  return names;
}

}  // namespace

double Workload::bytes_needed() const {
  constexpr double program_and_text = 40 * mebibyte;
  const double validation_copy = sizeof(float) * static_cast<double>(parameters_of(config.model, vocabulary).count());
  return TrainStep::memory_needed(config, vocabulary, threads, longest, on_card) + validation_copy + program_and_text;
}

void check_memory(const Workload& work, double limit) {
  const double needed = work.bytes_needed();
  if (needed <= limit) return;
  refuse("this run needs about {} of {}memory, and can have at most {}; lower {}", format_bytes(needed),
         work.on_card ? "the card's " : "", format_bytes(limit), best_savings(work, needed));
}

std::string format_bytes(double bytes) {
  const double mebibytes = bytes / mebibyte;
  return mebibytes < 1024 ? fmt::format("{:.0f} MiB", mebibytes) : fmt::format("{:.1f} GiB", mebibytes / 1024);
}

}  // namespace heed
