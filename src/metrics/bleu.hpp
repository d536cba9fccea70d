#pragma once

#include <array>

#include "metrics/bleu_tokenizers.hpp"
#include "metrics/metric.hpp"

namespace heed {

struct BleuOptions {
  BleuTokenizer tokenizer = BleuTokenizer::v13a;
  bool lowercase = false;
  /// Leave out the n-gram orders that the hypothesis is too short for. For scoring single sentences.
  bool effective_order = false;
};

/// BLEU (Papineni et al. 2002), with the exponential smoothing of NIST's mteval.
class Bleu : public Metric {
 public:
  static constexpr int max_order = 4;

  struct Details {
    double score = 0;
    /// In percent, for 1-grams to 4-grams.
    std::array<double, max_order> precisions{};
    double brevity_penalty = 0;
    double hypothesis_length = 0;
    double reference_length = 0;
  };

  explicit Bleu(BleuOptions options = {}) : options_(options) {}

  std::string name() const override { return "BLEU"; }
  double score(const Statistics& total) const override { return details(total).score; }
  Details details(const Statistics& total) const;

 private:
  std::string settings() const override;
  Statistics measure(std::string_view hypothesis, std::span<const std::string_view> references) const override;

  BleuOptions options_;
};

}  // namespace heed
