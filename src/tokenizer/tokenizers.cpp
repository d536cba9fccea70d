#include "tokenizer/tokenizers.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "text/clean.hpp"

namespace heed {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SpecialIds, unknown, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Languages, source, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LanguagePrefix, languages, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LanguageTag, code, piece)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LanguageMarks, prefixes, tags, source_tag_last, target_tag_starts, is_optional)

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
  const auto listed = [&](const std::vector<std::string>& pieces, size_t side) {
    const std::vector<SpecialIds>& all = parts.special_ids;
    const auto special = all.empty() ? std::nullopt : std::optional(all[std::min(side, all.size() - 1)]);
    return std::make_shared<const Vocabulary>(pieces, special, parts.tags);
  };
  const auto source_ids = separate ? listed(parts.source_vocabulary, 0) : std::make_shared<const Vocabulary>(*source);
  auto target_ids = source_ids;
  if (!parts.target_vocabulary.empty()) {
    target_ids = listed(parts.target_vocabulary, 1);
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
    parts.special_ids = settings.value("special_ids", parts.special_ids);
    parts.tags = settings.value("tags", parts.tags);
    parts.languages = settings.value("languages", parts.languages);
    parts.new_source_pieces = settings.value("new_source_pieces", 0);
    parts.new_target_pieces = settings.value("new_target_pieces", 0);
  } catch (const nlohmann::json::exception& fault) {
    refuse("the tokenizer's file {} is damaged: {}", settings_file, fault.what());
  }
  parts.source_model = required(files, shared ? shared_file : source_file);
  if (!shared) parts.target_model = required(files, target_file);
  return Tokenizers(std::move(parts));
}

NamedBytes Tokenizers::files() const {
  const bool shared = parts_->target_model.empty();
  nlohmann::json settings{{"shared_model", shared},
                          {"unspaced_cjk", parts_->unspaced_cjk},
                          {"source_vocabulary", parts_->source_vocabulary},
                          {"target_vocabulary", parts_->target_vocabulary}};
  if (!parts_->special_ids.empty()) {
    settings.update({{"special_ids", parts_->special_ids},
                     {"tags", parts_->tags},
                     {"new_source_pieces", parts_->new_source_pieces},
                     {"new_target_pieces", parts_->new_target_pieces}});
  }
  if (!parts_->languages.empty()) settings["languages"] = parts_->languages;
  NamedBytes named{{settings_file, settings.dump(1) + '\n'},
                   {shared ? shared_file : source_file, parts_->source_model}};
  if (!shared) named[target_file] = parts_->target_model;
  return named;
}

Tokenizers Tokenizers::directed(const Languages& languages, const std::string& prefix) const {
  const LanguageMarks& marks = parts_->languages;
  Frame source_frame{is_blank(prefix) ? "" : clean_text(prefix) + " "};
  Frame target_frame;
  if (!marks.tags.empty() || (!marks.empty() && prefix.empty())) {
    const std::optional<LanguageChoice> choice = marks.find(languages);
    if (!choice && !marks.is_optional) refuse_languages(marks, languages);
    if (choice && prefix.empty()) source_frame.text = choice->prefix;
    if (choice && !marks.tags.empty()) {
      (marks.source_tag_last ? source_frame.tag_after : source_frame.tag_before) = source().tag(choice->source_tag);
      target_frame.tag_before = target().tag(choice->target_tag);
    }
  }
  Tokenizers result = *this;
  result.sides_ = {source().framed(source_frame), target().framed(target_frame)};
  constexpr int longest_prefix = 100;
  if (result.source().frame_size() > longest_prefix)
    refuse("the source prefix may have {} pieces, and is longer", longest_prefix);
  return result;
}

VocabularyShape Tokenizers::shape() const {
  const Vocabulary& ids = target().vocabulary();
  VocabularyShape result{.source_size = source().size(),
                         .target_size = ids.size(),
                         .start = ids.start(),
                         .end = ids.end(),
                         .starts_with_tag = parts_->languages.target_tag_starts,
                         .new_source_pieces = std::clamp(parts_->new_source_pieces, 0, source().size()),
                         .new_target_pieces = std::clamp(parts_->new_target_pieces, 0, ids.size())};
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
  for (const SpecialIds& ids : parts_->special_ids)
    result = hash(fmt::format("{} {} {}", ids.unknown, ids.start, ids.end), result);
  for (const std::string& tag : parts_->tags) result = hash(tag, result);
  return result;
}

}  // namespace heed
