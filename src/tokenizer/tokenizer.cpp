#include "tokenizer/tokenizer.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "text/clean.hpp"
#include "text/unicode.hpp"
#include "tokenizer/subword_sampling.hpp"
#include "tokenizer/vocabulary.hpp"

namespace heed {
namespace {

using Segment = Segmenter::Segment;

std::vector<Segment> split(const Tokenizer& tokenizer, std::string_view text) {
  std::vector<Segment> segments;
  size_t begin = tokenizer.leading_tag(text).size();
  if (begin > 0) segments.push_back({std::string(text.substr(0, begin)), 0, begin});
  while (begin < text.size()) {
    const size_t end = tokenizer.encodes_by_word() ? std::min(text.find(' ', begin), text.size()) : text.size();
    for (Segment& found : tokenizer.segmenter().split(text.substr(begin, end - begin))) {
      segments.push_back({std::move(found.piece), begin + found.begin, begin + found.end});
    }
    begin = end + 1;
  }
  return segments;
}

/// The places count from the start of `text`, so the frame's own pieces are empty.
std::vector<Segment> split_in_frame(const Tokenizer& tokenizer, std::string_view text) {
  const std::string& lead = tokenizer.frame().text;
  if (lead.empty() || !tokenizer.leading_tag(text).empty()) return split(tokenizer, text);
  std::vector<Segment> segments = split(tokenizer, lead + std::string(text));
  for (Segment& segment : segments) {
    segment.begin -= std::min(segment.begin, lead.size());
    segment.end -= std::min(segment.end, lead.size());
  }
  return segments;
}

std::string bytes_of(const Vocabulary& vocabulary, int id) {
  const PieceKind kind = vocabulary.kind(id);
  const std::string& piece = vocabulary.pieces()[id];
  if (kind == PieceKind::text) return piece;
  if (kind != PieceKind::byte) return {};
  unsigned value = 0;
  std::from_chars(&piece[3], &piece[5], value, 16);
  return {static_cast<char>(value)};
}

// A piece with no text of its own, such as a lone word mark, goes with what follows it.
void number_words(Segmented& segmented, const Vocabulary& vocabulary) {
  const std::string& text = segmented.text;
  size_t counted = 0;
  int word = 0;
  for (Piece& piece : segmented.pieces) {
    if (piece.begin < text.size() && text[piece.begin] == ' ') ++piece.begin;
    piece.end = std::max(piece.begin, piece.end);
    for (; counted < piece.begin; ++counted) word += text[counted] == ' ' ? 1 : 0;
    const bool is_word = piece.id != vocabulary.end() && vocabulary.kind(piece.id) != PieceKind::tag;
    piece.word = is_word && !text.empty() ? word : -1;
  }
}

}  // namespace

std::vector<int> Segmented::ids() const {
  std::vector<int> all(pieces.size());
  std::ranges::transform(pieces, all.begin(), &Piece::id);
  return all;
}

Tokenizer::Tokenizer(std::shared_ptr<const Segmenter> segmenter, std::shared_ptr<const Vocabulary> vocabulary,
                     bool unspaced_cjk)
    : segmenter_(std::move(segmenter)), vocabulary_(std::move(vocabulary)), unspaced_cjk_(unspaced_cjk) {}

Tokenizer Tokenizer::framed(Frame frame) const {
  Tokenizer copy = *this;
  copy.frame_ = std::move(frame);
  copy.frame_size_ = static_cast<int>(copy.encode("").size()) - 1;
  return copy;
}

int Tokenizer::tag(std::string_view piece) const {
  const int id = vocabulary_->find(piece);
  if (vocabulary_->kind(id) != PieceKind::tag)
    refuse("the tokenizer is damaged: its vocabulary lacks the tag {}", piece);
  return id;
}

std::string_view Tokenizer::leading_tag(std::string_view text) const {
  const size_t close =
      vocabulary_->has_line_tags() && text.starts_with(">>") ? text.find("<<") : std::string_view::npos;
  return close < text.find(' ') ? text.substr(0, close + 2) : std::string_view();
}

int Tokenizer::size() const { return vocabulary_->size(); }

int Tokenizer::end() const { return vocabulary_->end(); }

int Tokenizer::unknown() const { return vocabulary_->unknown(); }

std::vector<std::string> Tokenizer::pieces() const { return vocabulary_->pieces(); }

bool Tokenizer::encodes_by_word() const { return segmenter_->splits_at_spaces() && !vocabulary_->separate(); }

std::vector<int> Tokenizer::encode(std::string_view text) const {
  std::vector<int> ids;
  if (frame_.tag_before) ids.push_back(*frame_.tag_before);
  for (const Segment& segment : split_in_frame(*this, text)) ids.push_back(vocabulary_->find(segment.piece));
  ids.push_back(end());
  if (frame_.tag_after) ids.push_back(*frame_.tag_after);
  return ids;
}

std::vector<int> Tokenizer::encode_prefix(std::string_view text) const {
  std::vector<int> ids = framed({}).encode(text);
  std::erase_if(ids, [&](int id) { return id == end() || id == unknown(); });
  return ids;
}

bool Tokenizer::can_spell(std::string_view text) const {
  return std::ranges::all_of(split(*this, text), [&](const Segment& segment) {
    return vocabulary_->kind(vocabulary_->find(segment.piece)) == PieceKind::text;
  });
}

std::string Tokenizer::with_known_spaces(std::string_view text) const {
  const auto lacks = [&](std::string_view space) {
    return text.find(space) != std::string_view::npos && vocabulary_->find(space) == unknown();
  };
  return lacks("\u00A0") || lacks("\u202F") ? clean_text(text) : std::string(text);
}

Segmented Tokenizer::encode_pieces(std::string_view text) const {
  Segmented result{.text = std::string(text)};
  const auto add_token = [&](int id) {
    result.pieces.push_back({id, vocabulary_->pieces()[id], text.size(), text.size()});
  };
  for (Segment& segment : split_in_frame(*this, text)) {
    const int id = vocabulary_->find(segment.piece);
    result.pieces.push_back({id, std::move(segment.piece), segment.begin, segment.end});
  }
  add_token(end());
  number_words(result, *vocabulary_);
  for (Piece& piece : result.pieces) {
    if (!frame_.text.empty() && piece.end == 0) piece.word = -1;
  }
  if (frame_.tag_after) add_token(*frame_.tag_after);
  if (frame_.tag_before)
    result.pieces.insert(result.pieces.begin(), {*frame_.tag_before, vocabulary_->pieces()[*frame_.tag_before]});
  return result;
}

void Tokenizer::cut_at(size_t place, Segmented& segmented) const {
  const auto across = std::ranges::find_if(
      segmented.pieces, [&](const Piece& piece) { return piece.begin < place && place < piece.end; });
  if (across == segmented.pieces.end()) return;
  const std::string& text = segmented.text;
  std::vector<Piece> parts;
  for (size_t begin = across->begin; begin < across->end; begin = parts.back().end) {
    const std::string mark(begin == across->begin && across->label.starts_with(word_mark) ? word_mark : "");
    const auto label_to = [&](size_t end) { return mark + text.substr(begin, end - begin); };
    size_t end = begin < place ? place : across->end;
    while (vocabulary_->find(label_to(end)) == unknown() && character_start(text, end - 1) > begin)
      end = character_start(text, end - 1);
    // Many characters have no piece that starts a word.
    const bool is_known = vocabulary_->find(label_to(end)) != unknown();
    const std::string label = is_known ? label_to(end) : text.substr(begin, end - begin);
    parts.push_back({vocabulary_->find(label), label, begin, end, across->word});
  }
  segmented.pieces.insert(segmented.pieces.erase(across), parts.begin(), parts.end());
}

std::string Tokenizer::decode(std::span<const int> ids) const { return decode_pieces(ids).text; }

Segmented Tokenizer::decode_pieces(std::span<const int> ids) const {
  std::string bytes;
  std::vector<size_t> ends;
  for (const int id : ids) ends.push_back((bytes += bytes_of(*vocabulary_, id)).size());

  Segmented result;
  std::string& text = result.text;
  bool space_due = false;
  size_t position = 0;
  for (size_t index = 0; index < ids.size(); ++index) {
    const size_t piece_begin = text.size();
    while (position < ends[index]) {
      const size_t begin = position;
      const char32_t character = next_character(bytes, position);
      if (character == not_a_character) continue;
      if (character == first_character(word_mark) || (is_spacing(character) && !is_no_break_space(character))) {
        space_due = !text.empty();
        continue;
      }
      if (space_due && !(unspaced_cjk_ && is_cjk(character) && is_cjk(last_character(text)))) text += ' ';
      space_due = false;
      text.append(bytes, begin, position - begin);
    }
    const std::string& label = vocabulary_->pieces()[ids[index]];
    result.pieces.push_back({ids[index], label.substr(0, valid_utf8_prefix(label)), piece_begin, text.size()});
  }
  number_words(result, *vocabulary_);
  return result;
}

std::vector<int> Tokenizer::resample(std::span<const int> ids, float strength, uint64_t key) const {
  if (strength <= 0 || segmenter_->method() == Segmenter::Method::fixed) return {ids.begin(), ids.end()};
  const std::vector<std::string>& spellings = vocabulary_->pieces();
  const auto is_text = [&](size_t at) { return at < ids.size() && vocabulary_->kind(ids[at]) == PieceKind::text; };
  Random random(key);
  std::vector<int> drawn;
  for (size_t begin = 0, end = 1; begin < ids.size(); begin = end++) {
    const size_t held = drawn.size();
    if (is_text(begin)) {
      std::string word = spellings[ids[begin]];
      while (is_text(end) && !spellings[ids[end]].starts_with(word_mark)) word += spellings[ids[end++]];
      for (const auto piece : sample_split(*segmenter_, word, strength, random))
        drawn.push_back(vocabulary_->find(piece));
    }
    // A separate vocabulary may lack some of the segmenter's pieces.
    if (!is_text(begin) || std::ranges::count(std::span(drawn).subspan(held), unknown()) > 0) {
      drawn.resize(held);
      for (const int id : ids.subspan(begin, end - begin)) drawn.push_back(id);
    }
  }
  return drawn;
}

}  // namespace heed
