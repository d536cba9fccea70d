#pragma once

#include <string>
#include <vector>

#include "document/formats/formats.hpp"
#include "document/formats/xml_tree.hpp"

namespace heed {

/// Cuts one part of a Word document that has paragraphs, such as its body or a header.
class WordPart final : public Cut {
 public:
  WordPart(const Source& source, Passages& passages);

  std::string put_back() override;

 private:
  struct Paragraph {
    const Passage* passage;
    Stretch stretch;
    /// These are the usual properties of its text.
    std::string properties;
  };
  class Reader;

  void visit(const XmlNode& node, Passages& passages);
  std::string written(const Paragraph& paragraph, const Edits& edits) const;

  const Source& source_;
  /// WordprocessingML's elements have this prefix, which is nearly always "w:".
  std::string prefix_;
  /// A paragraph comes after those of the text boxes within it.
  std::vector<Paragraph> paragraphs_;
};

}  // namespace heed
