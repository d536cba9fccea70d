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
  /// Refuses two models for one pair of languages.
  Service(std::span<const Path> models, const LoadSettings& loading, bool split_sentences);

  std::string languages() const;
  std::string translate(const TranslateRequest& request, const WantedCheck& check_wanted);
  std::string attention(const TranslateRequest& request, const WantedCheck& check_wanted);

 private:
  struct ServedModel {
    ServedModel(const Path& path, const LoadSettings& loading, bool split_sentences);

    std::unique_ptr<TextTranslator> translator;
    /// A language that the model's config does not name is empty, and matches any request.
    Languages languages;
    Batcher batcher;
  };

  ServedModel& model_for(const TranslateRequest& request);

  std::deque<ServedModel> models_;
};

}  // namespace heed
