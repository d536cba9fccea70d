#include "data/sentence_reader.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "data/formats/xml_parser.hpp"
#include "io/text_stream.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

// Peeking waits for a pipe's writer, so only a file of known size can declare its encoding.
std::unique_ptr<TextStream> with_declared_encoding(std::unique_ptr<TextStream> stream) {
  if (stream->progress() && markup_of(stream->peek()) == Markup::segments) assume_xml_encoding(*stream);
  return stream;
}

// A plain file may translate every source of a test set, though only some of those have references.
void drop_unreferenced(std::vector<std::string>& lines, const TestSetSide& references) {
  while (lines.size() > references.source_keys.size() && !references.source_keys.empty() && is_blank(lines.back())) {
    lines.pop_back();
  }
  if (lines.size() != references.source_keys.size()) return;
  const std::set<std::string> referenced(references.keys.begin(), references.keys.end());
  std::vector<std::string> kept;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (referenced.contains(references.source_keys[index])) kept.push_back(std::move(lines[index]));
  }
  lines = std::move(kept);
}

}  // namespace

SentenceReader::SentenceReader(const Path& path, const std::string& encoding, TextRole role, std::string language)
    : SentenceReader(std::make_unique<TextStream>(path, encoding), role, std::move(language)) {}

SentenceReader::SentenceReader(std::unique_ptr<TextStream> stream, TextRole role, std::string language)
    : lines_(with_declared_encoding(std::move(stream))), role_(role), language_(std::move(language)) {}

void SentenceReader::match(std::span<SentenceReader* const> readers, bool notices) {
  for (SentenceReader* reader : readers) {
    reader->notices_ = notices;
    reader->start();
  }
  std::vector<TestSetSide*> sides;
  for (const TextRole role : {TextRole::source, TextRole::reference, TextRole::hypothesis}) {
    for (SentenceReader* reader : readers) {
      if (reader->side_ && reader->role_ == role) sides.push_back(&*reader->side_);
    }
  }
  match_sides(sides, notices);
}

bool SentenceReader::next(std::string& sentence) {
  start();
  if (side_) {
    const TextVersion& first = side_->versions[0];
    if (given_ == std::ssize(first.sentences)) return false;
    if (given_ == 0 && notices_ && side_->versions.size() > 1) {
      log::info("{}: using \"{}\", the first of its {} translations", name(), first.author, side_->versions.size());
    }
    sentence = first.sentences[given_];
  } else if (markup_ == Markup::none && held_.empty()) {
    if (ended_ || !lines_.next(sentence)) return false;
  } else {
    while (held_.empty() && !ended_) hold_line();
    if (held_.empty()) return false;
    sentence = std::move(held_.front());
    held_.pop_front();
  }
  ++given_;
  return true;
}

bool SentenceReader::ready() {
  while (markup_ == Markup::talks && held_.empty() && !ended_ && lines_.ready()) hold_line();
  return side_ || !held_.empty() || lines_.ready();
}

std::optional<double> SentenceReader::progress() const {
  if (!side_) return lines_.progress();
  return static_cast<double>(given_) / static_cast<double>(std::max<size_t>(side_->keys.size(), 1));
}

const TestSetSide* SentenceReader::test_set() {
  start();
  return side_ ? &*side_ : nullptr;
}

// A program that writes a sentence to a pipe may be waiting for the answer, so this waits for more only after a line
// that can be no sentence.
void SentenceReader::start() {
  constexpr size_t enough_to_judge = size_t{1} << 14U;
  if (markup_) return;
  std::string head;
  const auto may_be_markup = [&] { return trim(head).empty() || trim(head).starts_with('<'); };
  const auto is_xml = [&] {
    constexpr std::array openings{"<?xml ", "<dataset id", "<tmx version", "<xliff version", "<xliff xmlns"};
    return std::ranges::any_of(openings, [&](const char* opening) { return trim(head).starts_with(opening); });
  };
  do {
    hold_line();
    if (!ended_) head.append(held_.back()).push_back('\n');
  } while (!ended_ && head.size() < enough_to_judge && may_be_markup() && (is_xml() || lines_.ready()));

  markup_ = markup_of(head);
  if (const std::string_view root = first_element(head); is_xml() && (root == "tmx" || root == "xliff")) {
    refuse("{} is {}, not one sentence a line. To train or test on its pairs, name it as a corpus's \"file\"", name(),
           root == "tmx" ? "TMX" : "XLIFF");
  }
  if (markup_ == Markup::none && is_xml() && notices_) {
    log::warn("{} is XML, but no test set, so its lines are read with their tags; save it as plain lines", name());
  }
  if (markup_ == Markup::talks) std::erase_if(held_, describes_a_talk);
  if (markup_ == Markup::segments) side_ = take_side(read_marked_file(std::move(head), lines_), role_, language_);
}

void SentenceReader::hold_line() {
  std::string line;
  ended_ = !lines_.next(line);
  if (!ended_ && (markup_ != Markup::talks || !describes_a_talk(line))) held_.push_back(std::move(line));
}

std::vector<std::vector<TextVersion>> read_versions(std::span<const SentenceFile> files, const std::string& encoding) {
  std::deque<SentenceReader> readers;
  std::vector<SentenceReader*> all;
  std::vector<std::vector<TextVersion>> versions(files.size());
  for (size_t index = 0; index < files.size(); ++index) {
    // Each file is read to its end before the next is opened, which is the order in which a script fills named pipes.
    SentenceReader& reader = readers.emplace_back(files[index].path, encoding, files[index].role);
    all.push_back(&reader);
    if (reader.test_set() != nullptr) continue;
    TextVersion& plain = versions[index].emplace_back();
    for (std::string line; reader.next(line);) plain.sentences.push_back(line);
  }
  SentenceReader::match(all);
  for (size_t index = 0; index < files.size(); ++index) {
    const TestSetSide* side = readers[index].test_set();
    if (side == nullptr) continue;
    versions[index] = side->versions;
    for (size_t plain = 0; plain < files.size(); ++plain) {
      if (readers[plain].test_set() == nullptr) drop_unreferenced(versions[plain][0].sentences, *side);
    }
  }
  return versions;
}

}  // namespace heed
