#include "report/description.hpp"

#include <algorithm>

#include "backend/registry.hpp"
#include "base/error.hpp"
#include "models/shape.hpp"
#include "nn/names.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

std::string counted(int count, const char* noun) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); }

std::string describe_transformer(const StackConfig& stack) {
  std::string text = fmt::format("transformer, {}, {}", counted(stack.layers, "layer"), counted(stack.heads, "head"));
  if (stack.head_dim > 0) text += fmt::format(" of width {}", stack.head_dim);
  if (stack.kv_head_count() != stack.heads) text += fmt::format(" sharing {}", counted(stack.kv_heads, "key head"));
  text += fmt::format(", FFN {}", stack.ffn_dim);
  if (stack.activation != StackConfig().activation) text += " " + stack.activation;
  return text + (stack.token_shift ? ", token shift" : "");
}

std::string describe_block(const AttentionConfig& attention) {
  const std::vector<ScoreName> scores = score_names();
  const auto score = std::ranges::find(scores, attention.score, &ScoreName::name);
  expect(score != scores.end(), "the config was checked, so its score exists");
  std::string text =
      fmt::format("{}: {}", score->name, score->name == "formula" ? clean_text(attention.formula) : score->formula);
  if (attention.temperature != 1 && attention.score != "none")
    text += fmt::format("; temperature {:g}", attention.temperature);
  if (attention.normalizer != AttentionConfig().normalizer) text += "; " + attention.normalizer;
  return text + (attention.gate ? "; gated" : "");
}

std::string describe_rnn(const StackConfig& stack, const char* trait) {
  return fmt::format("rnn, {} {}{}", stack.cell == CellType::gru ? "GRU" : "LSTM", counted(stack.layers, "layer"),
                     trait);
}

std::string describe_encoder(const EncoderConfig& encoder) {
  if (encoder.type == EncoderType::transformer) return describe_transformer(encoder);
  if (encoder.type == EncoderType::rnn) return describe_rnn(encoder, encoder.bidirectional ? ", bidirectional" : "");
  return fmt::format("cnn, {}, kernel width {}", counted(encoder.layers, "layer"), encoder.kernel_width);
}

std::string describe_decoder(const DecoderConfig& decoder) {
  if (decoder.type == DecoderType::transformer) return describe_transformer(decoder);
  return describe_rnn(decoder, decoder.input_feeding ? ", input feeding" : "");
}

}  // namespace

std::string describe_layers(const ModelConfig& model) {
  return fmt::format("dim {}; encoder: {}; decoder: {}", model.dim, describe_encoder(model.encoder),
                     describe_decoder(model.decoder));
}

Facts describe_attention(const ModelConfig& model) {
  Facts facts;
  for (const AttentionBlock& block : attention_blocks(model)) {
    const std::string text = describe_block(block.config);
    if (facts.empty()) {
      facts.emplace_back("attention", text);
    } else if (text != describe_block({})) {
      facts.emplace_back(&block.stack == &model.encoder ? "encoder self" : "decoder self", text);
    }
  }
  const bool only_rnns = model.encoder.type == EncoderType::rnn && model.decoder.type == DecoderType::rnn;
  if (!only_rnns) facts.emplace_back("positions", model.positions);
  return facts;
}

Facts describe_build(int threads) {
  return {{"version", HEED_VERSION},
          {"model format", std::to_string(format_version)},
          {"compiler", __VERSION__},
          {"CPU path", fmt::format("{} (this CPU can run {})", choose_device().name(), device_names())},
          {"threads", std::to_string(threads)}};
}

Facts describe_model(const SavedModel& model) {
  const Config& config = model.config;
  const VocabularyShape vocabulary = model.tokenizers.shape();
  const size_t parameters = parameters_of(config.model, vocabulary).count();
  const auto bytes = static_cast<double>(std::filesystem::file_size(config.output / weights_file_name));
  const auto language = [](const std::string& code) { return code.empty() ? "unknown" : code; };
  const LanguageMarks& marks = model.tokenizers.parts().languages;
  Facts facts{
      {"model", config.output.string()},
      {"languages", marks.empty()
                        ? language(config.data.languages.source) + " to " + language(config.data.languages.target)
                        : marks.describe()},
      {"dim", std::to_string(config.model.dim)},
      {"encoder", describe_encoder(config.model.encoder)},
      {"decoder", describe_decoder(config.model.decoder)},
  };
  const Facts attention = describe_attention(config.model);
  facts.insert(facts.end(), attention.begin(), attention.end());
  facts.insert(
      facts.end(),
      {
          {"vocabulary",
           model.tokenizers.share_vocabulary()
               ? fmt::format("{} pieces, shared", vocabulary.target_size)
               : fmt::format("{} source and {} target pieces", vocabulary.source_size, vocabulary.target_size)},
          {"parameters", fmt::format("{} ({:.2f} M)", parameters, static_cast<double>(parameters) / 1e6)},
          {"weights", fmt::format("{:.1f} MiB", bytes / (1 << 20))},
          {"training cost", fmt::format("{:.1f} MFLOP a target token", training_flops(config.model, vocabulary) / 1e6)},
      });
  return facts;
}

std::string list_languages(const SavedModel& model) {
  const LanguageMarks& marks = model.tokenizers.parts().languages;
  const Languages own = model.config.data.languages.or_else({"unknown", "unknown"});
  const std::string& own_prefix = model.config.data.source_prefix;
  const bool has_own = marks.empty() || (marks.tags.empty() && !own_prefix.empty());
  std::string text = has_own ? fmt::format("{}\t{}\t{}\n", own.source, own.target, own_prefix) : "";
  for (const LanguageTag& tag : marks.tags)
    text += fmt::format("{}\t{}\t{}\n", tag.code, tag.piece, language_name(tag.code));
  for (const LanguagePrefix& prefix : marks.prefixes) {
    text +=
        fmt::format("{}\t{}\t{}\n", prefix.languages.or_else({"any", ""}).source, prefix.languages.target, prefix.text);
  }
  return text;
}

std::string format_facts(const Facts& facts) {
  std::string text;
  for (const auto& [name, value] : facts) text += fmt::format("{:<15}{}\n", name, value);
  return text;
}

std::string format_profile(std::span<const ProfileEntry> profile) {
  double total = 0;
  size_t width = 5;
  for (const ProfileEntry& entry : profile) {
    total += entry.seconds;
    width = std::max(width, entry.name.size());
  }
  std::string text = fmt::format("{:<{}} {:>14} {:>7} {:>10}\n", "op", width, "thread seconds", "share", "calls");
  for (const ProfileEntry& entry : profile) {
    text += fmt::format("{:<{}} {:>14.3f} {:>6.1f}% {:>10}\n", entry.name, width, entry.seconds,
                        100 * entry.seconds / total, entry.calls);
  }
  return text + fmt::format("{:<{}} {:>14.3f}\n", "total", width, total);
}

}  // namespace heed
