#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/random.hpp"
#include "base/thread_pool.hpp"
#include "support/files.hpp"

namespace heed {
namespace {

TEST(AtomicFile, LeavesTheOldFileUntilCommitted) {
  const testing::ScratchFolder folder;
  const Path path = folder.write("file", "old");
  {
    AtomicFile abandoned(path);
    abandoned.write("new");
  }
  EXPECT_EQ(read_file(path), "old");
  EXPECT_FALSE(std::filesystem::exists(path.string() + ".partial"));
  write_file(path, "new");
  EXPECT_EQ(read_file(path), "new");
}

TEST(Files, AMissingFileOrAFolderIsTheUsersFault) {
  const testing::ScratchFolder folder;
  EXPECT_THROW(read_file(folder.path() / "absent"), InputError);
  EXPECT_THROW(MappedFile{folder.path()}, InputError);
}

TEST(Random, NormalHasMeanZeroAndVarianceOne) {
  Random random(1);
  double sum = 0;
  double squares = 0;
  const int count = 40000;
  for (int i = 0; i < count; ++i) {
    const double value = random.normal();
    sum += value;
    squares += value * value;
  }
  EXPECT_NEAR(sum / count, 0, 0.02);
  EXPECT_NEAR(squares / count, 1, 0.03);
}

TEST(ThreadPool, RunsEveryMemberAndCarriesAnExceptionOut) {
  ThreadPool thread_pool(3);
  EXPECT_THROW(thread_pool.run([](int member) { expect(member != 2, "fails"); }), std::logic_error);
  std::vector<int> calls(3);
  for (int round = 0; round < 100; ++round) thread_pool.run([&](int member) { ++calls[member]; });
  EXPECT_THAT(calls, ::testing::Each(100));
}

}  // namespace
}  // namespace heed
