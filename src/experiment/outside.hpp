#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "evaluate/evaluation.hpp"
#include "experiment/options.hpp"
#include "report/comparison.hpp"

namespace heed {

/// Reads `NAME=FILE,FILE...`. `option` names it in a message.
NamedFiles parse_named_files(const std::string& text, std::string_view option);

/// Names files or folders by the ends of their paths.
std::vector<std::string> names_of(std::span<const Path> paths);

/// Holds the files that a comparison's options name: a test set, other systems' translations, and scores of sentences.
/// They are read and checked first, so that a fault need not wait for the work on the models.
class OutsideParts {
 public:
  explicit OutsideParts(const CompareOptions& options);

  /// There is one only if the options name references. Without a source it has no lines.
  const std::optional<TestSet>& test() const { return test_; }
  /// Checks the translations against the test set, which may be a config's, and reads the rest. Call it once, first.
  void prepare_for(const TestSet& test);

  /// Returns a comparison that has no system yet.
  Comparison start(const TestSet& test) const;
  /// Adds the outside systems after those that are there, and then the scores.
  void add_to(Comparison& comparison) const;

 private:
  const CompareOptions& options_;
  std::optional<TestSet> test_;
  std::vector<ComparedSystem> systems_;
  std::vector<OutsideScores> scores_;
  BleuTokenizer tokenizer_ = BleuTokenizer::v13a;
  std::optional<WordCounts> words_;
};

}  // namespace heed
