#include "evaluate/aligner.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "text/clean.hpp"

namespace heed {
namespace {

/// A pair that the model cannot take has none.
std::vector<std::optional<WordWeights>> weigh(const TextTranslator& translator, std::span<const TextPair> pairs) {
  std::vector<std::optional<WordWeights>> weights(pairs.size());
  translator.attend_words(pairs, [&](size_t pair, const WordAttention& seen) { weights[pair] = seen.of_all_heads(); });
  return weights;
}

}  // namespace

Aligner::Aligner(const TextTranslator& forward, const TextTranslator* reverse, const Languages& asked)
    : forward_(forward), reverse_(reverse), swapped_{forward.languages(asked).target, forward.languages(asked).source} {
  for (const TextTranslator* model : {&forward, reverse}) {
    if (model == nullptr || model->config().model.decoder.attention.score != "none") continue;
    refuse("links come from attention, and {} has none (its attention.score is \"none\")",
           model->config().output.string());
  }
  try {
    if (reverse != nullptr) reverse->check(swapped_);
  } catch (const InputError& error) {
    refuse("--reverse needs a model from the target's language to the source's: {}", error.what());
  }
}

void Aligner::link(std::span<const TextPair> pairs, const ProgressCallback& on_progress,
                   const std::function<void(const WordLinks&, const std::string&)>& take) const {
  constexpr size_t window = 256;
  for (size_t done = 0; done < pairs.size(); done += window) {
    if (on_progress) on_progress(static_cast<double>(done) / static_cast<double>(pairs.size()));
    const auto some = pairs.subspan(done, std::min(window, pairs.size() - done));
    std::vector<TextPair> turned;
    for (const TextPair& pair : some) turned.push_back({pair.target, pair.source, 0, swapped_});
    const auto all_there = weigh(forward_, some);
    const auto all_back = reverse_ != nullptr ? weigh(*reverse_, turned) : decltype(all_there)(some.size());
    for (size_t pair = 0; pair < some.size(); ++pair) {
      const auto& there = all_there[pair];
      const auto& back = all_back[pair];
      if (there && (back || reverse_ == nullptr)) {
        take(back ? two_way_links(*there, *back) : one_way_links(*there), "");
      } else if (is_blank(some[pair].source) || is_blank(some[pair].target)) {
        take({}, "");
      } else {
        take({}, fmt::format("a side has more than {} pieces, so the pair has no links; split it", longest_aligned));
      }
    }
  }
}

}  // namespace heed
