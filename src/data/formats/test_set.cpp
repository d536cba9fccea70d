#include "data/formats/test_set.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/direction.hpp"
#include "data/formats/formats.hpp"
#include "data/formats/xml_parser.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

using Segments = std::vector<const MarkedSegment*>;
using Places = std::unordered_map<std::string, size_t>;

template <typename Test>
Segments segments_where(const MarkedFile& file, const Test& test) {
  Segments found;
  for (const MarkedSegment& segment : file.segments) {
    if (test(segment)) found.push_back(&segment);
  }
  return found;
}

Segments segments_of(const MarkedFile& file, TextRole role) {
  return segments_where(file, [&](const MarkedSegment& segment) { return segment.role == role; });
}

Segments choose_segments(const MarkedFile& file, TextRole role, const std::string& language) {
  std::map<std::string_view, int> closeness_of;
  for (const MarkedSegment& segment : file.segments) {
    const auto [known, is_new] = closeness_of.try_emplace(segment.language);
    if (is_new) known->second = language_closeness(segment.language, language);
  }
  for (const TextRole tried : {role, TextRole::source, TextRole::reference}) {
    // Another variety, as "zh-TW" is for "zh-CN", serves only if there is nothing closer.
    for (const int least : {2, 1}) {
      Segments found = segments_where(file, [&](const MarkedSegment& segment) {
        return segment.role == tried && closeness_of.at(segment.language) >= least;
      });
      if (!found.empty()) return found;
    }
  }
  Segments found = segments_of(file, role);
  if (found.empty()) {
    found = segments_of(file, file.segments[0].role);
    if (file.is_dataset || found.size() < file.segments.size()) {
      constexpr std::array names{"source", "reference", "system's translation"};
      refuse("{} holds no {}; give the file that does", file.name, names.at(static_cast<size_t>(role)));
    }
  }
  std::set<std::string_view> checked;
  for (const MarkedSegment* segment : found) {
    if (!checked.insert(segment->language).second) continue;
    if (languages_contradict(segment->language, language)) {
      refuse(
          "{}, line {}: its markup says that this text is in \"{}\", but the config wants \"{}\". Swap the files, or "
          "correct data.source_language and data.target_language, or the markup",
          file.name, segment->line, segment->language, language);
    }
    if (languages_contradict(segment->language, found[0]->language)) {
      refuse(
          "{}, line {}: it has both \"{}\" and \"{}\" on one side; name it in a config with data.source_language and "
          "data.target_language, or give a file with one language",
          file.name, segment->line, found[0]->language, segment->language);
    }
  }
  return found;
}

// Joined test sets may use a document's name twice, so a repeat gets a number.
std::vector<std::string> keys_of(const Segments& segments) {
  std::map<std::pair<std::string_view, std::string>, int> seen;
  std::vector<std::string> keys;
  for (const MarkedSegment* segment : segments) {
    std::string key = fmt::format("segment {} of the document \"{}\"", segment->id, segment->document);
    if (const int count = ++seen[{segment->author, key}]; count > 1) key += fmt::format(" (repeat {})", count);
    keys.push_back(std::move(key));
  }
  return keys;
}

Places places_of(const std::vector<std::string>& keys) {
  Places places;
  for (const std::string& key : keys) places.try_emplace(key, places.size());
  return places;
}

// Each row has one sentence's versions. Authors who never share a sentence have made one version together.
std::vector<TextVersion> versions_of(const std::vector<Segments>& rows, const std::string& file) {
  const bool several = std::ranges::any_of(rows, [](const Segments& row) { return row.size() > 1; });
  std::vector<std::string> firsts;
  size_t bytes = 0;
  for (const Segments& row : rows) {
    // Another reference can stand in for a missing one, but another system cannot.
    firsts.push_back(several && row[0]->role == TextRole::hypothesis ? "" : row[0]->text);
    bytes += sizeof(std::string) + firsts.back().size();
  }
  if (!several) return {{rows[0][0]->author, std::move(firsts)}};
  std::vector<TextVersion> versions;
  Places places;
  for (size_t index = 0; index < rows.size(); ++index) {
    for (const MarkedSegment* segment : rows[index]) {
      const auto [place, is_new] = places.try_emplace(segment->author, versions.size());
      check_test_set_size(bytes * places.size(), file);
      if (is_new) versions.push_back({segment->author, firsts});
      versions[place->second].sentences[index] = segment->text;
    }
  }
  return versions;
}

void keep_only(TestSetSide& side, const std::vector<std::string>& keys) {
  const Places places = places_of(side.keys);
  const auto reorder = [&]<typename Item>(std::vector<Item>& items) {
    std::vector<Item> kept;
    kept.reserve(keys.size());
    for (const std::string& key : keys) kept.push_back(std::move(items[places.at(key)]));
    items = std::move(kept);
  };
  reorder(side.lines);
  for (TextVersion& version : side.versions) reorder(version.sentences);
  side.keys = keys;
}

