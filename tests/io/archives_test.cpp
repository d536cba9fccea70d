#include "io/compressor.hpp"
#include "io/file_listing.hpp"
#include "io/lines.hpp"
#include "support/archiving.hpp"
#include "support/saving.hpp"

namespace heed::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Strings archive_names() { return {"a.zip", "a.tar", "a.tgz", "a.tar.bz2", "a.tar.xz"}; }

std::string compressed(const std::string& text, const Path& name) {
  Compressor compressor(name);
  const std::string start(compressor.pack(text));
  return start + std::string(compressor.finish());
}

std::string random_text(Random& random) {
  std::string text;
  for (auto left = 1 + random.below(300); left > 0; --left) {
    text += random_sentence({"word", "Straße", "你好", "PK", "BZh", "0000644", "ustar"}, random) + '\n';
  }
  return text;
}

TEST(Archives, AnyMemberOfAnyArchiveReadsAsItsText) {
  for (int seed = 0; seed < 25; ++seed) {
    Random random(seed);
    const ScratchFolder folder;
    const Files texts{{"one", random_text(random)}, {"deep/er/two.txt", random_text(random)}};
    Files saved;
    for (const auto& [name, text] : texts) saved[name] = saved_somehow(text, random);
    const std::string inner = archive_names()[random.below(5)];
    saved[inner] = archived(saved, inner);
    const std::string outer = archive_names()[seed % 5];
    const Path archive = folder.write("unnamed", archived(saved, outer));
    for (const auto& [name, text] : texts) {
      ASSERT_EQ(read_text(archive / name), text) << "seed " << seed;
      ASSERT_EQ(read_text(archive / inner / name), text) << "seed " << seed;
    }
  }
}

TEST(Archives, DamageIsRefusedOrHarmless) {
  for (int seed = 0; seed < 280; ++seed) {
    Random random(seed);
    const std::string text = random_text(random);
    const std::string name = Strings{"a.gz", "a.bz2", "a.xz", "a.zip", "a.tgz", "a.tar.xz", "a.tar.bz2"}[seed % 7];
    std::string bytes = seed % 7 < 3 ? compressed(text, name) : archived({{"text", text}}, name);
    // The first bytes say what kind of file it is.
    const size_t at = 12 + random.below(bytes.size() - 12);
    if (seed % 2 == 0) bytes.resize(at);
    if (seed % 2 == 1) bytes[at] = static_cast<char>(~bytes[at]);
    const ScratchFolder folder;
    try {
      ASSERT_EQ(read_text(folder.write(name, bytes)), text) << "seed " << seed;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), HasSubstr(name));
    }
  }
}

TEST(Archives, OneFileOfDataNeedsNoNameButTwoDo) {
  const ScratchFolder folder;
  for (const std::string& name : archive_names()) {
    Files files{{"README", "Read me.\n"}, {"__MACOSX/._a.en", "x"}, {"a.en", "text\n"}, {"LICENSE.txt", "Free.\n"}};
    EXPECT_EQ(read_text(folder.write(name, archived(files, name))), "text\n");
    files["a.de"] = "Text\n";
    const Path both = folder.write(name, archived(files, name));
    EXPECT_THAT(refusal([&] { read_text(both); }), AllOf(HasSubstr("a.de, a.en"), HasSubstr(name + "/a.de")));
    EXPECT_THAT(refusal([&] { read_text(both / "a.fr"); }), AllOf(HasSubstr("no file a.fr"), HasSubstr("a.en")));
  }
}

TEST(Archives, EveryPackingHasTheLimitOnGrowth) {
  const ScratchFolder folder;
  const std::string megabyte = std::string(size_t{1} << 20U, 'a') + '\n';
  for (const char* name : {"a.xz", "a.zst"}) {
    LineReader reader(folder.write(name, repeated(compressed(megabyte, name), 1000)));
    const auto read_all = [&] {
      for (std::string line; reader.next(line);) ASSERT_LT(reader.line_number(), 300);
    };
    EXPECT_THAT(refusal(read_all), HasSubstr("over 200 times"));
  }
  std::string wrapped = "text\n";
  for (int layer = 0; layer < 9; ++layer) wrapped = gzipped(wrapped);
  EXPECT_THAT(refusal([&] { read_text(folder.write("wrapped", wrapped)); }), HasSubstr("over 8 times"));
}

TEST(Archives, ListingsGoThroughFoldersAndArchives) {
  const ScratchFolder folder;
  folder.write("a/x.en", "x");
  folder.write("a/.hidden.en", "x");
  folder.write("a/b.zip", archived({{"c/y.en", "y"}, {"c/y.de", "y"}}, "b.zip"));
  std::filesystem::create_directory_symlink(folder.path() / "a", folder.path() / "a/loop");
  const auto names = [&](const char* path) { return list_files(folder.path() / path).value_or(FileListing()).names; };
  EXPECT_EQ(names("a"), (std::vector<Path>{"b.zip/c/y.de", "b.zip/c/y.en", "x.en"}));
  EXPECT_EQ(names("a/**/*.en"), (std::vector<Path>{"b.zip/c/y.en", "x.en"}));
  EXPECT_EQ(names("a/b.zip/c"), (std::vector<Path>{"y.de", "y.en"}));
  EXPECT_FALSE(list_files(folder.write("a/[1].en", "x")));
  EXPECT_THAT(refusal([&] { names("a/*.fr"); }), HasSubstr("no file matches"));
}

TEST(Archives, ATarFileWhoseFirstHeaderIsDamagedIsRefused) {
  const ScratchFolder folder;
  // These bytes are in the member's name, mode, size, checksum and type.
  for (const size_t at : {1, 101, 125, 150, 156}) {
    std::string bytes = archived({{"text", "one\ntwo\n"}}, "a.tar");
    bytes[at] = '!';
    const Path file = folder.write("a.tar", bytes);
    EXPECT_THAT(refusal([&] { read_text(file); }), HasSubstr("copy or download it again")) << "byte " << at;
  }
}

TEST(Archives, TextThatIsCutInsideACharacterIsCalledCut) {
  const ScratchFolder folder;
  for (const std::string last : {"é", "好", "😀"}) {
    for (size_t kept = 1; kept < last.size(); ++kept) {
      const Path file = folder.write("cut", "one\ntwo " + last.substr(0, kept));
      EXPECT_THAT(refusal([&] { read_text(file); }),
                  AllOf(HasSubstr("line 2: the file is cut short"), ::testing::Not(HasSubstr("gbk"))));
    }
  }
}

}  // namespace
}  // namespace heed::testing
