#pragma once

#include <mutex>
#include <span>
#include <string>

#include "server/options.hpp"
#include "server/request.hpp"
#include "server/served_models.hpp"

namespace heed {

struct TranslatedFile {
  /// This is such as "notes_de.txt".
  std::string name;
  std::string content;
  std::string warning;
};

/// Makes the server's answers as JSON, and knows nothing of HTTP. It is thread-safe. docs/serving.md describes the
/// answers.
class Service {
 public:
  Service(std::span<const Path> models, const LoadSettings& loading, bool split_sentences)
      : models_(models, loading, split_sentences) {}

  std::string languages() const;
  std::string settings(const ServerOptions& options) const;
  std::string detect(const TranslateRequest& request, const WantedCheck& check_wanted);
  std::string translate(const TranslateRequest& request, const WantedCheck& check_wanted);
  TranslatedFile translate_file(const TranslateRequest& request, Upload upload, const WantedCheck& check_wanted);
  std::string attention(const TranslateRequest& request, const WantedCheck& check_wanted);

 private:
  std::vector<ModelChoice> choices_for(const TranslateRequest& request);

  ServedModels models_;
  std::timed_mutex file_turn_;
};

}  // namespace heed
