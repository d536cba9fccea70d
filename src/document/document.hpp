#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"
#include "document/formats/formats.hpp"
#include "document/passage_lines.hpp"

namespace heed {

struct DocumentFormat {
  std::string_view name;
  /// These are the endings of its files' names, each followed by a space.
  std::string_view endings;
  Cutter* cut;
  /// If a file can declare its encoding, the group of this pattern finds the name.
  const char* encoding_pattern = nullptr;
  /// A format that is not text gets the file's bytes, and numbers its passages as paragraphs.
  bool is_text = true;
};

/// The first is `lines`.
std::span<const DocumentFormat> document_formats();
/// Throws InputError for an unknown name.
const DocumentFormat& format_called(std::string_view name);
/// Goes by the ending, before any such as ".gz". Returns null for a name that tells nothing.
const DocumentFormat* format_of_file(const Path& name);

struct DocumentOptions {
  /// Messages call the document this.
  std::string name;
  /// An empty language is unknown.
  Languages languages;
  /// If this is empty, the file's own mark or declaration decides, and UTF-8 is the default.
  std::string encoding;
};

/// Holds a document that has been cut into passages.
class Document {
 public:
  /// Throws InputError if the document is malformed, too large, or in the wrong language.
  Document(std::string bytes, const DocumentFormat& format, const DocumentOptions& options);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const DocumentFormat& format() const { return format_; }
  /// Pass these to translate_passages().
  std::vector<Passage*> passages();
  /// Returns the start of the text that is to be translated.
  std::string sample() const;
  /// Returns the translated file. Text is in UTF-8, with the line ends and the byte-order mark that it had.
  std::string put_back();

 private:
  void decode(const DocumentFormat& format, const DocumentOptions& options);

  const DocumentFormat& format_;
  std::string text_;
  bool has_mark_ = false;
  std::string_view line_end_ = "\n";
  std::optional<Source> source_;
  Passages passages_;
  std::unique_ptr<Cut> cut_;
};

}  // namespace heed
