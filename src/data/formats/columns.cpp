#include "data/formats/columns.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "base/error.hpp"
#include "data/formats/column_names.hpp"
#include "data/formats/direction.hpp"
#include "data/formats/language_data.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

std::optional<size_t> column_number(const std::string& setting) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(setting.data(), setting.data() + setting.size(), number);
  if (error != std::errc() || end != setting.data() + setting.size()) return std::nullopt;
  if (number == 0) refuse("source_column and target_column count from 1, so 0 is no column");
  return number - 1;
}

// A nested field goes by its whole name, or else by the end of it.
std::optional<size_t> column_called(const Row& names, const std::string& setting) {
  if (setting.empty() || column_number(setting)) return std::nullopt;
  const auto plain = [](const std::string& name) { return ascii_lowercase(clean_text(name)); };
  const std::string wanted = plain(setting);
  auto found = std::ranges::find(names, wanted, plain);
  if (found == names.end())
    found = std::ranges::find_if(names, [&](const std::string& name) { return plain(name).ends_with('.' + wanted); });
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

class ColumnChooser {
 public:
  ColumnChooser(const TableSample& table, const CorpusConfig& config, const Languages& wanted)
      : table_(&table), config_(&config), wanted_(&wanted), contents_(judge_columns(table.rows, table.width, wanted)) {
    for (size_t column = 0; column < table.width; ++column)
      names_.push_back(read_column_name(cell_at(table.names, column), wanted));
  }

  ColumnChoice choose() {
    follow_config();
    name_by_codes();
    for (const Side side : {Side::source, Side::target}) follow_names(side, /*by_language=*/true);
    for (const Side side : {Side::source, Side::target}) follow_names(side, /*by_language=*/false);
    const bool by_name = chosen_.complete();
    if (!by_name) take_the_rest();
    for (const Side side : {Side::source, Side::target}) check(side);
    return {.source = *chosen_.source,
            .target = *chosen_.target,
            .codes = code_columns(),
            .by_name = by_name,
            .texts = holds_text(*chosen_.source) && holds_text(*chosen_.target)};
  }

 private:
  using List = std::vector<size_t>;

  std::optional<size_t>& chosen(Side side) { return side == Side::source ? chosen_.source : chosen_.target; }
  const std::string& language(Side side) const { return side == Side::source ? wanted_->source : wanted_->target; }
  const std::string& setting(Side side) const {
    return side == Side::source ? config_->source_column : config_->target_column;
  }
  static std::string_view word_for(Side side) { return side == Side::source ? "source" : "target"; }
  bool holds_text(size_t column) const { return is_text(contents_[column]); }
  bool is_free(size_t column) const { return column != chosen_.source && column != chosen_.target; }

  template <typename Test>
  List columns_where(const Test& test) const {
    List found;
    for (size_t column = 0; column < table_->width; ++column) {
      if (test(column)) found.push_back(column);
    }
    return found;
  }
  List text_columns() const {
    return columns_where([&](size_t column) { return holds_text(column); });
  }

  std::string shown() const {
    const std::string first = table_->rows.empty() ? "empty" : quoted_list(table_->rows[0].cells);
    if (table_->names.empty()) return fmt::format("There is no header, and the first row is {}", first);
    return fmt::format("The names are {}, and the first row is {}", quoted_list(table_->names), first);
  }
  [[noreturn]] void refuse_to_guess(std::string_view doubt) const {
    refuse("{}: {}. {}. Set source_column and target_column, each to a {}number from 1", table_->place, doubt, shown(),
           table_->names.empty() ? "" : "name or a ");
  }

  void follow_config() {
    const Columns numbered = numbered_columns(*config_);
    const Columns named = named_columns(table_->names, *config_);
    chosen_ = {numbered.source ? numbered.source : named.source, numbered.target ? numbered.target : named.target};
    for (const Side side : {Side::source, Side::target}) {
      if (setting(side).empty()) continue;
      if (!chosen(side)) {
        refuse("{}: {}_column is \"{}\", but no column has that name. {}", table_->place, word_for(side), setting(side),
               shown());
      }
      if (*chosen(side) >= table_->width || chosen_.source == chosen_.target) {
        refuse("{}: it has {} columns, and source_column and target_column must be two of them. {}", table_->place,
               table_->width, shown());
      }
    }
  }

  // Where three or more texts each have a column of codes, the first row's codes serve as a header.
  void name_by_codes() {
    const List codes = columns_where([&](size_t column) { return contents_[column] == Contents::languages; });
    const List texts = text_columns();
    if (codes.size() != texts.size() || codes.size() < 3) return;
    for (size_t index = 0; index < codes.size(); ++index)
      names_[texts[index]].language = standard_tag(cell_at(table_->rows[0].cells, codes[index]), *wanted_);
    named_by_codes_ = true;
  }

  // The contents outweigh a name, so a `source` that says "forum", or a `ref` of ticket numbers, loses.
  void follow_names(Side side, bool by_language) {
    if (chosen(side)) return;
    const bool passes_over_asides = by_language && has_main_column(side);
    const List named = columns_where([&](size_t column) {
      const ColumnName& name = names_[column];
      if (!is_free(column) || name.codes) return false;
      if (by_language)
        return language_closeness(name.language, language(side)) > 0 && !(name.aside && passes_over_asides);
      return name.side == side && !name.aside && (can_be_side(column) || contents_[column] == Contents::nothing);
    });
    const auto rank = [&](size_t column) {
      const ColumnName& name = names_[column];
      const int agreement = name.side == side ? 1 : name.side == Side::none ? 0 : -1;
      const bool filled = contents_[column] != Contents::nothing;
      return std::tuple(can_be_side(column) || !filled, !name.aside, language_closeness(name.language, language(side)),
                        name.exact, by_language ? agreement : name.sureness, filled, holds_text(column));
    };
    if (named.empty()) return;
    const size_t best = *std::ranges::max_element(named, {}, rank);
    if (std::ranges::count(named, rank(best), rank) == 1) {
      chosen(side) = best;
    } else if (text_columns().size() > 2) {
      refuse_to_guess(fmt::format("several columns could be the {}", word_for(side)));
    }
  }

  // "Notes (DE)" loses to a column that is called the target, while "description_de" alone may be the text.
  bool has_main_column(Side side) const {
    const List main = columns_where([&](size_t column) {
      return !names_[column].aside && !names_[column].codes &&
             (holds_text(column) || contents_[column] == Contents::nothing);
    });
    return main.size() >= 2 && std::ranges::any_of(main, [&](size_t column) { return names_[column].side == side; });
  }

  // A side that is named may be short, sparse or uniform, unless another column is called the text.
  bool can_be_side(size_t column) const {
    return holds_text(column) || (contents_[column] == Contents::remarks && plain_texts().empty());
  }
  List plain_texts() const {
    return columns_where([&](size_t column) {
      const ColumnName& name = names_[column];
      return holds_text(column) && name.text && name.exact && name.side == Side::none && name.language.empty();
    });
  }

  void take_the_rest() {
    const size_t needed = chosen_.source || chosen_.target ? 1 : 2;
    List rest = columns_where([&](size_t column) { return is_free(column) && holds_text(column); });
    const auto narrow = [&](const auto& keep) {
      List kept = rest;
      std::erase_if(kept, [&](size_t column) { return !keep(names_[column]); });
      if (kept.size() >= needed) rest = kept;
    };
    narrow([](const ColumnName& name) { return !name.aside && !name.codes; });
    narrow([](const ColumnName& name) { return !name.language.empty(); });
    narrow([](const ColumnName& name) { return name.text && name.exact; });
    if (take_named_sides(rest)) return;
    if (rest.size() < needed) rest = last_resort(needed);
    // To name only the target is enough, since a table starts with its source.
    if (rest.size() > needed && (config_->target_column.empty() || !table_->names.empty())) {
      refuse_to_guess(
          fmt::format("{} columns hold text, and nothing names the {} among them", text_columns().size(),
                      needed == 2 ? "two languages" : word_for(chosen_.source ? Side::target : Side::source)));
    }
    std::ranges::stable_sort(rest, {}, [&](size_t column) { return names_[column].number; });
    if (!chosen_.source) chosen_.source = rest.front();
    if (!chosen_.target) chosen_.target = rest.back();
  }

  // Columns that are called source and target may hold anything, such as dates, if no other could be meant.
  bool take_named_sides(const List& rest) {
    const auto called = [&](Side side) {
      const List found = columns_where([&](size_t column) {
        const ColumnName& name = names_[column];
        return is_free(column) && name.side == side && name.exact && !name.aside && !name.codes;
      });
      return chosen(side) || found.empty() ? chosen(side) : found[0];
    };
    const Columns named{called(Side::source), called(Side::target)};
    if (!named.complete() || named.source == named.target) return false;
    for (const size_t column : rest) {
      const ColumnName& name = names_[column];
      if (name.aside || column == named.source || column == named.target) continue;
      if (name.text || !name.language.empty()) return false;
      refuse_to_guess("a column that is named as a side holds no text");
    }
    chosen_ = named;
    return true;
  }

  // Two columns are a pair whatever they hold, unless sentences or a side's name stand beside something else.
  List last_resort(size_t needed) const {
    List rest = columns_where([&](size_t column) {
      return is_free(column) && (table_->width == 2 || contents_[column] != Contents::nothing);
    });
    const auto has = [&](Contents contents) { return std::ranges::count(contents_, contents) > 0; };
    const bool lopsided = (needed == 1 || (has(Contents::sentences) && table_->rows.size() >= 4)) &&
                          text_columns().size() == 1 && !has(Contents::nothing);
    if (rest.size() != needed || (lopsided && !config_->gives_a_column()))
      refuse_to_guess(text_columns().empty() ? "of its columns, none holds text"
                                             : "of its columns, only one holds text");
    return rest;
  }

  void check(Side side) {
    if (!setting(side).empty()) return;
    const size_t column = *chosen(side);
    if (languages_contradict(names_[column].language, language(side))) {
      refuse("{0}: data.{1}_language is \"{2}\", but no column is in that language. {3}. Change it, or set {1}_column",
             table_->place, word_for(side), language(side), shown());
    }
    const bool is_bare_source = side == Side::source && names_[column].side == side &&
                                names_[column].language.empty() && !names_[column].text &&
                                folded(cell_at(table_->names, column)).ends_with("source");
    if (is_bare_source && names_[*chosen_.target].sureness < 3 &&
        std::ranges::any_of(plain_texts(), [&](size_t other) { return is_free(other); })) {
      refuse_to_guess("\"source\" may be the text to translate, or where that text comes from");
    }
  }

  Columns code_columns() const {
    const size_t source = *chosen_.source;
    const size_t target = *chosen_.target;
    if (!named_by_codes_ && !names_[source].language.empty() && !names_[target].language.empty()) return {};
    List codes = columns_where([&](size_t column) {
      return is_free(column) && ((contents_[column] == Contents::languages && may_name_languages(column)) ||
                                 (names_[column].codes && !names_[column].aside && holds_codes(column)));
    });
    const auto called = [&](size_t text, Side otherwise) {
      const Side side = names_[text].side == Side::none ? otherwise : names_[text].side;
      const auto found = std::ranges::max_element(
          codes, {}, [&](size_t column) { return names_[column].side == side ? names_[column].sureness : 0; });
      // "original_language" says which side was written first, and not which is the source.
      const bool named = found != codes.end() && names_[*found].side == side &&
                         (names_[*found].sureness == 3 || names_[*found].sureness == names_[text].sureness);
      return named ? std::optional(*found) : std::nullopt;
    };
    if (const Columns named{called(source, Side::source), called(target, Side::target)}; named.source || named.target)
      return named;

    std::erase_if(codes, [&](size_t column) { return names_[column].side != Side::none; });
    const List texts = named_by_codes_ ? text_columns() : List{std::min(source, target), std::max(source, target)};
    const auto code_of = [&](size_t text) {
      const auto index = static_cast<size_t>(std::ranges::find(texts, text) - texts.begin());
      return index < codes.size() ? std::optional(codes[index]) : std::nullopt;
    };
    if (codes.size() == texts.size()) return {code_of(source), code_of(target)};
    if (codes.size() == 1 && (names_[codes[0]].codes || holds_wanted_code(codes[0]))) return {codes[0], codes[0]};
    return {};
  }

  // Under a word such as "reviewed" or "translator", "no" and "ES" are not languages. Under "l1" or "col1" they may be.
  bool may_name_languages(size_t column) const {
    constexpr size_t longest_abbreviation = 4;
    const ColumnName& name = names_[column];
    return name.codes || (!name.aside && (name.side != Side::none || holds_wanted_code(column) ||
                                          cell_at(table_->names, column).size() <= longest_abbreviation));
  }

  bool holds_codes(size_t column) const {
    return 2 * std::ranges::count_if(table_->rows,
                                     [&](const NumberedRow& row) {
                                       const std::string cell = cell_at(row.cells, column);
                                       return !language_coded(cell).empty() ||
                                              !language_called(folded(cell), *wanted_).empty();
                                     }) >
           std::ssize(table_->rows);
  }
  // A lone column of "IT" and "HR" is more likely to hold labels.
  bool holds_wanted_code(size_t column) const {
    return std::ranges::any_of(table_->rows, [&](const NumberedRow& row) {
      return is_wanted(standard_tag(cell_at(row.cells, column), *wanted_), *wanted_);
    });
  }

  const TableSample* table_;
  const CorpusConfig* config_;
  const Languages* wanted_;
  std::vector<Contents> contents_;
  std::vector<ColumnName> names_;
  Columns chosen_;
  bool named_by_codes_ = false;
};

}  // namespace

Languages standard_tags(const Languages& languages) {
  return {standard_tag(languages.source), standard_tag(languages.target)};
}

Columns numbered_columns(const CorpusConfig& config) {
  return {column_number(config.source_column), column_number(config.target_column)};
}

Columns named_columns(const Row& names, const CorpusConfig& config) {
  return {column_called(names, config.source_column), column_called(names, config.target_column)};
}

ColumnChoice choose_columns(const TableSample& table, const CorpusConfig& config, const Languages& wanted) {
  return ColumnChooser(table, config, wanted).choose();
}

std::string quoted_list(const Row& names) {
  constexpr size_t most_names = 12;
  constexpr size_t most_bytes = 40;
  std::string list;
  for (size_t index = 0; index < std::min(names.size(), most_names); ++index) {
    const std::string name = clean_text(names[index]).substr(0, most_bytes);
    list += fmt::format("{}\"{}\"", index > 0 ? ", " : "", name.substr(0, valid_utf8_prefix(name)));
  }
  return names.size() > most_names ? list + ", ..." : list;
}

}  // namespace heed
