#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/formats/formats.hpp"

namespace heed {

/// Cuts a page, or a stretch of HTML within another format.
class HtmlPage final : public Cut {
 public:
  HtmlPage(const Source& source, Passages& passages, Stretch part);

  std::string put_back() override;
  void add_edits(Edits& edits) const;

 private:
  class Reader;
  struct Placed {
    const Passage* passage;
    Stretch stretch;
  };

  std::string escaped(std::string_view text, bool is_attribute) const;

  const Source& source_;
  std::vector<Placed> blocks_;
  /// These stretches include the quotes.
  std::vector<Placed> attributes_;
  /// These set the language.
  std::vector<std::pair<Stretch, std::string>> settings_;
  /// A page in ASCII that declares no encoding may be read in any, so it stays in ASCII.
  bool stays_ascii_ = false;
};

/// Tells whether the text of an element with this name, in small letters, is left as it is.
bool is_untranslated_element(std::string_view name);

}  // namespace heed
