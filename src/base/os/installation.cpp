#include "base/os/installation.hpp"

namespace heed {

std::optional<Path> installed_file(const Path& folder, const Path& name) {
  std::error_code failure;
  const Path programs = std::filesystem::read_symlink("/proc/self/exe", failure).parent_path();
  if (failure) return {};
  for (const Path& candidate : {programs.parent_path() / folder / "heed" / name, programs / name}) {
    if (Path found = std::filesystem::canonical(candidate, failure); !failure) return found;
  }
  return {};
}

}  // namespace heed
