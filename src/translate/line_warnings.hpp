#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace heed {

/// Logs what happened to single lines of a file, without flooding the log when it happens to many.
class LineWarnings {
 public:
  explicit LineWarnings(std::string file) : file_(std::move(file)) {}

  /// An empty warning is ignored.
  void add(int64_t line, const std::string& warning);
  /// Says how many were held back.
  void finish() const;

 private:
  std::string file_;
  /// Warnings are counted by their words, without their numbers.
  std::map<std::string, int64_t> counts_;
  int64_t held_back_ = 0;
};

}  // namespace heed
