#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct zip;

namespace heed {

/// Reads a zip file in memory, which must outlive this object. A fault is an InputError.
class ZipArchive {
 public:
  explicit ZipArchive(std::string_view bytes);

  std::vector<std::string> names() const;
  /// Checks the member's CRC. Refuses once the members read add up to many times the archive's size.
  std::string read(const std::string& name);

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  uint64_t bytes_allowed_;
};

}  // namespace heed
