#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/columns.hpp"
#include "data/formats/formats.hpp"
#include "io/lines.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Gives the text of each record in a JSON Lines file, a JSON array of records, or a row of indented records.
class JsonRecords {
 public:
  explicit JsonRecords(std::unique_ptr<TextStream> stream);

  bool next(std::string& record);

  /// The last record started on this line.
  int64_t line_number() const { return record_line_; }
  std::string place() const;

 private:
  enum class Form { lines, array, indented };

  static Form form_of(std::string_view head);
  bool next_line();
  bool skip_to_record();
  void take_balanced(std::string& record);

  Form form_;
  LineReader lines_;
  std::string line_;
  size_t position_ = 0;
  bool in_array_ = false;
  int64_t record_line_ = 0;
};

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

/// Collects a record's values under dotted names, such as "translation.en". An array's items are named from 1.
class Fields : public nlohmann::json::json_sax_t {
 public:
  Row names;
  Row values;
  /// These index the values that are strings.
  std::vector<size_t> texts;
  std::string fault;
  int64_t line = 0;

  bool null() override { return add(""); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& spelling) override { return add(spelling); }
  bool binary(binary_t& /*value*/) override { return add(""); }
  bool string(string_t& value) override {
    texts.push_back(values.size());
    return add(std::move(value));
  }
  bool key(string_t& name) override {
    constexpr size_t longest_name = 200;
    name.resize(valid_utf8_prefix(std::string_view(name).substr(0, longest_name)));
    levels_.back().name = std::move(name);
    return true;
  }
  bool start_object(size_t /*size*/) override { return open(false); }
  bool start_array(size_t /*size*/) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) override {
    fault = fmt::format(
        "not valid JSON at the record's byte {}; each line must be one object, with no comment or trailing comma",
        position);
    return false;
  }

 private:
  struct Level {
    bool array;
    int items = 0;
    std::string name;
  };

  void name_item() {
    if (!levels_.empty() && levels_.back().array) levels_.back().name = std::to_string(++levels_.back().items);
  }
  bool open(bool array) {
    name_item();
    levels_.push_back({array});
    if (levels_.size() > deepest_nesting) fault = fmt::format("nested more than {} deep", deepest_nesting);
    return fault.empty();
  }
  bool close() {
    levels_.pop_back();
    return true;
  }
  bool add(std::string value) {
    constexpr size_t most_values = 10'000;
    name_item();
    std::string& name = names.emplace_back();
    for (const Level& level : levels_) name += (name.empty() ? "" : ".") + level.name;
    values.push_back(std::move(value));
    if (levels_.empty()) fault = "a single value, where an object is needed";
    if (values.size() > most_values) fault = fmt::format("over {} values; give one pair a line", most_values);
    return fault.empty();
  }

  std::vector<Level> levels_;
};

Row choose_fields(const Fields& first, const PairFile& file, const std::string& place) {
  check_names(first.names, file.config, file.languages, place);
  Columns columns = either(numbered_columns(file.config), named_columns(first.names, file.config, file.languages));

  std::vector<size_t> candidates = first.texts;
  std::erase_if(candidates, [&](size_t field) { return !names_a_language(first.names[field]); });
  if (candidates.size() < 2) candidates = first.texts;
  std::erase_if(candidates, [&](size_t field) { return first.names[field] == "id" && first.texts.size() > 2; });
  if (candidates.size() == 2) columns = with_defaults(columns, candidates);
  const size_t source = columns.source.value_or(first.names.size());
  const size_t target = columns.target.value_or(first.names.size());
  if (std::max(source, target) >= first.names.size() || source == target) {
    refuse("{}: which of the fields {} hold the pair? Set source_column and target_column", place,
           quoted_list(first.names));
  }
  Row wanted{first.names[source], first.names[target]};
  if (file.notices) log::info("{}: source and target are {}", place, quoted_list(wanted));
  return wanted;
}

bool next_fields(JsonRecords& records, Fields& fields) {
  std::string record;
  if (!records.next(record)) return false;
  fields = Fields();
  fields.line = records.line_number();
  if (!nlohmann::json::sax_parse(record, &fields)) refuse("{}: {}", records.place(), fields.fault);
  return true;
}

}  // namespace

bool looks_like_json_lines(std::string_view head) {
  const std::string_view first_line = trim(head.substr(0, head.find('\n')));
  if (head.starts_with("[\"")) return first_line.ends_with(']');
  return head.starts_with('{') && head.find('"') != std::string_view::npos &&
         (first_line.ends_with('}') || first_line == head);
}

void read_json_lines(PairFile file, const PairSink& sink) {
  constexpr size_t records_to_judge_by = 20;
  const std::string name = file.stream->name();
  JsonRecords records(std::move(file.stream));
  std::vector<Fields> first;
  for (Fields fields; first.size() < records_to_judge_by && next_fields(records, fields);) first.push_back(fields);
  if (first.empty()) return;
  const Fields& fullest =
      *std::ranges::max_element(first, {}, [](const Fields& fields) { return fields.texts.size(); });
  const Row wanted = choose_fields(fullest, file, fmt::format("{}, line {}", name, fullest.line));

  bool warn = file.notices;
  const auto value_of = [&](Fields& fields, const std::string& field) -> std::string {
    const auto found = std::ranges::find(fields.names, field);
    if (found != fields.names.end()) return std::move(fields.values[found - fields.names.begin()]);
    if (warn) log::warn("{}, line {}: no field \"{}\", so that side is empty", name, fields.line, field);
    warn = false;
    return {};
  };
  const auto take = [&](Fields& fields) {
    TextPair pair{value_of(fields, wanted[0]), value_of(fields, wanted[1]), fields.line};
    sink(pair);
  };
  for (Fields& fields : first) take(fields);
  for (Fields fields; next_fields(records, fields);) take(fields);
}

}  // namespace heed
