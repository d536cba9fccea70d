#include "data/formats/column_contents.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <set>

#include "data/formats/column_names.hpp"
#include "data/formats/language_data.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

ptrdiff_t word_count(const std::string& cell) { return std::ranges::count(cell, ' ') + 1; }

// The bytes bound it in scripts that have no spaces.
bool is_brief(const std::string& cell) { return word_count(cell) <= 3 && cell.size() <= 24 && !ends_in_stop(cell); }

bool is_credit(const std::string& cell) {
  constexpr std::array marks{"cc-by", "cc by", "cc0", "©", "(c) ", "attribution:", "public domain", "://"};
  return std::ranges::any_of(
      marks, [text = ascii_lowercase(cell)](const char* mark) { return text.find(mark) != std::string::npos; });
}

template <typename Test>
bool most_of(const Row& cells, const Test& test) {
  return 2 * std::ranges::count_if(cells, test) > std::ssize(cells);
}

bool start_alike(const Row& cells) {
  const std::string start = cells[0].substr(0, cells[0].find(' ') + 1);
  return cells.size() >= 3 && !start.empty() &&
         std::ranges::all_of(cells, [&](const std::string& cell) { return cell.starts_with(start); });
}

bool are_languages(const Row& cells, bool repeating, const Languages& wanted) {
  const auto is_code = [](const std::string& cell) { return !language_coded(cell).empty(); };
  const auto is_wanted_code = [&](const std::string& cell) { return is_wanted(language_coded(cell), wanted); };
  const auto is_named = [&](const std::string& cell) { return !language_called(folded(cell), wanted).empty(); };
  if (most_of(cells, is_code)) return repeating || std::ranges::any_of(cells, is_wanted_code);
  return repeating && most_of(cells, is_named);
}

// `cells` are those of `rows` that are filled. Text that follows a pattern is a credit only if no earlier text does.
Contents judge_cells(const Row& cells, size_t rows, bool after_a_pair, bool after_patterns, const Languages& wanted) {
  constexpr size_t most_labels = 20;
  if (cells.empty()) return Contents::nothing;
  const size_t distinct = std::set(cells.begin(), cells.end()).size();
  const bool repeating = 2 * distinct <= cells.size() && distinct <= most_labels;
  if (most_of(cells, is_figure)) return Contents::figures;
  if (are_languages(cells, repeating, wanted)) return Contents::languages;
  if (most_of(cells, [](const std::string& cell) { return is_key(cell) || is_figure(cell); })) return Contents::keys;
  const bool sentences = most_of(cells, is_sentence);
  // A source sentence repeats if it has several translations.
  if (repeating && !sentences) return Contents::labels;
  const bool credits = !after_patterns && (most_of(cells, is_credit) || start_alike(cells));
  if (after_a_pair && (credits || repeating || 2 * cells.size() <= rows)) return Contents::remarks;
  if (sentences) return Contents::sentences;
  return most_of(cells, is_brief) ? Contents::words : Contents::phrases;
}

}  // namespace

std::string cell_at(const Row& row, size_t column) {
  constexpr size_t kept = 200;
  if (column >= row.size()) return {};
  const std::string_view cell = row[column];
  if (cell.size() <= 2 * kept) return clean_text(cell);
  std::string_view end = cell.substr(cell.size() - kept);
  while (valid_utf8_prefix(end) < end.size()) end.remove_prefix(1);
  return clean_text(std::string(cell.substr(0, valid_utf8_prefix(cell.substr(0, kept)))).append(end));
}

bool is_figure(const std::string& cell) {
  // Digits with only spaces between them are the text of toy tasks.
  const bool spaced_digits = word_count(cell) > 1 && cell.find_first_not_of("0123456789 ") == std::string::npos;
  bool digits = false;
  for (size_t at = 0; at < cell.size();) {
    const auto character = static_cast<UChar32>(next_character(cell, at));
    if (u_isalpha(character) != 0) return false;
    digits = digits || u_isdigit(character) != 0;
  }
  return digits && !spaced_digits;
}

bool is_key(const std::string& cell) {
  if (!std::ranges::all_of(cell, [](unsigned char byte) { return byte > ' ' && byte < 0x7F; })) return false;
  const auto hump = std::ranges::adjacent_find(
      cell, [](char left, char right) { return left >= 'a' && right <= 'Z' && right >= 'A'; });
  return cell.find_first_of("0123456789_") != std::string::npos ||
         (!ends_in_stop(cell) && (cell.find_first_of("./:@") < cell.size() - 1 || hump != cell.end()) && !cell.empty());
}

bool ends_in_stop(const std::string& cell) {
  bool stop = false;
  for (size_t at = 0; at < cell.size();) {
    const auto character = static_cast<UChar32>(next_character(cell, at));
    const bool closes =
        u_hasBinaryProperty(character, UCHAR_QUOTATION_MARK) != 0 || character == ')' || character == ' ';
    if (!closes) stop = u_hasBinaryProperty(character, UCHAR_S_TERM) != 0 || character == U'…';
  }
  return stop;
}

bool is_sentence(const std::string& cell) { return word_count(cell) >= 5 || ends_in_stop(cell); }

std::vector<Contents> judge_columns(Rows rows, size_t width, const Languages& wanted) {
  std::vector<Contents> columns;
  int texts = 0;
  bool patterns = false;
  for (size_t column = 0; column < width; ++column) {
    Row cells;
    for (const NumberedRow& row : rows) {
      if (std::string cell = cell_at(row.cells, column); !cell.empty()) cells.push_back(std::move(cell));
    }
    columns.push_back(judge_cells(cells, rows.size(), texts >= 2, patterns, wanted));
    if (!is_text(columns.back())) continue;
    ++texts;
    patterns = patterns || start_alike(cells) || most_of(cells, is_credit);
  }
  // Two columns of words may be a glossary with examples.
  if (std::ranges::count(columns, Contents::sentences) >= 2 && std::ranges::count(columns, Contents::words) == 1)
    std::ranges::replace(columns, Contents::words, Contents::remarks);
  return columns;
}

}  // namespace heed
