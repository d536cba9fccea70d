#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

/// references[r][i] is the r-th reference translation of sentence i.
using References = std::vector<std::vector<std::string>>;

/// Counts that add up over sentences. A score is a function of their sum, so resampling needs no text.
using Statistics = std::vector<double>;

void add_to(Statistics& total, const Statistics& part);
Statistics sum(std::span<const Statistics> sentences);

/// A corpus-level score of UTF-8 text, equal to sacreBLEU's. Safe to share between threads.
class Metric {
 public:
  virtual ~Metric() = default;

  /// As sacreBLEU prints it: BLEU, chrF2, chrF2++ or TER.
  virtual std::string name() const = 0;
  /// The settings in sacreBLEU's notation, such as "nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:heed-0.1.0".
  std::string signature(size_t reference_count) const;

  /// One entry a sentence. Throws InputError if there is no sentence or reference, or if the counts differ.
  std::vector<Statistics> statistics(std::span<const std::string> hypotheses, const References& references) const;
  /// The score, in percent, of the sentences whose statistics sum to `total`. Never NaN.
  virtual double score(const Statistics& total) const = 0;

  double corpus_score(std::span<const std::string> hypotheses, const References& references) const {
    return score(sum(statistics(hypotheses, references)));
  }

 private:
  virtual std::string settings() const = 0;
  virtual Statistics measure(std::string_view hypothesis, std::span<const std::string_view> references) const = 0;
};

}  // namespace heed
