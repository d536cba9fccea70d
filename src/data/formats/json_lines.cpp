#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/column_names.hpp"
#include "data/formats/json_records.hpp"
#include "data/formats/language_data.hpp"
#include "data/formats/row_languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

// Columns such as "train.source" and "train.target" choose one of a file's lists.
void enter_named_part(JsonNode& value, CorpusConfig& config) {
  for (size_t dot = config.source_column.find('.'); dot != std::string::npos; dot = config.source_column.find('.')) {
    const std::string prefix = config.source_column.substr(0, dot + 1);
    const auto part = std::ranges::find(value.children, prefix.substr(0, dot), &JsonNode::name);
    if (part == value.children.end() || part->is_scalar() || !config.target_column.starts_with(prefix) ||
        find_field(value, config.source_column) != nullptr) {
      return;
    }
    value = JsonNode(std::move(*part));
    config.source_column.erase(0, prefix.size());
    config.target_column.erase(0, prefix.size());
  }
}

/// Refuses to join lists that their keys set apart, such as "train" and "test", or "en-de" and "en-fr".
class PartCheck {
 public:
  void check(const JsonPath& record, const RecordLayout& layout, const std::string& name) {
    if (layout.depth == 0 || record[record.size() - 2] == last_list_) return;
    last_list_ = record[record.size() - 2];
    std::string keys;
    std::string parts;
    for (size_t depth = 1; depth + 1 < record.size(); ++depth) {
      if (record[depth - 1]->kind == JsonNode::Kind::array) continue;
      keys += record[depth]->name + '.';
      if (sets_apart(record[depth]->name)) parts += record[depth]->name + '.';
    }
    if (first_keys_.empty()) {
      first_keys_ = keys;
      first_parts_ = parts;
    }
    if (parts == first_parts_ || parts.empty() || first_parts_.empty()) return;
    refuse(
        "{0}, line {1}: both \"{2}\" and \"{3}\" hold pairs. To choose one, set source_column to \"{4}{5}\" and "
        "target_column to \"{4}{6}\"",
        name, record.back()->line, first_keys_.substr(0, first_keys_.size() - 1), keys.substr(0, keys.size() - 1),
        first_keys_, layout.fields[layout.columns.source], layout.fields[layout.columns.target]);
  }

 private:
  static bool sets_apart(const std::string& key) {
    constexpr std::array splits{"train", "training", "dev", "devtest", "val", "valid", "validation", "eval", "test"};
    const std::string word = folded(key.substr(0, key.find_first_of("_- 0123456789")));
    return std::ranges::count(splits, word) > 0 || (word.size() == 2 && !language_coded(key).empty()) ||
           !read_column_name(key, {}).language.empty();
  }

  const JsonNode* last_list_ = nullptr;
  std::string first_keys_;
  std::string first_parts_;
};

std::vector<JsonNode> first_values(JsonValues& values) {
  constexpr int64_t most_lines = 100'000;
  std::vector<JsonNode> first;
  for (JsonNode value; first.size() < rows_to_judge_by && values.next(value);) {
    first.push_back(std::exchange(value, {}));
    if (first.size() > 1 && first.back().line > most_lines) break;
  }
  return first;
}

}  // namespace

bool looks_like_json_lines(std::string_view head) {
  const std::string_view first_line = trim(head.substr(0, head.find('\n')));
  if (head.starts_with("[\"")) return first_line.ends_with(']');
  if (head.find('"') == std::string_view::npos) return false;
  if (head.starts_with('[')) return first_line == "[" || first_line == "[{" || head.starts_with("[{\"");
  return head.starts_with('{') &&
         (first_line.ends_with('}') || first_line.ends_with('{') || first_line.ends_with('[') || first_line == head);
}

void read_json_lines(PairFile file, const PairSink& sink) {
  JsonValues values(std::move(file.stream));
  const std::string& name = values.name();
  std::vector<JsonNode> first = first_values(values);
  if (first.empty()) return;
  if (first.size() == 1) {
    enter_named_part(first[0], file.config);
    turn_columns_into_records(first[0], file, name);
  }
  RecordLayout layout = find_records(first, file, name);
  ColumnChoice& columns = layout.columns;
  RowLanguages languages(columns, Rows(layout.sample).subspan(layout.skipped), standard_tags(file.languages));
  if (file.notices)
    log::info("{}: source and target are {}", name,
              quoted_list({layout.fields[columns.source], layout.fields[columns.target]}));

  bool warn = file.notices;
  const auto side = [&](const JsonNode& record, size_t field) {
    const JsonNode* found = find_field(record, layout.fields[field]);
    if (found == nullptr && std::exchange(warn, false))
      log::warn("{}, line {}: no field \"{}\", so that side is empty", name, record.line, layout.fields[field]);
    return found == nullptr ? std::string() : found->text;
  };
  PartCheck parts;
  size_t records = 0;
  const std::function<void(const JsonPath&)> take = [&](const JsonPath& record) {
    if (records++ < layout.skipped) return;
    parts.check(record, layout, name);
    const auto code = [&](std::optional<size_t> field) {
      return field ? inherited_field(record, layout.fields[*field]) : "";
    };
    TextPair pair{side(*record.back(), columns.source), side(*record.back(), columns.target), record.back()->line};
    if (languages.fit(pair, code(columns.codes.source), code(columns.codes.target))) sink(pair);
  };
  for (const JsonNode& value : first) for_each_record(value, layout, take);
  for (JsonNode value; values.next(value);) for_each_record(value, layout, take);
  languages.finish(name, file.notices);
}

}  // namespace heed
