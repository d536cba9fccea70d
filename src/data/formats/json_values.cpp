#include "data/formats/json_values.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "data/formats/formats.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Counts the lines as the parser reads them, since it tells no positions itself.
struct CountingIterator : std::iterator_traits<std::istreambuf_iterator<char>> {
  const char* at;
  int64_t* line;

  char operator*() const { return *at; }
  CountingIterator& operator++() {
    *line += *at++ == '\n' ? 1 : 0;
    return *this;
  }
  bool operator==(const CountingIterator& other) const { return at == other.at; }
};

class TreeBuilder : public nlohmann::json::json_sax_t {
 public:
  explicit TreeBuilder(JsonNode& root, int64_t first_line) : line(first_line), root_(&root) {}

  int64_t line;
  std::string fault;

  bool null() override { return add(JsonNode::Kind::other_scalar, ""); }
  bool boolean(bool value) override { return add(JsonNode::Kind::other_scalar, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return add(JsonNode::Kind::other_scalar, std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add(JsonNode::Kind::other_scalar, std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& spelling) override {
    return add(JsonNode::Kind::other_scalar, spelling);
  }
  bool binary(binary_t& /*value*/) override { return null(); }
  bool string(string_t& value) override { return add(JsonNode::Kind::string, std::move(value)); }
  bool key(string_t& name) override {
    constexpr size_t longest_key = 200;
    key_.assign(name, 0, valid_utf8_prefix(std::string_view(name).substr(0, longest_key)));
    return true;
  }
  bool start_object(size_t /*size*/) override { return add(JsonNode::Kind::object, ""); }
  bool start_array(size_t /*size*/) override { return add(JsonNode::Kind::array, ""); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) override {
    fault =
        fmt::format("not valid JSON at the record's byte {}; look for a cut, a comment or a trailing comma", position);
    return false;
  }

 private:
  bool add(JsonNode::Kind kind, std::string text) {
    constexpr int64_t most_values = 4'000'000;
    JsonNode* node = root_;
    if (!open_.empty()) {
      std::vector<JsonNode>& siblings = open_.back()->children;
      node = &siblings.emplace_back();
      node->name = open_.back()->kind == JsonNode::Kind::array ? std::to_string(siblings.size()) : key_;
    }
    node->kind = kind;
    node->text = std::move(text);
    node->line = line;
    if (!node->is_scalar()) open_.push_back(node);
    if (open_.empty()) fault = "a single value, where an object is needed";
    if (open_.size() > deepest_nesting) fault = fmt::format("nested more than {} deep", deepest_nesting);
    if (++values_ > most_values)
      fault = fmt::format("over {} values in one object; save its records as JSON Lines", most_values);
    return fault.empty();
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  JsonNode* root_;
  std::vector<JsonNode*> open_;
  std::string key_;
  int64_t values_ = 0;
};

}  // namespace

JsonValues::JsonValues(std::unique_ptr<TextStream> stream)
    : form_(form_of(stream->peek())), lines_(std::move(stream)) {}

std::string JsonValues::place() const { return fmt::format("{}, line {}", lines_.name(), record_line_); }

bool JsonValues::next(JsonNode& value) {
  if (!next_text(record_)) return false;
  value.children.clear();
  TreeBuilder builder(value, record_line_);
  const CountingIterator begin{{}, record_.data(), &builder.line};
  const CountingIterator end{{}, record_.data() + record_.size(), &builder.line};
  if (!nlohmann::json::sax_parse(begin, end, &builder)) refuse("{}, line {}: {}", name(), builder.line, builder.fault);
  return true;
}

bool JsonValues::next_text(std::string& record) {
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

JsonValues::Form JsonValues::form_of(std::string_view head) {
  head = trim(head);
  const std::string_view first_line = trim(head.substr(0, head.find('\n')));
  const bool closed =
      first_line.ends_with('}') && std::ranges::count(first_line, '{') <= std::ranges::count(first_line, '}');
  if (head.starts_with('{') && first_line != head && !closed) return Form::indented;
  const std::string_view inside = head.starts_with('[') ? trim(head.substr(1)) : "";
  return inside.starts_with('{') || inside.starts_with('[') || inside.starts_with(']') ? Form::array : Form::lines;
}

bool JsonValues::next_line() {
  position_ = 0;
  line_.clear();
  return lines_.next(line_);
}

bool JsonValues::skip_to_record() {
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
void JsonValues::take_balanced(std::string& record) {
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
  refuse("{}: a JSON object of over {} MiB; save its records as JSON Lines, or as one array", place(),
         longest_line >> 20U);
}

}  // namespace heed
