#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "translate/options.hpp"

namespace heed {

/// Logs what happened to single lines of a file, without flooding the log when it happens to many.
class LineWarnings {
 public:
  /// `unit` is what the file's numbers count.
  explicit LineWarnings(std::string file, const char* unit = "line") : file_(std::move(file)), unit_(unit) {}

  /// An empty warning is ignored.
  void add(int64_t line, const std::string& warning);
  void add(int64_t line, const TranslatedLine& translation);
  /// Counts the lines that had any, and those that came from a memory.
  void finish() const;

 private:
  std::string file_;
  const char* unit_;
  /// Warnings are counted by their words, without their numbers and what they quote.
  std::map<std::string, int64_t> counts_;
  int64_t held_back_ = 0;
  int64_t lines_ = 0;
  int64_t last_line_ = -1;
  int64_t from_memory_ = 0;
};

}  // namespace heed
