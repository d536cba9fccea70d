#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/vocabulary_shape.hpp"
#include "tokenizer/tokenizer.hpp"

namespace heed {

/// File name to contents.
using NamedBytes = std::map<std::string, std::string>;

/// Tokenizers as bytes and settings.
struct TokenizerParts {
  /// Serialised SentencePiece models. An empty target_model: the source's serves both sides.
  std::string source_model;
  std::string target_model;
  /// Each id's piece, where the ids are not SentencePiece's own, as in OPUS-MT. Such a vocabulary has "</s>" and
  /// "<unk>"; "<pad>", if there, starts the decoder and is never generated; a leading ">>xx<<" is one token.
  /// An empty target_vocabulary: the source's serves both sides.
  std::vector<std::string> source_vocabulary;
  std::vector<std::string> target_vocabulary;
  /// Whether the target side is written with no spaces between Chinese or Japanese characters.
  bool unspaced_cjk = false;
};

/// A model's two tokenizers. Cheap to copy, and safe to share between threads.
class Tokenizers {
 public:
  /// Throws InputError if a part is damaged.
  explicit Tokenizers(TokenizerParts parts);

  /// The name of every file that files() may give: tokenizer.json, and tokenizer.model or source.model and
  /// target.model.
  static const std::vector<std::string>& file_names();
  /// Takes those of file_names() that a folder has. Throws InputError if one is missing or damaged.
  static Tokenizers from_files(const NamedBytes& files);
  NamedBytes files() const;

  const Tokenizer& source() const { return sides_.first; }
  const Tokenizer& target() const { return sides_.second; }
  const TokenizerParts& parts() const { return *parts_; }

  VocabularyShape shape() const;
  /// Whether an id means the same on both sides, as tying all embeddings needs.
  bool share_vocabulary() const { return &source().vocabulary() == &target().vocabulary(); }
  /// Stable, so it may be stored.
  uint64_t fingerprint() const;

 private:
  std::shared_ptr<const TokenizerParts> parts_;
  std::pair<Tokenizer, Tokenizer> sides_;
};

}  // namespace heed
