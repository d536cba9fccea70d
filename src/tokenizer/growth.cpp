#include "tokenizer/growth.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "text/unicode.hpp"
#include "tokenizer/model_writer.hpp"

namespace heed {
namespace {

/// Returns the characters that the segmenter has no piece for, as it normalises them.
std::set<std::string> missing_characters(const Segmenter& segmenter, const std::set<std::string>& characters) {
  std::set<std::string> missing;
  for (const std::string& character : characters) {
    for (const Segmenter::Segment& segment : segmenter.split(character)) {
      if (segmenter.has(segment.piece)) continue;
      for (size_t begin = 0, end = 0; begin < segment.piece.size(); begin = end) {
        next_character(segment.piece, end);
        const std::string one = segment.piece.substr(begin, end - begin);
        if (!segmenter.has(one)) missing.insert(one);
      }
    }
  }
  return missing;
}

class Growth {
 public:
  explicit Growth(const Tokenizers& base) : base_(base), parts_(base.parts()) {}

  void add_characters(const Tokenizer& side, const std::set<std::string>& characters, std::string& model) {
    const Segmenter& segmenter = side.segmenter();
    const std::set<std::string> missing = missing_characters(segmenter, characters);
    float lowest = 0;
    for (int id = 0; id < segmenter.size() && !missing.empty(); ++id) {
      lowest = std::min(lowest, segmenter.score(segmenter.piece(id)).value_or(0));
    }
    for (const std::string& piece : missing) {
      model += stored_piece(piece, lowest, StoredPieceType::normal);
      add_piece(side, piece);
      characters_.insert(piece);
    }
  }

  void add_direction(const Languages& given) {
    LanguageMarks& marks = parts_.languages;
    const bool is_unnamed = given.source.empty() || given.target.empty();
    if ((marks.find(given) && !(is_unnamed && !directions_.empty())) || (is_unnamed && marks.is_optional)) return;
    if (is_unnamed) {
      refuse(
          "a model for several languages must know those of each corpus: set source_language and target_language, "
          "under data or in each corpus");
    }
    const Languages languages{language_tag(given.source), language_tag(given.target)};
    directions_.push_back(languages.source + " to " + languages.target);
    if (marks.tags.empty()) return marks.prefixes.push_back({languages, prefix_for(languages)});
    for (const std::string& code : {languages.source, languages.target}) {
      if (marks.find_tag(code) != nullptr) continue;
      marks.tags.push_back({code, "__" + code + "__"});
      add_tag(base_.source(), marks.tags.back().piece);
      add_tag(base_.target(), marks.tags.back().piece);
    }
  }

  Tokenizers finish(const VocabularyNeeds& needs) {
    std::set<std::string> source = needs.source_characters;
    const bool one_model = parts_.target_model.empty();
    if (one_model) source.insert(needs.target_characters.begin(), needs.target_characters.end());
    add_characters(base_.source(), source, parts_.source_model);
    if (!one_model) add_characters(base_.target(), needs.target_characters, parts_.target_model);

    if (!directions_.empty()) log::info("new languages: {}", fmt::join(directions_, ", "));
    if (!characters_.empty()) {
      std::vector<std::string> shown(characters_.begin(), characters_.end());
      shown.resize(std::min<size_t>(shown.size(), 40));
      log::info("{} new characters: {}{}", characters_.size(), fmt::join(shown, " "),
                shown.size() < characters_.size() ? " ..." : "");
    }
    const auto added = [&](const Tokenizer& side) {
      return std::max(0, static_cast<int>(pieces_of(side).size()) - side.size());
    };
    parts_.new_source_pieces = added(base_.source());
    parts_.new_target_pieces = added(base_.target());
    return Tokenizers(std::move(parts_));
  }

  /// A model that writes one language needs no tag for it.
  bool has_one_target = false;

 private:
  std::string prefix_for(const Languages& languages) {
    const std::vector<LanguagePrefix>& known = parts_.languages.prefixes;
    // T5 is told in English, which it can read for new languages too.
    if (!known.empty() && known[0].text.starts_with("translate ")) {
      return fmt::format("translate {} to {}: ", language_name(languages.source), language_name(languages.target));
    }
    const std::optional<LanguageChoice> same_target = parts_.languages.find({"", languages.target});
    if (same_target && same_target->languages.target == languages.target) return same_target->prefix;
    if (has_one_target) return {};
    const std::string tag = ">>" + languages.target + "<<";
    add_piece(base_.source(), tag);
    return tag + " ";
  }

  void add_tag(const Tokenizer& side, const std::string& piece) {
    add_piece(side, piece);
    if (std::ranges::count(parts_.tags, piece) == 0) parts_.tags.push_back(piece);
  }

  std::vector<std::string>& pieces_of(const Tokenizer& side) {
    return &side.vocabulary() == &base_.source().vocabulary() ? parts_.source_vocabulary : parts_.target_vocabulary;
  }

  void add_piece(const Tokenizer& side, const std::string& piece) {
    if (!std::exchange(is_listed_, true)) list_vocabularies();
    std::vector<std::string>& pieces = pieces_of(side);
    const bool is_old = side.vocabulary().find(piece) != side.unknown();
    if (!is_old && std::find(pieces.begin() + side.size(), pieces.end(), piece) == pieces.end())
      pieces.push_back(piece);
  }

  // A tag has no place in a SentencePiece model, so from now on the ids are listed apart from it.
  void list_vocabularies() {
    parts_.special_ids.clear();
    for (const Tokenizer* side : {&base_.source(), &base_.target()}) {
      const Vocabulary& ids = side->vocabulary();
      parts_.special_ids.push_back({ids.unknown(), ids.start(), ids.end()});
      std::vector<std::string>& pieces = pieces_of(*side) = ids.pieces();
      for (int id = 0; id < ids.size(); ++id) {
        const bool is_needed = id == ids.unknown() || id == ids.start() || id == ids.end();
        if (ids.kind(id) == PieceKind::special && !is_needed) pieces[id].clear();
      }
    }
  }

  const Tokenizers& base_;
  TokenizerParts parts_;
  bool is_listed_ = false;
  std::vector<std::string> directions_;
  std::set<std::string> characters_;
};

bool all_agree(const std::vector<Languages>& directions, std::string Languages::*side) {
  return std::ranges::all_of(
      directions, [&](const Languages& each) { return language_tag(each.*side) == language_tag(directions[0].*side); });
}

}  // namespace

Tokenizers grown_tokenizers(const Tokenizers& base, const VocabularyNeeds& needs) {
  const LanguageMarks& marks = base.parts().languages;
  Growth growth(base);
  const bool one_target = all_agree(needs.directions, &Languages::target);
  growth.has_one_target = marks.empty() && one_target;
  const bool is_multilingual = !marks.empty() || !one_target || !all_agree(needs.directions, &Languages::source);
  if (!one_target && !needs.needs_prefixes && marks.tags.empty()) {
    refuse(
        "data.source_prefix would give every corpus the same prompt, so the model could not tell which language to "
        "write. Set it to null; a fine-tuned model passes its own on otherwise");
  }
  if (is_multilingual && (needs.needs_prefixes || !marks.tags.empty())) {
    for (const Languages& direction : needs.directions) growth.add_direction(direction);
  }
  return growth.finish(needs);
}

}  // namespace heed
