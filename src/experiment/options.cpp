#include "experiment/options.hpp"

#include "base/error.hpp"
#include "report/report.hpp"

namespace heed {

void check_comparison(const CompareOptions& options, bool has_models) {
  if (!has_models && options.outside_systems.empty())
    refuse("give a CONFIG, --models, --hypotheses or --system. See `heed compare --help`");
  if (has_models && options.source.empty() && !options.references.empty())
    refuse("--reference needs --source, for the models to translate");
  if (options.references.empty() && (!has_models || !options.source.empty()))
    refuse("{} needs --reference", has_models ? "--source" : "--system");
  if (std::filesystem::exists(options.out) && !std::filesystem::is_directory(options.out))
    refuse("--out: {} is a file, and a folder is needed", options.out.string());
  refuse_others_method(options.out);
}

}  // namespace heed
