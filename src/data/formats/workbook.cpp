#include "data/formats/workbook.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "io/lines.hpp"
#include "io/zip_file.hpp"
#include "text/character_references.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr size_t largest_workbook = size_t{2} << 30U;
constexpr size_t most_sheets = 1000;
// Formatted cells may lie further right, but text there is refused.
constexpr size_t most_sheet_columns = 1000;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

template <typename Number, typename... Base>
std::optional<Number> number_in(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// A cell spells a UTF-16 unit that XML forbids as "_x000D_", and protects such text by "_x005F_" for its underscore.
std::string without_escapes(std::string_view text) {
  constexpr size_t length = 7;
  const auto unit_at = [&](size_t at) {
    const bool fits = at + length <= text.size() && text.substr(at).starts_with("_x") && text[at + length - 1] == '_';
    return fits ? number_in<uint16_t>(text.substr(at + 2, 4), 16) : std::nullopt;
  };
  std::string plain;
  for (size_t at = 0; at < text.size();) {
    std::string references;
    for (; unit_at(at); at += length) references += fmt::format("&#{};", *unit_at(at));
    plain += references.empty() ? std::string(1, text[at++]) : unescaped(references);
  }
  return plain;
}

/// Calls a function for each start tag of one name.
class EachTag final : public XmlHandler {
 public:
  EachTag(std::string_view name, std::function<void(const XmlTag&)> take) : name_(name), take_(std::move(take)) {}

  void open(const XmlTag& tag, int /*depth*/) override {
    if (without_prefix(tag.name) == name_) take_(tag);
  }
  void close(std::string_view /*element*/, int /*depth*/) override {}
  void add_text(std::string_view /*text*/) override {}

 private:
  std::string_view name_;
  std::function<void(const XmlTag&)> take_;
};

/// Gathers the text of `t` and `v` elements, without the readings (`rPh`) that are shown above Japanese.
class CellText : public XmlHandler {
 public:
  explicit CellText(const std::string& file) : file_(&file) {}

  void open(const XmlTag& tag, int /*depth*/) final {
    const std::string_view element = without_prefix(tag.name);
    in_reading_ = in_reading_ || element == "rPh";
    in_text_ = !in_reading_ && (element == "t" || element == "v");
    start(element, tag);
  }
  void close(std::string_view element, int /*depth*/) final {
    in_reading_ = in_reading_ && without_prefix(element) != "rPh";
    in_text_ = false;
    end(without_prefix(element));
  }
  void add_text(std::string_view text) final {
    if (in_text_) text_ += text;
    if (text_.size() > longest_line) refuse("{} has a cell of over {} MiB", file(), longest_line >> 20U);
  }

 protected:
  virtual void start(std::string_view /*element*/, const XmlTag& /*tag*/) {}
  virtual void end(std::string_view element) = 0;
  std::string take_text() { return without_escapes(std::exchange(text_, {})); }
  const std::string& file() const { return *file_; }

 private:
  const std::string* file_;
  std::string text_;
  bool in_text_ = false;
  bool in_reading_ = false;
};

class SharedStrings final : public CellText {
 public:
  SharedStrings(const std::string& file, std::vector<std::string>& strings) : CellText(file), strings_(&strings) {}

 private:
  void end(std::string_view element) override {
    if (element == "si") strings_->push_back(take_text());
  }

  std::vector<std::string>* strings_;
};

class SheetRows final : public CellText {
 public:
  SheetRows(const std::string& file, int64_t packed_size, const std::vector<std::string>& strings,
            const std::function<void(NumberedRow)>& take)
      : CellText(file), packed_size_(packed_size), strings_(&strings), take_(&take) {}

 private:
  // A row or a cell that states no place follows the last one.
  void start(std::string_view element, const XmlTag& tag) override {
    if (element == "row") {
      row_ = {.line = number_in<uint32_t>(tag.attribute("r")).value_or(row_.line + 1)};
      column_ = 0;
    } else if (element == "c") {
      const std::string place = ascii_lowercase(tag.attribute("r"));
      const std::string letters = place.substr(0, place.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
      column_ = letters.empty() ? column_ + 1 : 0;
      for (const char letter : letters) column_ = std::min(26 * column_ + (letter - 'a' + 1), most_sheet_columns + 1);
      type_ = tag.attribute("t");
    }
  }

  void end(std::string_view element) override {
    if (element == "row" && !row_.cells.empty()) (*take_)({std::exchange(row_.cells, {}), row_.line});
    if (element != "c") return;
    std::string cell = value_of(take_text());
    if (is_blank(cell)) return;
    if (column_ == 0 || column_ > most_sheet_columns) {
      refuse("{}, line {}: there is text beyond column {}; delete it", file(), row_.line, most_sheet_columns);
    }
    // Any number of cells may share one long string.
    check_growth(file(), packed_size_, given_ += std::ssize(cell));
    row_.cells.resize(std::max(row_.cells.size(), column_));
    row_.cells[column_ - 1] = std::move(cell);
  }

  std::string value_of(const std::string& text) const {
    if (text.empty() || type_ == "e") return {};
    if (type_ == "b") return text == "1" ? "TRUE" : "FALSE";
    if (type_ == "s") {
      const size_t index = number_in<size_t>(trim(text)).value_or(strings_->size());
      if (index < strings_->size()) return (*strings_)[index];
      refuse("{}, line {}: a cell's text is missing from the file; save it again", file(), row_.line);
    }
    // A sheet shows 15 digits, and saves 17.
    const auto number = type_.empty() || type_ == "n" ? number_in<double>(text) : std::nullopt;
    return number ? fmt::format("{:.15g}", *number) : text;
  }

  int64_t packed_size_;
  const std::vector<std::string>* strings_;
  const std::function<void(NumberedRow)>* take_;
  NumberedRow row_;
  /// This counts from 1.
  size_t column_ = 0;
  std::string type_;
  int64_t given_ = 0;
};

// The attribute is "r:id", but the prefix is the writer's choice.
std::string relation_of(const XmlTag& tag) {
  for (const char* const* pair = tag.attributes; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == "id") return pair[1];
  }
  return {};
}

}  // namespace

