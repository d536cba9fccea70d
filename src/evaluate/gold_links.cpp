#include "evaluate/gold_links.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "io/json.hpp"
#include "io/lines.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

GoldLinks parse_links(const std::string& line, const std::string& place) {
  static const RE2 form(R"((\d{1,6})([-p?])(\d{1,6}))");
  GoldLinks links;
  for (const Stretch& word : spaced_words(line)) {
    const std::string text(word.of(line));
    WordLink link;
    char kind = 0;
    if (!RE2::FullMatch(text, form, &link.source, &kind, &link.target)) {
      refuse("{}: {} is not a link; write a sure one as 3-2, and a possible one as 3p2 or 3?2", place,
             json_string(text.substr(0, character_start(text + ' ', std::min<size_t>(text.size(), 40)))));
    }
    links.possible.insert(link);
    if (kind == '-') links.sure.insert(link);
  }
  return links;
}

}  // namespace

std::vector<GoldLinks> read_gold_links(const Path& file, std::span<const TextPair> pairs, const std::string& encoding) {
  std::vector<std::string> lines = read_lines(file, encoding);
  while (lines.size() > pairs.size() && trim(lines.back()).empty()) lines.pop_back();
  if (lines.size() != pairs.size()) {
    refuse("{} has {} lines but there are {} sentence pairs; they must match line for line", file.string(),
           lines.size(), pairs.size());
  }
  const auto place = [&](size_t line) { return fmt::format("{}, line {}", file.string(), line + 1); };
  std::vector<GoldLinks> written;
  int first = 1;
  for (const std::string& line : lines) {
    written.push_back(parse_links(line, place(written.size())));
    for (const WordLink& link : written.back().possible) first = std::min({first, link.source, link.target});
  }
  if (std::ranges::all_of(written, [](const GoldLinks& links) { return links.sure.empty(); }))
    refuse("{} has no sure link, such as 3-2, so there is nothing to score", file.string());

  std::vector<GoldLinks> gold(lines.size());
  for (size_t line = 0; line < lines.size(); ++line) {
    const auto sources = std::ssize(spaced_words(pairs[line].source));
    const auto targets = std::ssize(spaced_words(pairs[line].target));
    for (const WordLink& link : written[line].possible) {
      const WordLink from_zero{link.source - first, link.target - first};
      if (from_zero.source >= sources || from_zero.target >= targets) {
        refuse(
            "{}: the link {}-{}, counted from {}, does not fit a source of {} words and a target of {}. The source's "
            "word comes first, and words are divided by spaces",
            place(line), link.source, link.target, first, sources, targets);
      }
      gold[line].possible.insert(from_zero);
      if (written[line].sure.contains(link)) gold[line].sure.insert(from_zero);
    }
  }
  return gold;
}

void AlignmentScore::add(const WordLinks& found, const GoldLinks& gold) {
  found_ += static_cast<double>(found.size());
  sure_ += static_cast<double>(gold.sure.size());
  for (const WordLink& link : found) {
    found_sure_ += gold.sure.contains(link) ? 1 : 0;
    found_possible_ += gold.possible.contains(link) ? 1 : 0;
  }
}

}  // namespace heed
