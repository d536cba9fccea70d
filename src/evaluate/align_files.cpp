#include "evaluate/align_files.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/gold_links.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"
#include "text/clean.hpp"
#include "translate/formats.hpp"
#include "translate/line_warnings.hpp"

namespace heed {
namespace {

std::unique_ptr<TextTranslator> load_aligner(const Path& model, const LoadSettings& loading) {
  std::unique_ptr<TextTranslator> translator = load_translator(model, loading);
  if (translator->config().model.decoder.attention.score == "none")
    refuse("links come from attention, and {} has none (its attention.score is \"none\")", model.string());
  return translator;
}

std::unique_ptr<TextTranslator> load_reverse(const Path& model, LoadSettings loading, const TextTranslator& forward) {
  const Languages& languages = forward.languages();
  loading.languages = {languages.target, languages.source};
  loading.source_prefix.reset();
  try {
    return load_aligner(model, loading);
  } catch (const InputError& error) {
    refuse("--reverse needs a model from the target's language to the source's: {}", error.what());
  }
}

/// A pair that the model cannot take has none.
std::vector<std::optional<WordWeights>> weigh(const TextTranslator& translator, std::span<const TextPair> pairs) {
  std::vector<std::optional<WordWeights>> weights(pairs.size());
  translator.attend_words(pairs, [&](size_t pair, const WordAttention& seen) { weights[pair] = seen.of_all_heads(); });
  return weights;
}

std::vector<std::optional<WordLinks>> link_pairs(const TextTranslator& forward, const TextTranslator* reverse,
                                                 std::span<const TextPair> pairs) {
  std::vector<TextPair> swapped;
  for (const TextPair& pair : pairs) swapped.push_back({pair.target, pair.source});
  const auto there = weigh(forward, pairs);
  const auto back = reverse != nullptr ? weigh(*reverse, swapped) : decltype(there)();
  std::vector<std::optional<WordLinks>> links(pairs.size());
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    if (!there[pair] || (reverse != nullptr && !back[pair])) continue;
    links[pair] = reverse != nullptr ? two_way_links(*there[pair], *back[pair]) : one_way_links(*there[pair]);
  }
  return links;
}

}  // namespace

void align_files(const Path& model, const Path& reverse, LoadSettings loading, const AlignFiles& files) {
  const auto forward = load_aligner(model, loading);
  const auto backward = reverse.empty() ? nullptr : load_reverse(reverse, std::move(loading), *forward);
  const std::vector<TextPair> pairs = pairs_of(read_test_set(files.source, {&files.target, 1}, files.encoding));
  const std::vector<GoldLinks> gold =
      files.gold.empty() ? std::vector<GoldLinks>() : read_gold_links(files.gold, pairs, files.encoding);

  OutputFile output(files.output, std::array{files.source, files.target, files.gold});
  LineWarnings warnings(files.source.string());
  AlignmentScore score;
  ProgressBar bar;
  constexpr size_t window = 512;
  for (size_t done = 0; done < pairs.size();) {
    if (bar.due()) bar.draw(static_cast<double>(done) / static_cast<double>(pairs.size()), "aligning");
    std::string text;
    const auto some = std::span(pairs).subspan(done, std::min(window, pairs.size() - done));
    for (const std::optional<WordLinks>& found : link_pairs(*forward, backward.get(), some)) {
      const WordLinks links = found.value_or(WordLinks());
      if (!found && !is_blank(pairs[done].source) && !is_blank(pairs[done].target)) {
        warnings.add(
            static_cast<int64_t>(done + 1),
            fmt::format("a side has more than {} pieces, so the pair has no links; split it", longest_aligned));
      }
      if (!gold.empty()) score.add(links, gold[done]);
      text += pharaoh({links.begin(), links.end()}) + '\n';
      ++done;
    }
    bar.erase();
    if (!files.json) output.write(text);
  }
  warnings.finish();
  if (files.json) {
    output.write(json_text({{"aer", score.error_rate()},
                            {"precision", score.precision()},
                            {"recall", score.recall()},
                            {"sentences", pairs.size()}}) +
                 '\n');
  } else if (!gold.empty()) {
    log::info("alignment error rate {:.1f}%, precision {:.1f}%, recall {:.1f}%", score.error_rate(), score.precision(),
              score.recall());
  }
  output.finish();
}

}  // namespace heed
