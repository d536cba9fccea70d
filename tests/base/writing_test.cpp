#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <string>
#include <vector>

#include "base/os/held_folder.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

TEST(WritersOfOneFile, EachCommitsAWholeFileOrNone) {
  const testing::ScratchFolder folder;
  const Path path = folder.path() / "out";
  AtomicFile first(path);
  first.write("first, ");
  AtomicFile second(path);
  second.write("second");
  AtomicFile(path).write("given up");
  second.commit();
  EXPECT_EQ(read_file(path), "second");
  first.write("and whole");
  first.commit();
  EXPECT_EQ(read_file(path), "first, and whole");
  EXPECT_THAT(names_in(folder.path()), ElementsAre("out"));
}

TEST(WritersOfOneFile, NeverMixTheirBytesInARace) {
  const testing::ScratchFolder folder;
  const Path path = folder.path() / "out";
  const auto write = [&](char letter) {
    for (int round = 0; round < 15; ++round) {
      AtomicFile file(path);
      for (int piece = 0; piece < 4; ++piece) file.write(std::string(5, letter));
      file.commit();
      const std::string found = read_file(path);
      EXPECT_EQ(found, std::string(20, found[0]));
    }
  };
  std::vector<std::future<void>> writers;
  for (const char letter : {'a', 'b', 'c', 'd'}) writers.push_back(std::async(std::launch::async, write, letter));
  for (auto& writer : writers) writer.get();
  EXPECT_THAT(names_in(folder.path()), ElementsAre("out"));
}

TEST(WritersOfOneFile, ClearUpAfterKilledOnesAndWriteThroughNoLink) {
  const testing::ScratchFolder folder;
  const testing::ScratchFolder other;
  const Path kept = other.write("kept", "kept");
  fs::create_hard_link(kept, folder.path() / "out.partial");
  folder.write("out.partial-3", "left by a kill");
  write_file(folder.path() / "out", "new");
  EXPECT_THAT(names_in(folder.path()), ElementsAre("out"));
  fs::create_symlink(kept, folder.path() / "out.partial");
  write_file(folder.path() / "out", "newer");
  EXPECT_EQ(read_file(folder.path() / "out"), "newer");
  EXPECT_EQ(read_file(kept), "kept");
}

TEST(WritersOfOneFile, OneWhoseFileWasDeletedDoesNotCommitAnothers) {
  const testing::ScratchFolder folder;
  const Path path = folder.path() / "out";
  AtomicFile first(path);
  fs::remove(folder.path() / "out.partial");
  AtomicFile second(path);
  EXPECT_THAT([&] { first.commit(); }, ThrowsMessage<std::runtime_error>(HasSubstr("moved or deleted")));
  EXPECT_FALSE(fs::exists(path));
}

TEST(HeldFolder, FollowsARenameOfItselfOrOfItsParent) {
  const testing::ScratchFolder scratch;
  const Path top = fs::canonical(scratch.path());
  const HeldFolder held(top / "runs/a");
  AtomicFile begun(held.path() / "begun");
  fs::rename(top / "runs/a", top / "runs/b");
  fs::rename(top / "runs", top / "old (deleted)");
  const HeldFolder newcomer(top / "runs/a");
  begun.commit();
  const HeldFolder inner(held.path() / "inner");
  EXPECT_EQ(held.name(), top / "old (deleted)/b");
  EXPECT_EQ(inner.name(), held.name() / "inner");
  EXPECT_THAT(names_in(held.name()), ::testing::UnorderedElementsAre("begun", "inner"));
  EXPECT_THAT(names_in(top / "runs/a"), IsEmpty());
  EXPECT_THAT([&] { write_file(held.path() / "no/file", ""); },
              ThrowsMessage<std::system_error>(HasSubstr((held.name() / "no/file").string())));
}

TEST(HeldFolder, OnceDeletedTakesNothingMore) {
  const testing::ScratchFolder scratch;
  const Path name = fs::canonical(scratch.path()) / "run";
  const HeldFolder held(name);
  fs::remove(name);
  fs::create_directory(name);
  const auto says_so = ThrowsMessage<std::runtime_error>(HasSubstr(name.string() + " was deleted"));
  EXPECT_THAT([&] { write_file(held.path() / "file", ""); }, says_so);
  EXPECT_THAT([&] { make_folders(held.path() / "checkpoints"); }, says_so);
  EXPECT_THAT(names_in(name), IsEmpty());
}

TEST(HeldFolder, HasOneLock) {
  const testing::ScratchFolder scratch;
  HeldFolder first(scratch.path());
  first.lock();
  EXPECT_THAT(testing::refusal([&] { HeldFolder(scratch.path()).lock(); }), HasSubstr("in use"));
}

}  // namespace
}  // namespace heed
