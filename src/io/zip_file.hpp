#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// These work on whole zip files in memory, such as office documents.
namespace heed {

struct ZipMember {
  std::string name;
  std::string content;
};

/// Unpacks all the members in their order, and refuses if they come to over `most_bytes`.
std::vector<ZipMember> read_zip(std::string_view bytes, const std::string& name, size_t most_bytes);
/// Does the same, and gives them by name.
std::map<std::string, std::string> unzip(std::string_view bytes, const std::string& name, size_t most_bytes);

/// Packs pairs of a name and its content. The same files always give the same bytes.
std::string write_zip(std::span<const std::pair<std::string_view, std::string_view>> files);

}  // namespace heed
