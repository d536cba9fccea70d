#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "data/config.hpp"
#include "tokenizer/tokenizers.hpp"
#include "translate/segments.hpp"

namespace heed {

/// Holds what turns the lines of one direction into ids.
struct Route {
  Tokenizers tokenizers;
  LineCutter cutter;
  /// This is set if the model needs a tag to know its target language, and will get none.
  bool lacks_tag;
};

/// Makes a model's routes as they are asked for. It is thread-safe.
class LanguageRoutes {
 public:
  /// `data` gives the languages of a line that names none, and the source prefix.
  LanguageRoutes(Tokenizers tokenizers, const DataConfig& data, LengthLimits limits)
      : tokenizers_(std::move(tokenizers)), usual_(data.languages), prefix_(data.source_prefix), limits_(limits) {}

  /// `tag` is one that leads the line itself, such as ">>fr<<". Throws InputError unless the model has that direction.
  const Route& operator()(const Languages& asked, std::string_view tag = {}) const;
  const LengthLimits& limits() const { return limits_; }

 private:
  Route make(const Languages& asked, std::string_view tag) const;

  Tokenizers tokenizers_;
  Languages usual_;
  std::string prefix_;
  LengthLimits limits_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<std::string, std::string, std::string>, Route> made_;
};

/// Refuses languages that a model does not translate. `own` are those of its config.
void check_languages(const LanguageMarks& marks, const Languages& own, const Languages& asked);

}  // namespace heed
