#include "evaluate/align_files.hpp"

#include <nlohmann/json.hpp>

#include <array>

#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "evaluate/aligner.hpp"
#include "evaluate/evaluation.hpp"
#include "evaluate/gold_links.hpp"
#include "io/json.hpp"
#include "io/output_file.hpp"
#include "translate/formats.hpp"
#include "translate/line_warnings.hpp"

namespace heed {

void align_files(const Path& model, const Path& reverse, LoadSettings loading, const AlignFiles& files) {
  const auto forward = load_translator(model, loading);
  loading.languages = {};
  loading.source_prefix.reset();
  const auto backward = reverse.empty() ? nullptr : load_translator(reverse, loading);
  const Aligner aligner(*forward, backward.get());
  const std::vector<TextPair> pairs = pairs_of(read_test_set(files.source, {&files.target, 1}, files.encoding));
  const std::vector<GoldLinks> gold =
      files.gold.empty() ? std::vector<GoldLinks>() : read_gold_links(files.gold, pairs, files.encoding);

  OutputFile output(files.output, std::array{files.source, files.target, files.gold});
  LineWarnings warnings(files.source.string());
  AlignmentScore score;
  ProgressBar bar;
  const auto show = [&](double share) {
    if (bar.due()) bar.draw(share, "aligning");
  };
  size_t done = 0;
  aligner.link(pairs, show, [&](const WordLinks& links, const std::string& warning) {
    if (!gold.empty()) score.add(links, gold[done]);
    ++done;
    if (!warning.empty()) warnings.add(static_cast<int64_t>(done), warning);
    bar.erase();
    if (!files.json) output.write(pharaoh({links.begin(), links.end()}) + '\n');
  });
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
