#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/lines.hpp"

namespace heed {

/// A JSON value that keeps its members' order and its line.
struct JsonNode {
  enum class Kind : uint8_t { string, other_scalar, array, object };

  Kind kind = Kind::object;
  /// This is the member's key, or the item's number from 1.
  std::string name;
  /// This is a string's value, or another scalar's spelling. It is empty for null.
  std::string text;
  std::vector<JsonNode> children;
  /// An array or an object starts on this line.
  int64_t line = 0;

  bool is_scalar() const { return kind < Kind::array; }
};

/// Reads the outermost values of a JSON Lines file, of a JSON array, or of a row of indented objects.
class JsonValues {
 public:
  explicit JsonValues(std::unique_ptr<TextStream> stream);

  /// Returns false at the end. Faults throw InputError with the file and the line.
  bool next(JsonNode& value);

  const std::string& name() const { return lines_.name(); }

 private:
  enum class Form { lines, array, indented };

  static Form form_of(std::string_view head);
  std::string place() const;
  bool next_text(std::string& record);
  bool next_line();
  bool skip_to_record();
  void take_balanced(std::string& record);

  Form form_;
  LineReader lines_;
  std::string record_;
  std::string line_;
  size_t position_ = 0;
  bool in_array_ = false;
  int64_t record_line_ = 0;
};

}  // namespace heed
