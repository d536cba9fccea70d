#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/os/held_folder.hpp"
#include "evaluate/evaluation.hpp"
#include "experiment/outside.hpp"

namespace heed {

/// Puts models through one test set, and gathers what the report needs. Their translations are kept under `out`.
class Evaluator {
 public:
  Evaluator(const TestSet& test, const OutsideParts& outside, const CompareOptions& options, const HeldFolder& out);

  /// The first system is the baseline. The result is valid until the next call.
  ComparedSystem& add_system(const std::string& name);
  /// Measures a model as a run of the last system.
  SystemRun& add_run(const Path& model, const std::string& label, const SearchConfig& search,
                     const Overrides& overrides = {});

  /// The result has the outside parts too. It has `notes`, and then notes on what the models' settings mean.
  Comparison finish(std::vector<Setting> settings, std::vector<std::string> notes);

 private:
  std::vector<TextPair> pairs_at(std::span<const size_t> indices) const;
  void save_translations(const SystemRun& run);
  void remove_earlier_translations() const;

  const TestSet& test_;
  const OutsideParts& outside_;
  const CompareOptions& options_;
  const HeldFolder& out_;
  Comparison comparison_;
  std::vector<size_t> for_entropy_;
  std::vector<ModelConfig> shapes_;
  std::set<uint64_t> tokenizers_;
  std::set<Path> saved_;
};

}  // namespace heed
