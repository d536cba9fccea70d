#pragma once

#include <string>

#include "document/document.hpp"
#include "translate/translator.hpp"

namespace heed {

struct DocumentFiles {
  /// The path "-" is standard input or output.
  Path input = "-";
  Path output = "-";
  /// In a folder, this is for the files of text whose names tell no other format, and may be null.
  const DocumentFormat* format = nullptr;
  std::string encoding;
};

/// Translates a document's passages, and puts them back. `asked` is as a SourceLine's languages.
std::string translated(Document& document, const TextTranslator& translator, DecodeOptions options,
                       const Languages& asked, const ProgressCallback& on_progress);

/// Reads all of a file, or of standard input. Refuses one that is over the limit for a document.
std::string read_document(const Path& path);

/// Translates one file, and logs its warnings. The output changes only if all went well.
void translate_document(const TextTranslator& translator, const DecodeOptions& options, const DocumentFiles& files);

/// Translates the documents of a folder and of those within it, and copies its other files. It goes on past a file that
/// fails, and throws at the end.
void translate_folder(const TextTranslator& translator, const DecodeOptions& options, const DocumentFiles& folders);

}  // namespace heed
