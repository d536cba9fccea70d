#pragma once

#include "metrics/metric.hpp"

namespace heed {

struct TerOptions {
  bool lowercase = true;
};

/// Computes the translation edit rate (Snover et al. 2006), over words split at white space:
///   TER = 100 * (insertions + deletions + substitutions + shifts) / mean reference length
/// Lower is better, and it can pass 100.
class Ter : public Metric {
 public:
  explicit Ter(TerOptions options = {}) : options_(options) {}

  std::string name() const override { return "TER"; }
  double score(const Statistics& total) const override;

 private:
  std::string settings() const override;
  Statistics measure(std::string_view hypothesis, std::span<const std::string_view> references) const override;

  TerOptions options_;
};

}  // namespace heed
