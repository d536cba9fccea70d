#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>

#include "server/batcher.hpp"
#include "server/request.hpp"
#include "translate/loading.hpp"

namespace heed {

/// Makes the server's answers as JSON, and knows nothing of HTTP. It is thread-safe. docs/serving.md describes the
/// answers.
class Service {
 public:
  /// Refuses two models for one pair of languages. A multilingual model yields to one of that pair alone, and to those
  /// before it.
  Service(std::span<const Path> models, const LoadSettings& loading, bool split_sentences);

  std::string languages() const;
  std::string translate(const TranslateRequest& request, const WantedCheck& check_wanted);
  std::string attention(const TranslateRequest& request, const WantedCheck& check_wanted);

 private:
  struct ServedModel {
    ServedModel(const Path& path, const LoadSettings& loading, bool split_sentences);

    std::unique_ptr<TextTranslator> translator;
    /// A language that the model's config does not name is empty, and matches any request. For a multilingual model
    /// these are the languages of a request that leaves them open.
    Languages languages;
    Batcher batcher;
  };

  struct Match {
    ServedModel* model;
    /// This is 0 if the model cannot serve the request, and more the better it does.
    int fit;
    /// Only a multilingual model has these.
    Languages languages;
  };

  static Match match_of(ServedModel& model, const TranslateRequest& request);
  Match model_for(const TranslateRequest& request);

  std::deque<ServedModel> models_;
};

}  // namespace heed
