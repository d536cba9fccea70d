#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/os/open_file.hpp"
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

TEST(OpenFile, ALockLastsAsLongAsItsOwner) {
  const testing::ScratchFolder folder;
  const auto open = [&] { return OpenFile::for_appending(folder.path() / "lock", OpenFile::IfMissing::create); };
  std::optional<OpenFile> first = open();
  ASSERT_TRUE(first->try_lock());
  std::optional<OpenFile> owner(std::in_place, std::move(first.value()));
  first.reset();
  EXPECT_FALSE(open().try_lock());
  owner.reset();
  EXPECT_TRUE(open().try_lock());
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
