#include "experiment/run_folders.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/held_folder.hpp"
#include "experiment/names.hpp"

namespace heed {
namespace {

constexpr std::string_view probe_file_name = "probe.json";

Probe read_probe(const Path& file) {
  try {
    return nlohmann::json::parse(read_file(file)).get<Probe>();
  } catch (const nlohmann::json::exception& error) {
    refuse("{} is damaged ({}); delete it, and the runs beside it are reused unchecked", file.string(), error.what());
  }
}

bool has_runs(const Path& folder) {
  std::error_code absent;
  return std::any_of(std::filesystem::directory_iterator(folder, absent), {},
                     [](const std::filesystem::directory_entry& entry) { return entry.is_directory(); });
}

}  // namespace

RunFolders::RunFolders(Path parent) : parent_(std::move(parent)) {
  std::error_code absent;
  for (const Path& folder : std::set<Path>(std::filesystem::directory_iterator(parent_, absent), {})) {
    const std::string name = folder.filename().string();
    if (std::filesystem::is_directory(folder)) known_.emplace(name.substr(name.rfind('-') + 1), folder);
  }
}

void RunFolders::assign(Candidate& candidate, const std::string& identity) {
  const auto [first, end] = known_.equal_range(identity);
  for (auto entry = first; entry != end; ++entry) {
    const Path& folder = candidate.config.output = entry->second;
    const bool is_probed = std::filesystem::exists(folder / probe_file_name);
    candidate.is_unchecked = !is_probed && has_runs(folder);
    if (!is_probed || probes_agree(read_probe(folder / probe_file_name), candidate.probe)) return;
  }
  if (first != end) {
    log::warn("this build of heed computes {} otherwise than the one that trained {}, so those runs are not reused",
              candidate.name, first->second.string());
  }
  const std::string name = file_name_for(candidate.name);
  candidate.config.output = parent_ / fmt::format("{}-{}", name, identity);
  for (int number = 2; std::filesystem::exists(candidate.config.output); ++number)
    candidate.config.output = parent_ / fmt::format("{}.{}-{}", name, number, identity);
  known_.erase(first, end);
  known_.emplace(identity, candidate.config.output);
}

void save_probe(const Candidate& candidate) {
  const Path file = candidate.config.output / probe_file_name;
  if (candidate.is_unchecked || std::filesystem::exists(file)) return;
  make_folders(candidate.config.output);
  write_file(file, nlohmann::json(candidate.probe).dump() + '\n');
}

}  // namespace heed