void check_has_all(const TestSetSide& side, const TestSetSide& other) {
  const Places places = places_of(side.keys);
  for (size_t index = 0; index < other.keys.size(); ++index) {
    if (places.contains(other.keys[index])) continue;
    refuse("{} lacks {}, which {} has on line {}; give files of one test set, with the same documents and segments",
           side.file, other.keys[index], other.file, other.lines[index]);
  }
}

}  // namespace

MarkedFile read_marked_file(std::string head, LineReader& lines) {
  for (std::string line; lines.next(line);) {
    head.append(line).push_back('\n');
    check_test_set_size(head.size(), lines.name());
  }
  std::ranges::replace(head, '\r', '\n');
  return parse_test_set(head, lines.name());
}

TestSetSide take_side(const MarkedFile& file, TextRole role, const std::string& language) {
  const Segments segments = choose_segments(file, role, language);
  TestSetSide side{.file = file.name, .role = segments[0]->role, .has_documents = !segments[0]->document.empty()};
  if (side.role == TextRole::reference) side.source_keys = keys_of(segments_of(file, TextRole::source));
  const std::vector<std::string> keys = keys_of(segments);
  std::vector<Segments> rows;
  Places places;
  for (size_t index = 0; index < segments.size(); ++index) {
    if (!side.source_keys.empty() && is_blank(segments[index]->text)) continue;
    const auto [place, is_new] = places.try_emplace(keys[index], rows.size());
    if (is_new) {
      rows.emplace_back();
      side.keys.push_back(keys[index]);
      side.lines.push_back(segments[index]->line);
    }
    rows[place->second].push_back(segments[index]);
  }
  if (rows.empty()) refuse("{}: its references are all empty; give the file that has them", file.name);
  side.versions = versions_of(rows, file.name);

  // A plain file of translations follows the order of the sources.
  const Places source_places = places_of(side.source_keys);
  if (std::ranges::all_of(side.keys, [&](const std::string& key) { return source_places.contains(key); })) {
    std::vector<std::string> ordered = side.keys;
    std::ranges::sort(ordered, {}, [&](const std::string& key) { return source_places.at(key); });
    keep_only(side, ordered);
  }
  return side;
}

void match_sides(std::span<TestSetSide* const> sides, bool notices) {
  std::set<std::string> untranslated;
  for (const TestSetSide* side : sides) {
    const Places places = places_of(side->keys);
    const size_t before = untranslated.size();
    for (const std::string& key : side->source_keys) {
      if (!places.contains(key)) untranslated.insert(key);
    }
    if (notices && untranslated.size() > before) {
      log::info("{}: left out {} segments that have no reference", side->file, untranslated.size() - before);
    }
  }
  for (TestSetSide* side : sides) {
    std::vector<std::string> keys = side->keys;
    std::erase_if(keys, [&](const std::string& key) { return untranslated.contains(key); });
    keep_only(*side, keys);
    // Segments outside any document can be matched only by their order.
    if (side->has_documents != sides[0]->has_documents && keys.size() == sides[0]->keys.size()) continue;
    check_has_all(*side, *sides[0]);
    check_has_all(*sides[0], *side);
    if (side != sides[0]) keep_only(*side, sides[0]->keys);
  }
}

bool looks_like_test_set(std::string_view head) { return markup_of(head) == Markup::segments; }

void read_test_set_pairs(PairFile file, const PairSink& sink) {
  assume_xml_encoding(*file.stream);
  LineReader lines(std::move(file.stream));
  const MarkedFile marked = read_marked_file({}, lines);
  TestSetSide source = take_side(marked, TextRole::source, file.languages.source);
  const bool reversed = source.role != TextRole::source;
  if (segments_of(marked, source.role).size() == marked.segments.size()) {
    refuse("{} holds one side of a test set; name it and the other side's file as \"source\" and \"target\"",
           marked.name);
  }
  TestSetSide target = take_side(marked, reversed ? TextRole::source : TextRole::reference, file.languages.target);
  if (source.role == target.role) {
    refuse("{}: its sides do not have the config's languages; set both data.source_language and data.target_language",
           marked.name);
  }
  match_sides(std::array{&source, &target}, file.notices);
  if (const size_t count = (reversed ? source : target).versions.size(); count > 1 && file.notices) {
    log::info("{}: using the first of its {} references", marked.name, count);
  }
  for (size_t index = 0; index < source.keys.size(); ++index) {
    TextPair pair{source.versions[0].sentences[index], target.versions[0].sentences.at(index), source.lines[index]};
    sink(pair);
  }
}

}  // namespace heed
