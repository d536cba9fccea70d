#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/batcher.hpp"
#include "text/detection.hpp"
#include "translate/loading.hpp"

namespace heed {

struct ServedModel {
  ServedModel(const Path& path, const LoadSettings& loading, bool split_sentences);

  std::unique_ptr<TextTranslator> translator;
  /// A language that the model's config does not name is empty, and matches any request. For a multilingual model
  /// these are the languages of a request that leaves them open.
  Languages languages;
  Batcher batcher;
};

/// Says which model takes a text.
struct ModelChoice {
  /// This is null if the text is in the target language already.
  ServedModel* model = nullptr;
  /// This is 0 if the model cannot serve the request, and more the better it does.
  int fit = 0;
  /// Only a multilingual model has these.
  Languages languages;
  /// With the source "auto", this is the language that the text is taken to be in.
  DetectedLanguage detected;
  std::string warning;
};

/// Holds the server's models, and picks one by its languages. It is thread-safe.
class ServedModels {
 public:
  /// Refuses two models for one pair of languages. A multilingual model yields to one of that pair alone, and to those
  /// before it.
  ServedModels(std::span<const Path> paths, const LoadSettings& loading, bool split_sentences);

  /// These are the codes that clients see: each source with its targets. A language that is only a target has none.
  const std::vector<std::pair<std::string, std::vector<std::string>>>& languages() const { return languages_; }

  /// Lists the served languages that a text seems to be in, the likeliest first. There is always one.
  std::vector<DetectedLanguage> detect(std::string_view text) const;
  /// With the source "auto", `text` decides, or else the language of the texts around it. Throws InputError if no model
  /// fits.
  ModelChoice choose(const Languages& asked, std::string_view text = {}, const DetectedLanguage* around = nullptr);

 private:
  void list_languages();
  /// The fit is 0 if none fits, or if `must_be_clear` is set and several do.
  ModelChoice best_for(const Languages& asked, bool must_be_clear);
  ModelChoice choose_by_text(const std::string& target, std::string_view text, const DetectedLanguage* around);
  std::string served_code(const std::string& language) const;

  std::deque<ServedModel> models_;
  std::vector<std::pair<std::string, std::vector<std::string>>> languages_;
  std::vector<std::string> codes_;
};

}  // namespace heed
