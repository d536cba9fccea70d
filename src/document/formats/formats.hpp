#pragma once

#include <memory>
#include <string>

#include "document/passage.hpp"
#include "document/source.hpp"

// A format is one function, which cuts a document into passages. It throws InputError for a malformed document.
namespace heed {

/// Remembers how a document was cut. Its Source and its Passages outlive it.
class Cut {
 public:
  virtual ~Cut() = default;
  /// Returns the document with the passages' translations. All else stays as it was.
  virtual std::string put_back() = 0;
};

using Cutter = std::unique_ptr<Cut>(const Source& source, Passages& passages);

Cutter cut_docx, cut_html, cut_json, cut_lines, cut_markdown, cut_po, cut_srt, cut_text, cut_vtt, cut_xliff;

template <typename Format>
std::unique_ptr<Cut> make_cut(const Source& source, Passages& passages) {
  return std::make_unique<Format>(source, passages);
}

}  // namespace heed
