// Reads its input as /proc/self/cgroup, a zero byte, and /proc/self/mountinfo.

#include <cstdint>
#include <sstream>
#include <string>

#include "base/error.hpp"
#include "base/os/cgroups.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string input(reinterpret_cast<const char*>(data), size);
  const size_t cut = input.find('\0');
  std::istringstream groups(input.substr(0, cut));
  std::istringstream mounts(input.substr(cut + 1));
  // Nothing can lie below a device, so no input reaches a real file.
  const heed::Cgroups limits(groups, mounts, "/dev/null");
  heed::expect(limits.cores() > 0 && limits.bytes() > 0, "a limit leaves something to use");
  return 0;
}
