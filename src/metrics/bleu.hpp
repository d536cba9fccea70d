#pragma once

#include <array>

#include "metrics/bleu_tokenizers.hpp"
#include "metrics/metric.hpp"

namespace heed {

struct BleuOptions {
  BleuTokenizer tokenizer = BleuTokenizer::v13a;
  bool lowercase = false;
  /// This leaves out the n-gram orders that the hypothesis is too short for, as scoring a single sentence needs.
  bool effective_order = false;
};

/// Computes BLEU (Papineni et al. 2002), with the exponential smoothing of NIST's mteval:
///   BLEU = brevity_penalty * (p1 * p2 * p3 * p4) ^ (1 / 4), where pn is the precision of n-grams
///   brevity_penalty = min(1, exp(1 - reference_length / hypothesis_length))
class Bleu : public Metric {
 public:
  static constexpr int max_order = 4;

  struct Details {
    double score = 0;
    /// These are in percent, for 1-grams to 4-grams.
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
