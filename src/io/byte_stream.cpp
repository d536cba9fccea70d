#include "io/byte_stream.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/os/open_file.hpp"
#include "io/gzip_source.hpp"

namespace heed {
namespace {

bool holds_members(Packing packing) { return packing == Packing::tar || packing == Packing::zip; }

// Returns what is left of `path` after `start`, if it starts so.
std::optional<Path> path_after(const Path& path, const Path& start) {
  const auto [in_path, in_start] = std::mismatch(path.begin(), path.end(), start.begin(), start.end());
  if (in_start != start.end()) return std::nullopt;
  Path rest;
  for (auto part = in_path; part != path.end(); ++part) rest /= *part;
  return rest;
}

Path only_member(const std::vector<Member>& members, const Path& archive) {
  std::vector<Path> names;
  for (const Member& member : members) {
    if (!is_hidden(member.name)) names.push_back(member.name);
  }
  if (!std::ranges::all_of(names, is_paperwork)) std::erase_if(names, is_paperwork);
  if (names.empty()) refuse("{} is an archive with no file in it", archive.string());
  if (names.size() == 1) return names[0];
  refuse("{} is an archive of several files: {}. Name one, as in {}", archive.string(), some_names(names),
         (archive / names[0]).string());
}

/// Reads one member of an archive. If the archive is streamed, it then reads the rest, where any checksum is.
class MemberSource final : public ArchiveSource {
 public:
  using ArchiveSource::ArchiveSource;

  /// Moves to the member with which `path` starts, or to the first file of data if `path` is empty. Returns its name.
  Path find(const Path& path) {
    std::vector<Path> passed;
    while (const std::optional<Member> member = next_member()) {
      if (path.empty() ? !is_paperwork(member->name) : path_after(path, member->name).has_value()) {
        if (path.empty()) unnamed_ = member->name;
        return member->name;
      }
      if (!is_hidden(member->name)) passed.push_back(member->name);
    }
    refuse("{}: the archive has no {}. It holds {}", name(), path.empty() ? "file of data" : "file " + path.string(),
           some_names(passed));
  }

 private:
  bool pull(std::string& bytes) override {
    if (ArchiveSource::pull(bytes)) return true;
    while (const std::optional<Member> other = is_streamed() ? next_member() : std::nullopt) {
      if (unnamed_.empty() || is_paperwork(other->name)) continue;
      refuse("{} is an archive of several files, such as {} and {}. Save it, and name one, as in ARCHIVE/{}", name(),
             unnamed_.string(), other->name.string(), unnamed_.string());
    }
    return false;
  }

  Path unnamed_;
};

}  // namespace

ByteStream::ByteStream(const Path& path) : reached_(file_on_disk(path)), inside_(*path_after(path, reached_)) {
  source_ = file_source(reached_, inside_.empty() ? "" : path.string());
  can_reopen_ = source_->size().has_value();
  while (!inside_.empty() && !unwrapped_) unwrap(look());
}

ByteStream::ByteStream(std::string_view bytes, std::string name)
    : source_(memory_source(bytes, std::move(name))), unwrapped_(true) {}

std::optional<std::vector<Member>> ByteStream::members(const Path& path) {
  ByteStream stream(path);
  Packing packing = Packing::none;
  while (!stream.unwrapped_ && !holds_members(packing = stream.look())) stream.unwrap(packing);
  if (stream.unwrapped_) return std::nullopt;
  ArchiveSource archive(std::move(stream.source_), packing);
  std::vector<Member> all;
  while (std::optional<Member> member = archive.next_member()) all.push_back(std::move(*member));
  std::ranges::sort(all, {}, &Member::name);
  if (const auto twin = std::ranges::adjacent_find(all, {}, &Member::name); twin != all.end()) {
    refuse("{} holds two files named {}; unpack it first", path.string(), twin->name.string());
  }
  return all;
}

bool ByteStream::read(std::string& bytes) {
  if (!unwrapped_) {
    source_->look_further();
    if (const std::optional<Packing> packing = packing_of(source_->head(), source_->ended())) unwrap(*packing);
  }
  return !unwrapped_ || source_->read(bytes);
}

Packing ByteStream::look() {
  while (true) {
    if (const std::optional<Packing> packing = packing_of(source_->head(), source_->ended())) return *packing;
    source_->look_further();
  }
}

void ByteStream::unwrap(Packing packing) {
  constexpr int most_layers = 8;
  if (packing == Packing::none) {
    unwrapped_ = true;
    if (!inside_.empty() && !source_->head().starts_with("PK\3\4")) {
      refuse("cannot open {}: {} is neither a folder nor an archive", name(), reached_.string());
    }
  } else if (++layers_ > most_layers) {
    refuse("{} is packed over {} times; unpack it first", name(), most_layers);
  } else if (holds_members(packing)) {
    enter_archive(packing);
  } else if (packing == Packing::gzip) {
    source_ = gzip_source(std::move(source_));
  } else {
    source_ = std::make_unique<ArchiveSource>(std::move(source_), packing);
  }
}

void ByteStream::enter_archive(Packing packing) {
  // Looking ahead lets an archive of several files be refused before any of it is used.
  if (inside_.empty() && can_reopen_) inside_ = only_member(members(reached_).value(), reached_);
  auto archive = std::make_unique<MemberSource>(std::move(source_), packing);
  const Path member = archive->find(inside_);
  inside_ = path_after(inside_, member).value_or(Path());
  reached_ /= member;
  source_ = std::move(archive);
}

Path file_on_disk(const Path& path) {
  if (path == "-") return path;
  for (Path start = path; start.has_relative_path(); start = start.parent_path()) {
    if (const std::optional<FileStatus> status = file_status(start)) return status->is_regular ? start : path;
  }
  return path;
}

}  // namespace heed
