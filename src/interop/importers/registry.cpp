#include "interop/importers/registry.hpp"

namespace heed {

// Each of these is defined in this folder.
ForeignModel read_marian(const ForeignFolder& folder);
ForeignModel read_t5(const ForeignFolder& folder);
ForeignModel read_m2m_100(const ForeignFolder& folder);
ForeignModel read_mbart(const ForeignFolder& folder);

std::vector<Importer>& importers() {
  static std::vector<Importer> all{
      {"marian", read_marian}, {"t5", read_t5}, {"mt5", read_t5}, {"m2m_100", read_m2m_100}, {"mbart", read_mbart},
  };
  return all;
}

}  // namespace heed
