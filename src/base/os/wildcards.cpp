#include "base/os/wildcards.hpp"

#include <fnmatch.h>

namespace heed {

bool matches_wildcards(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

}  // namespace heed
