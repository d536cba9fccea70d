#include "support/files.hpp"

#include <cstdlib>
#include <fstream>

namespace heed::testing {

ScratchFolder::ScratchFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "heed-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw_os_error("create", name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path ScratchFolder::write(const Path& name, std::string_view bytes) const {
  Path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

Path source_path(const Path& relative) { return Path(HEED_SOURCE_DIR) / relative; }

std::optional<Path> real_data(const Path& relative) {
  const char* root = std::getenv("HEED_DATA");
  if (root == nullptr || !std::filesystem::exists(Path(root) / relative)) return std::nullopt;
  return Path(root) / relative;
}

}  // namespace heed::testing
