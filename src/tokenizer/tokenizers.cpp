#include "tokenizer/tokenizers.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "tokenizer/vocabulary.hpp"

namespace heed {
namespace {

constexpr const char* settings_file = "tokenizer.json";
constexpr const char* shared_file = "tokenizer.model";
constexpr const char* source_file = "source.model";
constexpr const char* target_file = "target.model";

std::pair<Tokenizer, Tokenizer> build(const TokenizerParts& parts) {
  const bool one_model = parts.target_model.empty();
  const auto source =
      std::make_shared<const Segmenter>(parts.source_model, one_model ? "the tokenizer" : "the source tokenizer");
  const auto target =
      one_model ? source : std::make_shared<const Segmenter>(parts.target_model, "the target tokenizer");

  const bool separate = !parts.source_vocabulary.empty();
  const auto source_ids = separate ? std::make_shared<const Vocabulary>(parts.source_vocabulary)
                                   : std::make_shared<const Vocabulary>(*source);
  auto target_ids = source_ids;
  if (!parts.target_vocabulary.empty()) {
    target_ids = std::make_shared<const Vocabulary>(parts.target_vocabulary);
  } else if (!separate && !one_model) {
    target_ids = std::make_shared<const Vocabulary>(*target);
  }
  return {Tokenizer(source, source_ids), Tokenizer(target, target_ids, parts.unspaced_cjk)};
}

const std::string& required(const NamedBytes& files, const char* name) {
  const auto found = files.find(name);
  if (found == files.end() || found->second.empty()) refuse("the tokenizer's file {} is missing or empty", name);
  return found->second;
}

}  // namespace

Tokenizers::Tokenizers(TokenizerParts parts)
    : parts_(std::make_shared<const TokenizerParts>(std::move(parts))), sides_(build(*parts_)) {}

const std::vector<std::string>& Tokenizers::file_names() {
  static const std::vector<std::string> names{settings_file, shared_file, source_file, target_file};
  return names;
}

Tokenizers Tokenizers::from_files(const NamedBytes& files) {
  TokenizerParts parts;
  bool shared = true;
  try {
    const auto settings = nlohmann::json::parse(required(files, settings_file));
    settings.at("shared_model").get_to(shared);
    settings.at("unspaced_cjk").get_to(parts.unspaced_cjk);
    settings.at("source_vocabulary").get_to(parts.source_vocabulary);
    settings.at("target_vocabulary").get_to(parts.target_vocabulary);
  } catch (const nlohmann::json::exception& fault) {
    refuse("the tokenizer's file {} is damaged: {}", settings_file, fault.what());
  }
  parts.source_model = required(files, shared ? shared_file : source_file);
  if (!shared) parts.target_model = required(files, target_file);
  return Tokenizers(std::move(parts));
}

NamedBytes Tokenizers::files() const {
  const bool shared = parts_->target_model.empty();
  const nlohmann::json settings{{"shared_model", shared},
                                {"unspaced_cjk", parts_->unspaced_cjk},
                                {"source_vocabulary", parts_->source_vocabulary},
                                {"target_vocabulary", parts_->target_vocabulary}};
  NamedBytes named{{settings_file, settings.dump(1) + '\n'},
                   {shared ? shared_file : source_file, parts_->source_model}};
  if (!shared) named[target_file] = parts_->target_model;
  return named;
}

VocabularyShape Tokenizers::shape() const {
  const Vocabulary& ids = target().vocabulary();
  VocabularyShape result{
      .source_size = source().size(), .target_size = ids.size(), .start = ids.start(), .end = ids.end()};
  for (int id = 0; id < ids.size(); ++id) {
    const bool silent = ids.kind(id) == PieceKind::special || ids.kind(id) == PieceKind::tag;
    if (silent && id != ids.end()) result.never_generated.push_back(id);
  }
  return result;
}

uint64_t Tokenizers::fingerprint() const {
  uint64_t result = hash(parts_->target_model, hash(parts_->source_model));
  for (const auto* vocabulary : {&parts_->source_vocabulary, &parts_->target_vocabulary}) {
    for (const std::string& piece : *vocabulary) result = hash(piece, result);
    ++result;
  }
  return result;
}

}  // namespace heed
