#include "translate/formats.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "io/json.hpp"

namespace heed {
namespace {

/// Six places are all that single precision knows of a log-probability.
double rounded(double value) { return std::round(value * 1e6) / 1e6; }

std::string token_columns(std::span<const std::string> tokens, std::span<const double> scores) {
  std::string pieces;
  std::string numbers;
  for (size_t index = 0; index < tokens.size(); ++index) {
    pieces += (index > 0 ? " " : "") + tokens[index];
    numbers += fmt::format("{}{:.6f}", index > 0 ? " " : "", scores[index]);
  }
  return fmt::format("\t{}\t{}", pieces, numbers);
}

void add_tokens(OrderedJson& object, const std::vector<std::string>& tokens, std::vector<double> scores) {
  for (double& score : scores) score = rounded(score);
  object["tokens"] = tokens;
  object["token_scores"] = scores;
}

OrderedJson to_object(const Alternative& translation, const DecodeOptions& options) {
  OrderedJson object{{"text", translation.text}, {"score", rounded(translation.score)}};
  if (options.alignments) object["alignment"] = pharaoh(translation.alignment);
  if (options.token_scores) add_tokens(object, translation.tokens, translation.token_scores);
  return object;
}

std::string to_jsonl(const TranslatedLine& line, const DecodeOptions& options) {
  OrderedJson object = to_object(line.alternatives.front(), options);
  if (options.n_best > 1) {
    for (const Alternative& translation : line.alternatives)
      object["n_best"].push_back(to_object(translation, options));
  }
  for (const MemoryMatch& match : line.matches) {
    object["memory"].push_back({{"source", match.source}, {"target", match.target}, {"similarity", match.similarity}});
  }
  if (!line.warnings.empty()) object["warning"] = line.warning();
  return json_text(object) + '\n';
}

}  // namespace

std::string pharaoh(const std::vector<WordLink>& links) {
  std::string text;
  for (const WordLink link : links) text += fmt::format("{}{}-{}", text.empty() ? "" : " ", link.source, link.target);
  return text;
}

std::string format_translation(const TranslatedLine& line, int64_t number, OutputFormat format,
                               const DecodeOptions& options) {
  if (format == OutputFormat::jsonl) return to_jsonl(line, options);
  std::string text;
  for (const Alternative& translation : line.alternatives) {
    // Where tabs part the fields, the text may have none of its own.
    std::string own = translation.text;
    if (options.n_best > 1 || options.alignments || options.token_scores) std::ranges::replace(own, '\t', ' ');
    text += options.n_best > 1 ? fmt::format("{}\t{}\t{:.6f}", number, own, translation.score) : own;
    if (options.alignments) text += '\t' + pharaoh(translation.alignment);
    if (options.token_scores) text += token_columns(translation.tokens, translation.token_scores);
    text += '\n';
  }
  return text;
}

std::string format_score(const ScoredPair& pair, OutputFormat format, double length_penalty, bool token_scores) {
  if (format == OutputFormat::text) {
    return fmt::format("{:.6f}{}\n", pair.log_probability,
                       token_scores ? token_columns(pair.tokens, pair.token_scores) : "");
  }
  const size_t length = pair.token_scores.size();
  OrderedJson object{{"log_probability", rounded(pair.log_probability)},
                     {"length", length},
                     {"score", rounded(pair.log_probability / std::pow(length, length_penalty))}};
  if (token_scores) add_tokens(object, pair.tokens, pair.token_scores);
  if (!pair.warning.empty()) object["warning"] = pair.warning;
  return json_text(object) + '\n';
}

}  // namespace heed
