#include "data/formats/json_records.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/error.hpp"
#include "data/formats/column_names.hpp"
#include "data/formats/table_layout.hpp"

namespace heed {
namespace {

constexpr size_t most_record_values = 10'000;
constexpr size_t most_field_names = 1000;

bool is_array(const JsonNode& node) { return node.kind == JsonNode::Kind::array; }

bool is_list_of_records(const JsonNode& node) {
  return is_array(node) && !std::ranges::all_of(node.children, &JsonNode::is_scalar);
}

/// Calls `visit` with the path of each array and object, outermost first, and goes inside those for which it is true.
template <typename Visit>
void walk(JsonPath& path, const Visit& visit) {
  if (!visit(path)) return;
  for (const JsonNode& child : path.back()->children) {
    if (child.is_scalar()) continue;
    path.push_back(&child);
    walk(path, visit);
    path.pop_back();
  }
}

template <typename Visit>
void walk_all(const std::vector<JsonNode>& values, const Visit& visit) {
  for (const JsonNode& value : values) {
    JsonPath path{&value};
    walk(path, visit);
  }
}

/// Lays records out as a table, with a column for each dotted name, such as "translation.en".
class RecordTable {
 public:
  RecordTable(const std::string& name, const Languages& wanted, bool with_lists)
      : name_(&name), wanted_(&wanted), with_lists_(with_lists) {}

  Row fields;
  std::vector<NumberedRow> rows;

  void add(const JsonPath& record) {
    rows.push_back({.line = record.back()->line});
    values_ = 0;
    add_children(*record.back(), "");
    // Only a few are looked at, as the languages stand near the top or not at all.
    for (const JsonNode* outer : std::span(record).first(record.size() - 1)) {
      for (const JsonNode& field : std::span(outer->children).first(std::min<size_t>(outer->children.size(), 20))) {
        if (field.is_scalar() && find_field(*record.back(), field.name) == nullptr && states_a_language(field.name))
          add_value(field.name, field);
      }
    }
  }

 private:
  // A file's lone "language" may be that of its title.
  bool states_a_language(const std::string& field) const {
    const ColumnName name = read_column_name(field, *wanted_);
    return name.codes && name.side != Side::none;
  }

  void add_children(const JsonNode& node, const std::string& prefix) {
    for (const JsonNode& child : node.children) {
      if (++values_ > most_record_values)
        refuse("{}, line {}: a record has over {} values; give one pair a record", *name_, rows.back().line,
               most_record_values);
      if (child.is_scalar()) {
        add_value(prefix + child.name, child);
      } else if (with_lists_ || !is_list_of_records(child)) {
        add_children(child, prefix + child.name + '.');
      }
    }
  }

  void add_value(const std::string& field, const JsonNode& value) {
    if (fields.size() == most_field_names && !columns_.contains(field)) return;
    const auto [entry, is_new] = columns_.try_emplace(field, fields.size());
    if (is_new) fields.push_back(field);
    Row& cells = rows.back().cells;
    cells.resize(std::max(cells.size(), entry->second + 1));
    const bool is_truth = value.kind != JsonNode::Kind::string && (value.text == "true" || value.text == "false");
    cells[entry->second] = is_truth ? std::to_string(static_cast<int>(value.text == "true")) : value.text;
  }

  const std::string* name_;
  const Languages* wanted_;
  bool with_lists_;
  std::unordered_map<std::string, size_t> columns_;
  size_t values_ = 0;
};

// Strings of one depth and key are taken together, and the path is that of the first one's object or array.
JsonPath path_to_most_text(const std::vector<JsonNode>& values) {
  constexpr size_t most_kinds = 10'000;
  struct Text {
    size_t bytes = 0;
    JsonPath path;
  };
  std::map<std::pair<size_t, std::string_view>, Text> texts;
  walk_all(values, [&](const JsonPath& path) {
    for (const JsonNode& child : path.back()->children) {
      const std::pair<size_t, std::string_view> key(path.size(),
                                                    is_array(*path.back()) ? std::string_view() : child.name);
      if (child.kind != JsonNode::Kind::string || (texts.size() == most_kinds && !texts.contains(key))) continue;
      Text& text = texts[key];
      text.bytes += child.text.size();
      if (text.path.empty()) text.path = path;
    }
    return true;
  });
  const auto most = std::ranges::max_element(texts, {}, [](const auto& entry) { return entry.second.bytes; });
  return most == texts.end() ? JsonPath{values.data()} : most->second.path;
}

bool names_one_side(const JsonNode& node, const Languages& wanted) {
  const ColumnName name = read_column_name(node.name, wanted);
  return name.exact && (name.side != Side::none || !name.language.empty());
}

class RecordFinder {
 public:
  RecordFinder(const std::vector<JsonNode>& values, const PairFile& file, const std::string& name)
      : values_(&values), file_(&file), name_(&name), wanted_(standard_tags(file.languages)) {}

