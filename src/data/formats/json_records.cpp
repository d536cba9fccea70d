#include "data/formats/json_records.hpp"

#include "base/error.hpp"
#include "io/text_stream.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {

JsonRecords::JsonRecords(std::unique_ptr<TextStream> stream)
    : form_(form_of(stream->peek())), lines_(std::move(stream)) {}

std::string JsonRecords::place() const { return fmt::format("{}, line {}", lines_.name(), record_line_); }

bool JsonRecords::next(std::string& record) {
  if (form_ == Form::lines) {
    bool found = lines_.next(record);
    while (found && is_blank(record)) found = lines_.next(record);
    record_line_ = lines_.line_number();
    return found;
  }
  const bool found = skip_to_record();
  record_line_ = lines_.line_number();
  if (found) take_balanced(record);
  if (!found && in_array_) refuse("{}: the file ends before its array does, so it was cut short", place());
  return found;
}

JsonRecords::Form JsonRecords::form_of(std::string_view head) {
  head = trim(head);
  if (trim(head.substr(0, head.find('\n'))) == "{") return Form::indented;
  const std::string_view inside = head.starts_with('[') ? trim(head.substr(1)) : "";
  return inside.starts_with('{') || inside.starts_with('[') || inside.starts_with(']') ? Form::array : Form::lines;
}

bool JsonRecords::next_line() {
  position_ = 0;
  line_.clear();
  return lines_.next(line_);
}

bool JsonRecords::skip_to_record() {
  while (true) {
    position_ = line_.find_first_not_of(" \t\r,", position_);
    if (position_ == std::string::npos) {
      if (!next_line()) return false;
    } else if (form_ == Form::array && line_[position_] == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
      ++position_;
    } else {
      return true;
    }
  }
}

// Only finds where the record ends. What is wrong with it is for the parser to say.
void JsonRecords::take_balanced(std::string& record) {
  record.clear();
  bool in_string = false;
  bool escaped = false;
  int64_t depth = 0;
  while (record.size() <= longest_line) {
    while (position_ < line_.size()) {
      const char byte = line_[position_++];
      record += byte;
      if (!in_string && (byte == '{' || byte == '[')) ++depth;
      if (!in_string && (byte == '}' || byte == ']')) --depth;
      if (depth <= 0) return;
      in_string = in_string != (byte == '"' && !escaped);
      escaped = byte == '\\' && !escaped;
    }
    if (in_string || !next_line()) return;
    record += '\n';
  }
}

}  // namespace heed
