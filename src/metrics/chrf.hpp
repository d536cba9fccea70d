#pragma once

#include "metrics/metric.hpp"

namespace heed {

struct ChrfOptions {
  /// Word n-grams up to this order count beside the character n-grams: 0 for chrF, 2 for chrF++.
  int word_order = 0;
  bool lowercase = false;
};

/// Computes the F2 score of character 1-grams to 6-grams (Popović 2015 and 2017):
///   chrF = 100 * 5 P R / (4 P + R), where precision P and recall R are means over the orders
class Chrf : public Metric {
 public:
  explicit Chrf(ChrfOptions options = {}) : options_(options) {}

  std::string name() const override;
  double score(const Statistics& total) const override;

 private:
  std::string settings() const override;
  Statistics measure(std::string_view hypothesis, std::span<const std::string_view> references) const override;

  ChrfOptions options_;
};

}  // namespace heed
