#include "data/cache.hpp"

#include <sys/resource.h>

#include <csignal>

#include "corpora.hpp"

namespace heed::testing {
namespace {

class Caching : public ::testing::Test {
 protected:
  Caching() {
    for (int number = 0; contents.size() < 3'500'000; ++number)
      contents += std::to_string(number) + std::string(999, ' ');
  }

  /// Checks what comes back, and tells whether it had to be made.
  bool makes(const Cache& cache, uint64_t key) const {
    bool made = false;
    const auto blob = cache.get(key, [&](BlobWriter& writer) {
      made = true;
      for (size_t at = 0; at < contents.size(); at += 70'001)
        writer.write(std::string_view(contents).substr(at, 70'001));
    });
    EXPECT_TRUE(blob->bytes() == contents);
    return made;
  }
  std::vector<Path> files() const { return {std::filesystem::directory_iterator(folder.path()), {}}; }

  ScratchFolder folder;
  std::string contents;
};

TEST_F(Caching, ADamagedFileIsMadeAgain) {
  const Cache cache(folder.path());
  EXPECT_TRUE(makes(cache, 1));
  EXPECT_FALSE(makes(cache, 1));
  const Path file = files().at(0);
  std::string flipped = read_file(file);
  ++flipped[flipped.size() / 2];
  for (const std::string& damaged : {flipped, flipped.substr(0, 100), std::string()}) {
    write_file(file, damaged);
    EXPECT_TRUE(makes(cache, 1));
  }
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(Caching, AnUnwritableFolderStopsNothing) { EXPECT_TRUE(makes(Cache(folder.write("a file", "") / "cache"), 1)); }

TEST_F(Caching, NorDoesADiskThatFills) {
  const auto old_handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit old_limit{};
  getrlimit(RLIMIT_FSIZE, &old_limit);
  for (const size_t room : {size_t{1'500'000}, contents.size() - 1, contents.size() + 1}) {
    const rlimit limit{room, old_limit.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    const std::string said = logged([&] { makes(Cache(folder.path()), 1); });
    setrlimit(RLIMIT_FSIZE, &old_limit);
    EXPECT_THAT(said, ::testing::HasSubstr("in memory"));
    EXPECT_TRUE(files().empty());
  }
  EXPECT_NE(std::signal(SIGXFSZ, old_handler), SIG_ERR);
}

TEST_F(Caching, DropsOnlyItsOwnLeastRecentFiles) {
  const Path other = folder.write("notes.txt", "mine");
  const Cache cache(folder.path(), {.bytes = 4 * contents.size() + 100});
  for (const uint64_t key : {1, 2, 3, 4, 1, 5}) {
    makes(cache, key);
    for (const Path& file : files()) last_write_time(file, last_write_time(file) - std::chrono::minutes(1));
  }
  EXPECT_EQ(files().size(), 5U);
  EXPECT_TRUE(exists(other));
  EXPECT_FALSE(makes(cache, 1));
  EXPECT_TRUE(makes(cache, 2));
}

TEST_F(Caching, ALargeFilesStampFollowsItsTimes) {
  const Path file = folder.write("large", "");
  resize_file(file, size_t{65} << 20U);
  const std::optional<uint64_t> stamp = file_stamp(file);
  EXPECT_EQ(file_stamp(file), stamp);
  last_write_time(file, last_write_time(file) + std::chrono::seconds(1));
  EXPECT_NE(file_stamp(file), stamp);
}

}  // namespace
}  // namespace heed::testing
