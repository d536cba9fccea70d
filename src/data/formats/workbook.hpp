#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "data/formats/column_contents.hpp"
#include "data/formats/xml_parser.hpp"

namespace heed {

/// Reads the cells of an .xlsx file, which is a zip file of XML parts (ECMA-376). A fault throws InputError.
class Workbook {
 public:
  struct Sheet {
    std::string name;
    /// This part of the zip file holds its cells.
    std::string part;
    bool hidden = false;
  };

  Workbook(std::string_view bytes, std::string name);

  const std::vector<Sheet>& sheets() const { return sheets_; }
  /// Passes on each row that has any text. A formula gives the value that was saved with it.
  void read_rows(const Sheet& sheet, const std::function<void(NumberedRow)>& take) const;

 private:
  void parse(const std::string& part, XmlHandler&& handler) const;

  std::string name_;
  int64_t packed_size_;
  std::map<std::string, std::string> parts_;
  std::vector<Sheet> sheets_;
  /// A cell of text holds only its number in this list.
  std::vector<std::string> shared_strings_;
};

}  // namespace heed
