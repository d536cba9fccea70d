#include "io/file_listing.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <system_error>

#include "base/error.hpp"
#include "base/os/wildcards.hpp"
#include "io/byte_stream.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

bool has_wildcard(const Path& part) { return part.native().find_first_of("*?[") != std::string::npos; }

/// Walks folders and archives as one tree.
class TreeWalk {
 public:
  TreeWalk(const Path& start, std::span<const Path> pattern) : start_(start) { walk(start, pattern); }

  /// Of a member and its unpacked copy, this gives only the copy.
  std::vector<Path> files() const {
    std::set<std::pair<Path, int64_t>> loose;
    for (const Path& file : found_) {
      std::error_code unsized;
      if (!member_sizes_.contains(file)) loose.emplace(file.filename(), fs::file_size(file, unsized));
    }
    std::vector<Path> kept;
    for (const Path& file : found_) {
      const auto member = member_sizes_.find(file);
      if (member == member_sizes_.end() || !loose.contains({file.filename(), member->second})) kept.push_back(file);
    }
    return kept;
  }

  bool was_opened(const Path& path) const { return children_.contains(path); }

 private:
  void walk(const Path& path, std::span<const Path> pattern) {
    const std::set<Path>* const children = children_of(path);
    if (children == nullptr) {
      if (pattern.empty()) found_.insert(path);
      return;
    }
    if (!pattern.empty() && children->contains(pattern[0])) return walk(path / pattern[0], pattern.subspan(1));
    const bool any_depth = !pattern.empty() && pattern[0] == "**";
    if (any_depth) walk(path, pattern.subspan(1));
    for (const Path& child : *children) {
      if (pattern.empty() || any_depth) {
        if (!is_hidden(child) && !leads_back(path, child)) walk(path / child, pattern);
      } else if (!is_hidden(child) && matches_wildcards(pattern[0], child)) {
        walk(path / child, pattern.subspan(1));
      }
    }
  }

  // A link to a folder above it would repeat every file.
  static bool leads_back(const Path& folder, const Path& child) {
    std::error_code ignored;
    if (!fs::is_symlink(folder / child, ignored)) return false;
    for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
      if (fs::equivalent(above, folder / child, ignored)) return true;
    }
    return false;
  }

  // Returns null for a plain file.
  const std::set<Path>* children_of(const Path& path) {
    if (!was_opened(path)) {
      std::error_code error;
      if (fs::is_directory(path, error)) {
        open_folder(path);
      } else if (path == start_ || is_archive_name(path)) {
        open_archive(path);
      }
    }
    return was_opened(path) ? &children_.at(path) : nullptr;
  }

  void open_folder(const Path& folder) {
    children_.try_emplace(folder);
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
      add(folder, entry->path().filename());
    }
    if (error) refuse("cannot read the folder {}: {}", folder.string(), error.message());
  }

  void open_archive(const Path& archive) {
    constexpr int most_archives = 1000;
    if (++archives_ > most_archives)
      refuse("{} has over {} archives; unpack them first", start_.string(), most_archives);
    const std::optional<std::vector<Member>> members = ByteStream::members(archive);
    if (!members) return;
    children_.try_emplace(archive);
    for (const Member& member : *members) {
      constexpr int deepest_member = 64;
      if (std::distance(member.name.begin(), member.name.end()) > deepest_member) {
        refuse("{} has folders nested more than {} deep", archive.string(), deepest_member);
      }
      Path folder = archive;
      for (const Path& part : member.name) {
        add(folder, part);
        folder /= part;
      }
      member_sizes_[folder] = member.size;
    }
  }

  void add(const Path& folder, const Path& child) {
    if (children_[folder].insert(child).second && ++entries_ > most_members) {
      refuse("{} has over {} files and folders; name those that are needed", start_.string(), most_members);
    }
  }

  Path start_;
  std::map<Path, std::set<Path>> children_;
  std::map<Path, int64_t> member_sizes_;
  std::set<Path> found_;
  size_t entries_ = 0;
  int archives_ = 0;
};

}  // namespace

std::optional<FileListing> list_files(const Path& path) {
  if (path == "-" || path.empty()) return std::nullopt;
  // A name that exists is taken as it is, whatever characters it has.
  std::error_code error;
  Path start = path.has_filename() ? path : path.parent_path();
  std::vector<Path> pattern;
  for (; start.has_relative_path() && !fs::exists(start, error); start = start.parent_path()) {
    pattern.insert(pattern.begin(), start.filename());
  }
  if (start.empty()) start = ".";
  const bool is_folder = fs::is_directory(start, error);
  const auto wild = std::ranges::find_if(pattern, has_wildcard);
  if (is_folder ? !pattern.empty() && wild == pattern.end() : !fs::is_regular_file(start, error)) return std::nullopt;

  const TreeWalk tree(start, pattern);
  FileListing listing{.root = start, .has_wildcards = wild != pattern.end()};
  for (const Path& part : std::span(pattern.begin(), wild)) listing.root /= part;
  if (!listing.has_wildcards && !tree.was_opened(listing.root)) return std::nullopt;
  for (const Path& file : tree.files()) listing.names.push_back(file.lexically_relative(listing.root));
  if (listing.has_wildcards && listing.names.empty()) refuse("no file matches {}; check the path", path.string());
  return listing;
}

}  // namespace heed
