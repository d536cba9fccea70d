#pragma once

#include <string>

#include "report/attention_files.hpp"
#include "translate/translator.hpp"

namespace heed {

struct AttentionRequest {
  /// The source is one sentence, or a file of them. Each may come with its translation; otherwise the model makes one.
  std::string text;
  std::string target_text;
  Path input = "-";
  Path target_file;
  std::string encoding;
  /// Its extension picks the format.
  Path output;
  AttentionChoice choice;
  size_t limit = 50;
};

/// Refuses an output name that does not end in .html, .svg or .json.
void check_attention_output(const Path& output);

void write_attention(const TextTranslator& translator, const SearchConfig& search, const AttentionRequest& request);

}  // namespace heed
