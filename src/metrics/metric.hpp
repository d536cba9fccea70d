#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

/// references[r][i] is the r-th reference translation of sentence i.
using References = std::vector<std::vector<std::string>>;

/// These counts add up over sentences. A score is a function of their sum, so resampling needs no text.
using Statistics = std::vector<double>;

void add_to(Statistics& total, const Statistics& part);
Statistics sum(std::span<const Statistics> sentences);

class CorpusScore {
 public:
  virtual ~CorpusScore() = default;
  /// Scores the sentences whose statistics sum to `total`.
  virtual double score(const Statistics& total) const = 0;
};

/// Each sentence has an amount and a weight, such as its loss and its pieces, or a rating and 1.
class WeightedMean final : public CorpusScore {
 public:
  double score(const Statistics& total) const override { return total[0] / total[1]; }
};

/// Scores a corpus of UTF-8 text exactly as sacreBLEU does, in percent and never as NaN. It is safe to share between
/// threads.
class Metric : public CorpusScore {
 public:
  /// Returns the name that sacreBLEU prints: BLEU, chrF2, chrF2++ or TER.
  virtual std::string name() const = 0;
  /// Gives the settings in sacreBLEU's notation, such as
  /// "nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:heed-0.1.0".
  std::string signature(size_t reference_count) const;

  /// Returns an entry for each sentence. Throws InputError if there is no sentence or reference, or the counts differ.
  std::vector<Statistics> statistics(std::span<const std::string> hypotheses, const References& references) const;

  double corpus_score(std::span<const std::string> hypotheses, const References& references) const {
    return score(sum(statistics(hypotheses, references)));
  }

 private:
  virtual std::string settings() const = 0;
  virtual Statistics measure(std::string_view hypothesis, std::span<const std::string_view> references) const = 0;
};

}  // namespace heed
