#include "metrics/ter.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "metrics/characters.hpp"
#include "metrics/edit_table.hpp"
#include "metrics/ngrams.hpp"

namespace heed {
namespace {

// These are Tercom's limits, and sacreBLEU's on the whole search.
constexpr int max_shift_length = 10;
constexpr int max_shift_distance = 50;
constexpr int max_shifts_tried = 1000;

struct Shift {
  int start;
  int length;
  int destination;

  auto operator<=>(const Shift&) const = default;

  int first_changed() const { return std::min(start, destination); }

  /// Returns the new order of the words that move, which begin at first_changed().
  std::u32string changed_words(std::u32string_view words) const {
    const int end = start + length;
    const int last = destination < start ? end : (destination > end ? destination : destination + length);
    std::u32string changed(words.substr(first_changed(), last - first_changed()));
    const auto middle = destination < start ? changed.end() - length : changed.begin() + length;
    std::rotate(changed.begin(), middle, changed.end());
    return changed;
  }
};

// If the phrase at `start`, which equals the reference's at `place`, is worth moving, lists where it may go.
void propose_phrase(const EditAlignment& alignment, int start, int place, int length, std::vector<Shift>& shifts) {
  const auto all_matched = [length](const std::vector<bool>& matched, int first) {
    return std::count(matched.begin() + first, matched.begin() + first + length, true) == length;
  };
  if (all_matched(alignment.hypothesis_matched, start) || all_matched(alignment.reference_matched, place)) return;
  if (start < alignment.ends[place] && alignment.ends[place] <= start + length) return;
  int previous = -1;
  for (int neighbour = place - 1; neighbour < place + length; ++neighbour) {
    const int destination = neighbour < 0 ? 0 : alignment.ends[neighbour];
    if (std::exchange(previous, destination) != destination) shifts.push_back({start, length, destination});
  }
}

// Returns nothing if there are `limit` or more shifts.
std::optional<std::vector<Shift>> propose_shifts(std::u32string_view words, std::u32string_view reference,
                                                 const EditAlignment& alignment, int limit) {
  std::vector<Shift> shifts;
  for (int start = 0; start < std::ssize(words); ++start) {
    const int last_place = std::min(start + max_shift_distance, static_cast<int>(reference.size()) - 1);
    for (int place = std::max(start - max_shift_distance, 0); place <= last_place; ++place) {
      if (words[start] != reference[place]) continue;
      const std::u32string_view own = words.substr(start, max_shift_length);
      const std::u32string_view wanted = reference.substr(place);
      const auto common = std::mismatch(own.begin(), own.end(), wanted.begin(), wanted.end()).first - own.begin();
      for (int length = 1; length <= common; ++length) propose_phrase(alignment, start, place, length, shifts);
      if (std::ssize(shifts) >= limit) return std::nullopt;
    }
  }
  return shifts;
}

// Makes the shift that saves most edits, until none saves any. Ties go to the longest, then to the earliest.
int count_edits(std::u32string words, std::u32string_view reference) {
  EditTable table(static_cast<int>(words.size()), reference);
  int shifts_made = 0;
  int tries_left = max_shifts_tried;
  while (auto shifts = propose_shifts(words, reference, table.align(words), tries_left)) {
    // A shift that is proposed twice counts twice against the limit, but is tried once.
    tries_left -= static_cast<int>(shifts->size());
    std::ranges::sort(*shifts);
    shifts->erase(std::unique(shifts->begin(), shifts->end()), shifts->end());
    std::tuple<int, int, int, int> best{table.distance(), 0, 0, 0};
    for (const Shift& shift : *shifts) {
      const int distance = table.distance_with(shift.first_changed(), shift.changed_words(words));
      best = std::min(best, {distance, -shift.length, shift.start, shift.destination});
    }
    const auto [distance, minus_length, start, destination] = best;
    if (distance == table.distance()) break;
    const Shift shift{start, -minus_length, destination};
    std::ranges::copy(shift.changed_words(words), words.begin() + shift.first_changed());
    ++shifts_made;
  }
  return shifts_made + table.distance();
}

}  // namespace

std::string Ter::settings() const {
  return fmt::format("case:{}|tok:tercom|norm:no|punct:yes|asian:no", options_.lowercase ? "lc" : "mixed");
}

// The statistics are the edits to the nearest reference, and the references' mean length.
Statistics Ter::measure(std::string_view hypothesis, std::span<const std::string_view> references) const {
  WordSymbols symbols;
  const auto tokenize = [&](std::string_view line) {
    return symbols.encode(characters::split(characters::decode(line, options_.lowercase)));
  };
  const std::u32string words = tokenize(hypothesis);
  int edits = std::numeric_limits<int>::max();
  size_t lengths = 0;
  for (const std::string_view line : references) {
    const std::u32string reference = tokenize(line);
    edits = std::min(edits, count_edits(words, reference));
    lengths += reference.size();
  }
  return {static_cast<double>(edits), static_cast<double>(lengths) / static_cast<double>(references.size())};
}

double Ter::score(const Statistics& total) const {
  expect(total.size() == 2, "these are not TER's statistics");
  const double edits = total[0];
  const double length = total[1];
  if (length == 0) return edits > 0 ? 100 : 0;
  return 100 * edits / length;
}

}  // namespace heed
