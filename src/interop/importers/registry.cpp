#include "interop/importers/registry.hpp"

namespace heed {

// Each of these is defined in a file of its own, in this folder.
ForeignModel read_marian(const ForeignFolder& folder);

std::vector<Importer>& importers() {
  static std::vector<Importer> all{
      {"marian", read_marian},
  };
  return all;
}

}  // namespace heed
