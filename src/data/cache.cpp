#include "data/cache.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/os/cache_folder.hpp"
#include "base/os/open_file.hpp"
#include "base/random.hpp"
#include "data/records.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

// Raise this whenever the same input would be read, cleaned, sampled or stored differently.
constexpr uint64_t preparation_version = 5;
constexpr std::string_view cache_extension = ".heed-cache";

std::shared_ptr<const Blob> open_intact(const Path& path) {
  try {
    auto blob = std::make_shared<const Blob>(path);
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return blob->intact() ? blob : nullptr;
  } catch (const std::runtime_error&) {
    return nullptr;  // The file is absent or unreadable, so it is made again.
  }
}

}  // namespace

Cache::Cache(Path folder, Limits limits)
    : folder_(folder.empty() ? usual_cache_folder() : std::move(folder)), limits_(limits) {}

std::shared_ptr<const Blob> Cache::get(uint64_t key, const std::function<void(BlobWriter&)>& produce) const {
  const Path path =
      folder_ / fmt::format("{:016x}{}", hash(HEED_VERSION, mix(key, preparation_version)), cache_extension);
  if (auto found = folder_.empty() ? nullptr : open_intact(path)) return found;

  std::error_code error;
  fs::create_directories(folder_, error);
  const bool writable = !error && is_writable(folder_);
  if (!writable)
    log::info("cannot write to the cache folder \"{}\", so this step is not kept; data.cache sets another",
              folder_.string());
  BlobWriter writer(writable ? path : Path());
  produce(writer);
  auto blob = writer.finish();
  if (writable) prune();
  return blob;
}

void Cache::prune() const {
  constexpr size_t always_kept = 3;  // One run needs its RawCorpus, its tokenizers and its ids.
  constexpr std::chrono::hours abandoned_after{24};
  std::vector<std::pair<fs::file_time_type, Path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); entry != fs::directory_iterator(); entry.increment(error)) {
    const Path& path = entry->path();
    const fs::file_time_type used = entry->last_write_time(error);
    if (error) continue;
    if (path.extension() == cache_extension) files.emplace_back(used, path);
    const bool partial = path.stem().extension() == cache_extension;
    if (partial && used + abandoned_after < fs::file_time_type::clock::now()) fs::remove(path, error);
  }
  std::ranges::sort(files, std::greater<>());
  uint64_t bytes = 0;
  for (size_t index = 0; index < files.size(); ++index) {
    const uint64_t size = fs::file_size(files[index].second, error);
    bytes += error ? 0 : size;
    if (index >= always_kept && (bytes > limits_.bytes || index >= limits_.files))
      fs::remove(files[index].second, error);
  }
}

std::optional<uint64_t> file_stamp(const Path& path) {
  // A small file can be rewritten within one tick of the file system's clock, so its bytes are hashed.
  constexpr int64_t largest_hashed = int64_t{64} << 20U;
  const std::optional<FileStatus> status = path == "-" ? std::nullopt : file_status(path);
  if (!status || !status->is_regular) return std::nullopt;
  if (status->size <= largest_hashed) return hash(MappedFile(path).bytes());
  const std::array<int64_t, 6> marks{status->size,
                                     static_cast<int64_t>(status->inode),
                                     status->modified.seconds,
                                     status->modified.nanoseconds,
                                     status->changed.seconds,
                                     status->changed.nanoseconds};
  return hash(raw_bytes(marks));
}

}  // namespace heed
