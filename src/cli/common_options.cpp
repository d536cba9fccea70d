#include "cli/common_options.hpp"

#include <charconv>
#include <limits>

#include "backend/registry.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "config/schema.hpp"

namespace heed::cli {
namespace {

struct KeyRange {
  Range range;
  std::string in_words;
};

// This is called only once a flag has been given, so that other launches do not pay for building the schema.
KeyRange range_of_key(const char* name) {
  Config config;
  const std::vector<Key> keys = keys_of(config);
  const Key* key = find_key(keys, name);
  expect(key != nullptr, "a flag mirrors a key that exists");
  return {key->range, accepted_values(*key)};
}

std::string refuse_empty_path(const std::string& text) { return text.empty() ? "the path is empty" : ""; }

}  // namespace

CLI::Validator whole_number(uint64_t low, uint64_t high) {
  const auto check = [low, high](std::string& text) {
    uint64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end) {
      return fmt::format("\"{}\" is not a whole number from {} to {}", text, low, high);
    }
    text = std::to_string(value);
    return CLI::Range(low, high)(text);
  };
  return {check, ""};
}

CLI::Validator whole_number_like(const char* key_name) {
  const auto check = [key_name](std::string& text) {
    const Range range = range_of_key(key_name).range;
    // A seed's range ends at 2^64, which is the double nearest to the largest uint64_t.
    const uint64_t high =
        range.high < 0x1p64 ? static_cast<uint64_t>(range.high) : std::numeric_limits<uint64_t>::max();
    return whole_number(static_cast<uint64_t>(range.low), high)(text);
  };
  return {check, ""};
}

// CLI::Range has no open ends, and it lets NaN through.
CLI::Validator number_like(const char* key_name) {
  const auto check = [key_name](const std::string& text) {
    const KeyRange key = range_of_key(key_name);
    float value = 0;
    const bool accepted = CLI::detail::lexical_cast(text, value) && key.range.contains(value);
    return accepted ? std::string() : fmt::format("\"{}\" is not {}", text, key.in_words);
  };
  return {check, ""};
}

CLI::Option* add_path(CLI::App& app, const char* names, const char* value_name, Path& path, const char* help) {
  return app.add_option(names, path, help)->type_name(value_name)->check(refuse_empty_path);
}

CLI::Option* add_paths(CLI::App& app, const char* names, const char* value_name, std::vector<Path>& paths,
                       const char* help) {
  return app.add_option(names, paths, help)->type_name(value_name)->check(refuse_empty_path)->take_all();
}

CLI::Option* add_setting(CLI::App& app, const char* names, const char* value_name, std::vector<std::string>& values,
                         const char* help) {
  return app.add_option(names, values, help)->type_name(value_name)->expected(1)->allow_extra_args(false)->take_all();
}

void declare_settings(CLI::App& app, Overrides& overrides, int& threads) {
  add_setting(app, "--set", "KEY=VALUE", overrides, "Change a config key; may be repeated");
  app.add_option("--threads", threads, "Default: every core")->type_name("N")->transform(whole_number(1, 1024));
}

constexpr const char* device_help = "cpu, cuda or opencl, or one card such as cuda:1. Default: cpu";

void declare_device(CLI::App& app, std::string& name) {
  app.add_option("--device", name, device_help)->type_name("NAME");
}

void declare_device(CLI::App& app, const Device*& device) {
  const auto name = std::make_shared<std::string>("cpu");
  declare_device(app, *name);
  app.final_callback([name, &device] { device = &named_device(*name); });
}

void declare_languages(CLI::App& app, LoadSettings& loading) {
  app.add_option("--source-language", loading.languages.source, "For a multilingual model, such as en or eng_Latn")
      ->type_name("CODE");
  app.add_option("--target-language", loading.languages.target, "The language that it is to write")->type_name("CODE");
  app.add_option("--source-prefix", loading.source_prefix, "A prompt that the model reads before each sentence")
      ->type_name("TEXT");
}

void declare_loading(CLI::App& app, LoadSettings& loading) {
  add_choice<Precision>(app, "--precision", loading.precision, {precision_names.begin(), precision_names.end()},
                        "Of matrix products: int8 on the CPU, the last two on CUDA. Default: float32");
  declare_device(app, loading.device);
  add_paths(app, "--ensemble", "MODEL", loading.ensemble, "More models with the same vocabulary, to use together");
  declare_languages(app, loading);
  declare_settings(app, loading.overrides, loading.threads);
}

