#include "data/formats/row_languages.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/column_names.hpp"
#include "data/formats/language_data.hpp"
#include "text/clean.hpp"
#include "text/languages.hpp"

namespace heed {
namespace {

// "en-de" names two languages, but "fr-CA" one. Without capitals to tell by, only the wanted two are taken for two.
std::optional<Languages> two_languages_in(const std::string& cell, const Languages& wanted) {
  for (size_t cut = cell.find_first_of("-_"); cut != std::string::npos; cut = cell.find_first_of("-_", cut + 1)) {
    const std::string second = cell.substr(cut + 1);
    Languages both{language_coded(cell.substr(0, cut)), language_coded(second)};
    if (both.source.empty() || both.target.empty() || language_closeness(both.source, both.target) > 0) continue;
    const bool is_region = second != folded(second) || second == "ca" || second == "ar";
    if ((is_wanted(both.source, wanted) && is_wanted(both.target, wanted)) || (is_language(second) && !is_region))
      return both;
  }
  return std::nullopt;
}

}  // namespace

RowLanguages::RowLanguages(ColumnChoice& choice, Rows sample, Languages wanted)
    : wanted_(std::move(wanted)),
      active_((choice.codes.source || choice.codes.target) && !(wanted_.source + wanted_.target).empty()),
      one_column_(choice.codes.source == choice.codes.target),
      source_is_later_(!choice.by_name && choice.source > choice.target) {
  if (!active_) return;
  const auto code = [](const Row& row, std::optional<size_t> column) { return column ? cell_at(row, *column) : ""; };
  for (const NumberedRow& row : sample) {
    const auto direction = direction_of(code(row.cells, choice.codes.source), code(row.cells, choice.codes.target));
    if (!direction) continue;
    if (direction == Direction::forward) return;
    std::swap(choice.source, choice.target);
    std::swap(choice.codes.source, choice.codes.target);
    source_is_later_ = !source_is_later_;
    known_.clear();
    return;
  }
}

std::optional<Direction> RowLanguages::direction_of(const std::string& source_code, const std::string& target_code) {
  constexpr size_t most_remembered = 10'000;
  constexpr size_t longest_code = 40;
  if (std::max(source_code.size(), target_code.size()) > longest_code) return Direction::forward;
  if (known_.size() > most_remembered) known_.clear();
  const auto [entry, is_new] = known_.try_emplace({source_code, target_code});
  if (!is_new) return entry->second;

  Languages declared{standard_tag(clean_text(source_code), wanted_), standard_tag(clean_text(target_code), wanted_)};
  if (one_column_) {
    const std::optional<Languages> both = two_languages_in(clean_text(source_code), wanted_);
    if (!both) {
      const bool foreign = languages_contradict(declared.source, wanted_.source) &&
                           languages_contradict(declared.source, wanted_.target);
      return entry->second = foreign ? std::nullopt : std::optional(Direction::forward);
    }
    declared = source_is_later_ ? Languages{both->target, both->source} : *both;
  }
  return entry->second = direction_for(declared, wanted_);
}

bool RowLanguages::fit(TextPair& pair, const std::string& source_code, const std::string& target_code) {
  const std::optional<Direction> direction = active_ ? direction_of(source_code, target_code) : Direction::forward;
  if (!direction) {
    if (left_out_++ > 0) return false;
    foreign_ = {{source_code, target_code, pair.source, pair.target}, pair.line};
    if (one_column_) foreign_.cells.erase(foreign_.cells.begin());
    return false;
  }
  ++kept_;
  if (direction == Direction::reversed) {
    std::swap(pair.source, pair.target);
    ++turned_;
  }
  return true;
}

void RowLanguages::finish(const std::string& name, bool notices) const {
  if (left_out_ > 0 && kept_ == 0) {
    refuse(
        "{}, line {}: data.source_language and data.target_language are \"{}\" and \"{}\", but every row's codes name "
        "other languages. The first row has {}. Change those keys, or leave the file out",
        name, foreign_.line, wanted_.source, wanted_.target, quoted_list(foreign_.cells));
  }
  if (!notices) return;
  if (turned_ > 0)
    log::info("{}: {} rows run the other way by their language codes, and are turned round", name, turned_);
  if (left_out_ > 0) {
    log::warn(
        "{}, line {}: its codes name other languages than the config's, so it is left out: {} ({} such rows in all)",
        name, foreign_.line, quoted_list(foreign_.cells), left_out_);
  }
}

}  // namespace heed