Workbook::Workbook(std::string_view bytes, std::string name)
    : name_(std::move(name)), packed_size_(std::ssize(bytes)), parts_(unzip(bytes, name_, largest_workbook)) {
  if (!parts_.contains("xl/workbook.xml")) refuse("{} is not an .xlsx workbook; save it as one, or as CSV", name_);
  std::map<std::string, std::string> sheet_parts;
  std::string strings_part;
  parse("xl/_rels/workbook.xml.rels", EachTag("Relationship", [&](const XmlTag& tag) {
          const std::string part = (Path("xl") / tag.attribute("Target")).relative_path().lexically_normal().string();
          if (tag.attribute("Type").ends_with("/worksheet")) sheet_parts[tag.attribute("Id")] = part;
          if (tag.attribute("Type").ends_with("/sharedStrings")) strings_part = part;
        }));
  if (!strings_part.empty()) parse(strings_part, SharedStrings(name_, shared_strings_));
  parse("xl/workbook.xml", EachTag("sheet", [&](const XmlTag& tag) {
          const auto part = sheet_parts.find(relation_of(tag));
          if (part == sheet_parts.end() || std::ranges::count(sheets_, part->second, &Sheet::part) > 0) return;
          if (sheets_.size() == most_sheets) refuse("{} has over {} sheets; save the one as CSV", name_, most_sheets);
          const std::string state = tag.attribute("state");
          sheets_.push_back({tag.attribute("name"), part->second, state == "hidden" || state == "veryHidden"});
        }));
}

void Workbook::read_rows(const Sheet& sheet, const std::function<void(NumberedRow)>& take) const {
  parse(sheet.part, SheetRows(name_, packed_size_, shared_strings_, take));
}

void Workbook::parse(const std::string& part, XmlHandler&& handler) const {
  const auto found = parts_.find(part);
  if (found == parts_.end()) refuse("{} is damaged: it lacks its part {}; save it again", name_, part);
  TextStream stream(ByteStream(found->second, fmt::format("{} ({})", name_, part)));
  parse_xml(stream, handler);
}

}  // namespace heed