  // The records are the innermost things around most of the text that hold a pair: an array's items if they do, else
  // an object's members, else the outermost values.
  RecordLayout find() {
    const JsonPath path = path_to_most_text(*values_);
    if (values_->size() > 1) {
      // A record that names both sides may also hold a long list, of terms or of other systems' translations.
      const std::optional<RecordLayout> layout = attempt({path[0]}, /*with_lists=*/false);
      if (layout && layout->columns.by_name && layout->columns.texts) return *layout;
      fault_.reset();
    }
    for (const bool in_arrays : {true, false}) {
      for (size_t depth = path.size() - 1; depth > 0 && (in_arrays || values_->size() == 1); --depth) {
        if (is_array(*path[depth - 1]) != in_arrays) continue;
        if (!in_arrays && (is_array(*path[depth]) || names_one_side(*path[depth], wanted_))) continue;
        const std::optional<RecordLayout> layout = attempt({path.begin(), path.begin() + depth + 1}, true);
        if (layout && (layout->columns.texts || layout->columns.by_name)) return *layout;
      }
      // The fields of one long list's records are no fields of the file.
      if (fault_ && longest_list_ > 8) throw InputError(*fault_);
    }
    if (values_->size() > 1) fault_.reset();
    if (std::optional<RecordLayout> layout = attempt({path[0]}, true)) return std::move(*layout);
    throw InputError(*fault_);
  }

 private:
  // Tries the nodes that stand as the last of `model` does.
  std::optional<RecordLayout> attempt(const JsonPath& model, bool with_lists) {
    RecordLayout layout{.depth = model.size() - 1};
    const JsonNode* list = layout.depth > 0 ? model[layout.depth - 1] : nullptr;
    layout.in_arrays = list == nullptr || is_array(*list);
    if (list != nullptr && layout.in_arrays) longest_list_ = std::max(longest_list_, list->children.size());
    try {
      RecordTable table(*name_, wanted_, with_lists);
      walk_all(*values_, [&](const JsonPath& path) {
        if (table.rows.size() == rows_to_judge_by) return false;
        if (path.size() < model.size()) return true;
        const bool alike =
            list == nullptr || (path.back()->kind == model.back()->kind && path[layout.depth - 1]->kind == list->kind &&
                                (path[layout.depth - 1]->name == list->name || !layout.in_arrays));
        if (alike) table.add(path);
        return false;
      });
      layout.fields = std::move(table.fields);
      layout.sample = std::move(table.rows);
      choose(layout, model);
      return layout;
    } catch (const InputError& error) {
      if (!fault_) fault_ = error.what();
      return std::nullopt;
    }
  }

  void choose(RecordLayout& layout, const JsonPath& model) const {
    TableSample table{layout.fields, layout.sample, layout.fields.size(),
                      fmt::format("{}, line {}", *name_, layout.sample[0].line)};
    if (is_array(*model.back()) && !is_list_of_records(*model.back())) {
      table.names = names_beside(model, table.width);
      if (table.names.empty()) {
        const Layout found = find_layout(layout.sample, *file_, *name_);
        layout.columns = found.columns;
        layout.skipped = found.skipped;
        layout.fields.resize(std::max(layout.fields.size(), found.width));
        return;
      }
    }
    layout.columns = choose_columns(table, file_->config, wanted_);
  }

  // A data frame may be saved as {"columns": ["en", "de"], "data": [["a", "x"], ...]}.
  static Row names_beside(const JsonPath& model, size_t width) {
    Row names;
    if (model.size() < 3) return names;
    for (const JsonNode& member : model[model.size() - 3]->children) {
      if (member.children.size() != width || (member.name != "columns" && !member.name.starts_with("header"))) continue;
      names.clear();
      for (const JsonNode& item : member.children) names.push_back(item.text);
    }
    return names;
  }

