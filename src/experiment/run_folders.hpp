#pragma once

#include <map>
#include <string>

#include "experiment/plan.hpp"

namespace heed {

/// Gives candidates of one identity and one probe one folder, whatever they were called when it was made.
class RunFolders {
 public:
  explicit RunFolders(Path parent);

  /// Sets the candidate's output. It warns if there are runs of that identity which other code has trained.
  void assign(Candidate& candidate, const std::string& identity);

 private:
  Path parent_;
  std::multimap<std::string, Path> known_;
};

/// Keeps the probe beside the candidate's runs, unless it has earlier runs whose code is unknown.
void save_probe(const Candidate& candidate);

}  // namespace heed
