#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "data/config.hpp"
#include "tokenizer/stand_ins.hpp"
#include "tokenizer/tokenizers.hpp"
#include "translate/segments.hpp"

namespace heed {

struct Direction {
  Languages languages;
  /// If there is one, the model reads this before each sentence in place of its own prefix.
  std::string prefix;
};

/// Fills in `asked` from the model's usual direction. Throws InputError if the model does not translate those
/// languages.
Direction choose_direction(const LanguageMarks& marks, const Direction& usual, const Languages& asked);

/// Holds what turns the lines of one direction into ids.
struct Route {
  Route(Tokenizers directed, Languages own, LengthLimits limits, bool is_untold);

  Tokenizers tokenizers;
  Languages languages;
  LineCutter cutter;
  StandIns stand_ins;
  /// This is set if the model needs a tag to know its target language, and will get none.
  bool lacks_tag;
  /// These say whether the source's vocabulary has any.
  bool has_letters;
  bool has_capitals;
  /// The model learnt from text in which Moses had escaped the punctuation, as in "&apos;s".
  bool reads_entities;
};

/// Makes a model's routes as they are asked for. It is thread-safe.
class LanguageRoutes {
 public:
  /// `data` gives the languages of a line that names none, and the source prefix.
  LanguageRoutes(Tokenizers tokenizers, const DataConfig& data, LengthLimits limits)
      : tokenizers_(std::move(tokenizers)), usual_{data.languages, data.source_prefix}, limits_(limits) {}

  /// `tag` is one that leads the line itself, such as ">>fr<<". Throws InputError unless the model has that direction.
  const Route& operator()(const Languages& asked, std::string_view tag = {}) const;
  /// Returns the tag that leads a line. It may be a token of the vocabulary, or text that the corpus began its lines
  /// with.
  std::string_view line_tag(std::string_view line) const;
  const LengthLimits& limits() const { return limits_; }

 private:
  Route make(const Languages& asked, std::string_view tag) const;

  Tokenizers tokenizers_;
  Direction usual_;
  LengthLimits limits_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<std::string, std::string, std::string>, Route> made_;
};

}  // namespace heed
