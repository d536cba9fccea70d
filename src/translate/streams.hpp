#pragma once

#include <string>

#include "translate/formats.hpp"
#include "translate/translator.hpp"

// These take a window of lines at a time, so a file may be of any length. The path "-" is standard input or output.
namespace heed {

struct TranslateFiles {
  Path input = "-";
  Path output = "-";
  std::string encoding;
  OutputFormat format = OutputFormat::text;
  /// Every translation must begin with `prefix`, or with its own line of `prefix_file`.
  std::string prefix;
  Path prefix_file;
};

/// Takes the lines that are waiting, and never waits for more. Shows a prompt or progress on a terminal.
void translate_file(const TextTranslator& translator, const DecodeOptions& options, const TranslateFiles& files);

struct ScoreFiles {
  Path source;
  Path target;
  Path output = "-";
  std::string encoding;
  OutputFormat format = OutputFormat::text;
  bool token_scores = false;
};

void score_files(const TextTranslator& translator, const ScoreFiles& files);

}  // namespace heed