  const std::vector<JsonNode>* values_;
  const PairFile* file_;
  const std::string* name_;
  Languages wanted_;
  /// This says why the first attempt failed.
  std::optional<std::string> fault_;
  size_t longest_list_ = 0;
};

bool is_column(const JsonNode& node) {
  return node.children.size() >= (is_array(node) ? 2 : 3) && std::ranges::all_of(node.children, &JsonNode::is_scalar);
}

}  // namespace

RecordLayout find_records(const std::vector<JsonNode>& first, const PairFile& file, const std::string& name) {
  return RecordFinder(first, file, name).find();
}

void for_each_record(const JsonNode& value, const RecordLayout& layout,
                     const std::function<void(const JsonPath&)>& take) {
  JsonPath path{&value};
  if (layout.depth == 0) {
    take(path);
    return;
  }
  const auto sides_in = [&](const JsonNode& node) {
    return static_cast<int>(find_field(node, layout.fields[layout.columns.source]) != nullptr) +
           static_cast<int>(find_field(node, layout.fields[layout.columns.target]) != nullptr);
  };
  // A record may lack a side, but only among whole ones. Any array has the fields "1" and "2", so depth must tell.
  std::vector<bool> holds_records(deepest_nesting + 1);
  walk(path, [&](const JsonPath& at) {
    const JsonNode& node = *at.back();
    const size_t depth = at.size() - 1;
    const bool is_record = depth > 0 && holds_records[depth - 1] && sides_in(node) > 0 &&
                           (!is_array(node) || (layout.in_arrays && depth == layout.depth));
    if (is_record) take(at);
    holds_records[depth] =
        is_array(node) == layout.in_arrays &&
        std::ranges::any_of(node.children, [&](const JsonNode& child) { return sides_in(child) == 2; });
    return !is_record || depth < layout.depth;
  });
}

const JsonNode* find_field(const JsonNode& record, std::string_view name) {
  for (const JsonNode& child : record.children) {
    if (!name.starts_with(child.name)) continue;
    const std::string_view rest = name.substr(child.name.size());
    if (rest.empty() && child.is_scalar()) return &child;
    if (const JsonNode* found = rest.starts_with('.') ? find_field(child, rest.substr(1)) : nullptr) return found;
  }
  return nullptr;
}

std::string inherited_field(const JsonPath& record, std::string_view name) {
  for (size_t depth = record.size(); depth-- > 0;) {
    const bool is_list =
        depth + 1 < record.size() && (is_array(*record[depth]) || record[depth]->children.size() > most_field_names);
    if (const JsonNode* found = is_list ? nullptr : find_field(*record[depth], name)) return found->text;
  }
  return {};
}

void turn_columns_into_records(JsonNode& value, const PairFile& file, const std::string& name) {
  if (value.kind != JsonNode::Kind::object) return;
  const Languages wanted = standard_tags(file.languages);
  const auto is_side = [&](const JsonNode& member) {
    return is_column(member) && (names_one_side(member, wanted) || member.name == file.config.source_column ||
                                 member.name == file.config.target_column);
  };
  if (value.children.size() > most_field_names || std::ranges::count_if(value.children, is_side) < 2) {
    for (JsonNode& member : value.children) turn_columns_into_records(member, file, name);
    return;
  }
  const JsonNode& first = *std::ranges::find_if(value.children, is_side);
  const size_t length = first.children.size();
  JsonNode list{.kind = JsonNode::Kind::array, .line = value.line};
  std::unordered_map<std::string, size_t> places;
  for (const JsonNode& member : value.children) {
    if (is_side(member) && is_array(member) && member.children.size() != length) {
      refuse("{}, line {}: \"{}\" has {} items, but \"{}\" has {}; each needs one for each of the other's", name,
             member.line, first.name, length, member.name, member.children.size());
    }
    if (!is_side(member) && (!is_column(member) || member.kind != first.kind || member.children.size() != length))
      continue;
    for (const JsonNode& cell : member.children) {
      const auto [place, is_new] = places.try_emplace(cell.name, list.children.size());
      if (is_new) list.children.push_back({.name = std::to_string(places.size()), .line = cell.line});
      list.children[place->second].children.push_back({cell.kind, member.name, cell.text});
    }
  }
  value.children.clear();
  value.children.push_back(std::move(list));
}

}  // namespace heed