void declare_text(CLI::App& app, LoadSettings& loading) {
  add_path(app, "--glossary", "FILE", loading.aids.glossary, "Terms, and the translations that they must get");
  add_path(app, "--memory", "FILE", loading.aids.memory, "Earlier translations, which are used where they match");
  add_setting(app, "--protect", "REGEX", loading.text.protect, "More text to leave unchanged; may be repeated");
  app.add_flag("--verbatim", loading.text.verbatim, "Give each line to the model as it is");
}

void declare_sentences(CLI::App& app, Sentences& sentences) {
  app.add_flag_callback(
      "--split-sentences", [&sentences] { sentences = Sentences::split; },
      "Always translate a line's sentences one by one");
  app.add_flag_callback(
         "--whole-lines", [&sentences] { sentences = Sentences::whole; }, "Never split a line into sentences")
      ->excludes("--split-sentences");
}

void declare_encoding(CLI::App& app, std::string& encoding) {
  app.add_option("--encoding", encoding, "Of the input, such as windows-1252 or gbk. Default: UTF-8")
      ->type_name("NAME");
}

void declare_output(CLI::App& app, Path& output, OutputFormat& format) {
  add_path(app, "-o,--output", "FILE", output, "Default: standard output");
  add_choice<OutputFormat>(app, "--format", format, {{"text", OutputFormat::text}, {"jsonl", OutputFormat::jsonl}},
                           "Default: text");
}

void SearchOptions::declare(CLI::App& app) {
  app.add_option("--beam", beam_, "Hypotheses kept for a sentence; 1 is greedy. Default: decoding.beam")
      ->type_name("N")
      ->transform(whole_number_like("decoding.beam"));
  app.add_option("--length-penalty", length_penalty_, "score = log-probability / length ^ X")
      ->type_name("X")
      ->transform(number_like("decoding.length_penalty"));
  app.add_option("--no-repeat-ngram", no_repeat_ngram_, "No N pieces in a row come twice; 0 allows all")
      ->type_name("N")
      ->transform(whole_number_like("decoding.no_repeat_ngram"));
}

void SearchOptions::declare_sampling(CLI::App& app) {
  app.add_flag("--sample", sample_, "Draw each piece at random in place of searching")->excludes("--beam");
  app.add_option("--temperature", temperature_, "Below 1 sharpens the draw")
      ->type_name("X")
      ->transform(number_like("decoding.sampling.temperature"))
      ->needs("--sample");
  app.add_option("--top-k", top_k_, "Draw from the N likeliest pieces only")
      ->type_name("N")
      ->transform(whole_number_like("decoding.sampling.top_k"))
      ->needs("--sample");
  app.add_option("--top-p", top_p_, "Draw from the likeliest pieces that sum to X")
      ->type_name("X")
      ->transform(number_like("decoding.sampling.top_p"))
      ->needs("--sample");
  app.add_option("--seed", seed_, "Of the draws")
      ->type_name("N")
      ->transform(whole_number_like("decoding.sampling.seed"))
      ->needs("--sample");
}

SearchConfig SearchOptions::applied_to(SearchConfig search, int n_best) const {
  search.beam = beam_.value_or(search.beam);
  search.length_penalty = length_penalty_.value_or(search.length_penalty);
  search.no_repeat_ngram = no_repeat_ngram_.value_or(search.no_repeat_ngram);
  SamplingConfig& sampling = search.sampling;
  sampling.enabled = sample_ || (sampling.enabled && !beam_);
  sampling.temperature = temperature_.value_or(sampling.temperature);
  sampling.top_k = top_k_.value_or(sampling.top_k);
  sampling.top_p = top_p_.value_or(sampling.top_p);
  sampling.seed = seed_.value_or(sampling.seed);
  if (!beam_ && !sampling.enabled && n_best > search.beam) {
    log::info("--n-best widens the beam from {} to {}", search.beam, n_best);
    search.beam = n_best;
  }
  return search;
}

}  // namespace heed::cli
