#include <algorithm>

#include "api/arguments.hpp"
#include "base/log.hpp"
#include "evaluate/evaluation.hpp"
#include "heed/heed.hpp"

namespace heed::v1 {

static_assert(static_cast<log::Level>(LogLevel::warning) == log::Level::warning &&
              static_cast<log::Level>(LogLevel::error) == log::Level::error);

std::string version() { return HEED_VERSION; }

void set_log_level(LogLevel level) { log::set_level(static_cast<log::Level>(level)); }

void set_log_handler(std::function<void(LogLevel, const std::string&)> handler) {
  if (!handler) return log::replace_stderr({});
  log::replace_stderr([handler = std::move(handler)](log::Level level, std::string_view message) {
    handler(static_cast<LogLevel>(level), std::string(message));
  });
}

Scores evaluate(const std::vector<std::string>& hypotheses, const std::vector<std::vector<std::string>>& references,
                const ScoringOptions& options) {
  check_utf8(hypotheses, "hypotheses");
  for (const std::vector<std::string>& lines : references) check_utf8(lines, "a reference");
  MetricOptions metrics{.lowercase = options.lowercase};
  if (!options.tokenize.empty()) metrics.tokenizer = parse_bleu_tokenizer(options.tokenize);
  const Evaluation evaluation = score_translations(hypotheses, references, metrics);
  const auto named = [&](const char* key) { return *std::ranges::find(evaluation.scores, key, &NamedScore::key); };
  return {named("bleu").value, named("chrf").value, named("ter").value, named("bleu").signature};
}

}  // namespace heed::v1
