#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/vocabulary_shape.hpp"
#include "tokenizer/language_marks.hpp"
#include "tokenizer/tokenizer.hpp"
#include "tokenizer/vocabulary.hpp"

namespace heed {

/// Maps a file's name to its contents.
using NamedBytes = std::map<std::string, std::string>;

/// Holds the bytes and settings from which Tokenizers are built.
struct TokenizerParts {
  /// These are serialised SentencePiece models. If target_model is empty, the source's serves both sides.
  std::string source_model;
  std::string target_model;
  /// These give each id's piece where the ids are not SentencePiece's own, as in OPUS-MT. Such a vocabulary has "</s>"
  /// and "<unk>"; "<pad>", if there, starts the decoder and is never generated; a leading ">>xx<<" is one token. If
  /// target_vocabulary is empty, the source's serves both sides.
  std::vector<std::string> source_vocabulary;
  std::vector<std::string> target_vocabulary;
  /// This is set if the target side has no spaces between Chinese or Japanese characters.
  bool unspaced_cjk = false;
  /// These override what such a vocabulary's spellings say. The ids are the same on both sides, unless the target's
  /// follow.
  std::vector<SpecialIds> special_ids;
  std::vector<std::string> tags;
  LanguageMarks languages;
  /// The last fine-tuning added this many pieces at the end of either vocabulary.
  int new_source_pieces = 0;
  int new_target_pieces = 0;
};

/// Holds a model's two tokenizers. It is cheap to copy, and safe to share between threads.
class Tokenizers {
 public:
  /// Throws InputError if a part is damaged.
  explicit Tokenizers(TokenizerParts parts);

  /// Names every file that files() may give: tokenizer.json, and tokenizer.model or source.model and target.model.
  static const std::vector<std::string>& file_names();
  /// Takes those of file_names() that a folder has. Throws InputError if one is missing or damaged.
  static Tokenizers from_files(const NamedBytes& files);
  NamedBytes files() const;

  const Tokenizer& source() const { return sides_.first; }
  const Tokenizer& target() const { return sides_.second; }
  const TokenizerParts& parts() const { return *parts_; }

  /// Returns tokenizers that tell the model its languages, with every sentence that they encode. A `prefix` takes the
  /// place of the model's own. Throws InputError if the model needs languages, and these do not pick a direction.
  Tokenizers directed(const Languages& languages, const std::string& prefix) const;

  VocabularyShape shape() const;
  /// Tying all embeddings needs an id to mean the same on both sides.
  bool share_vocabulary() const { return &source().vocabulary() == &target().vocabulary(); }
  /// The fingerprint is the same on every machine, so it may be stored.
  uint64_t fingerprint() const;

 private:
  std::shared_ptr<const TokenizerParts> parts_;
  std::pair<Tokenizer, Tokenizer> sides_;
};

}  // namespace heed
