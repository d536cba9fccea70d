#include <sys/resource.h>

#include <csignal>
#include <limits>
#include <numeric>

#include "checkpoint/checkpoints.hpp"
#include "checkpoint/metrics_log.hpp"
#include "checkpoint/weights.hpp"
#include "support/configs.hpp"
#include "support/devices.hpp"

namespace heed {
namespace {

// Makes writes fail as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

// Not synced, unlike write_file, since tests do it thousands of times.
void overwrite_quickly(const Path& path, std::string_view bytes) {
  std::filesystem::remove(path);
  FILE* file = std::fopen(path.c_str(), "wb");
  std::fwrite(bytes.data(), 1, bytes.size(), file);
  std::fclose(file);
}

class Weights : public ::testing::Test {
 protected:
  Weights() {
    table.add("layer.weight", 2, 3, ParameterKind::matrix, {});
    table.add("layer.bias", 1, 2, ParameterKind::vector, {});
    flat.resize(table.flat_size());
    for (const ParameterInfo& parameter : table.entries()) {
      const std::span<float> values = parameter.within(std::span(flat));
      std::iota(values.begin(), values.end(), 0.5F);
    }
    save();
  }
  void save() {
    FlatWeightSource source(flat);
    write_weights(file, table, source, 7);
  }
  std::vector<float> load() {
    WeightsFile weights(file);
    weights.check_tokenizer(7);
    weights.check_against(table);
    upload_weights(table, weights, loaded);
    return testing::floats_of(loaded);
  }

  ScratchFolder folder;
  Path file = folder.path() / "model.safetensors";
  ParameterTable table;
  std::vector<float> flat;
  std::unique_ptr<Backend> backend = testing::make_backend();
  DeviceBuffer loaded{*backend, 32};
};

TEST_F(Weights, ComeBackAsTheyWere) {
  EXPECT_EQ(load(), flat);
  EXPECT_THAT(read_file(file), HasSubstr(R"("layer.bias":{"dtype":"F32","shape":[2],)"));
}

TEST_F(Weights, AFlippedBitAnywhereIsNoticed) {
  const std::string whole = read_file(file);
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1U << bit % 8));
    overwrite_quickly(file, damaged);
    ASSERT_THAT(refusal_of([&] { load(); }), HasSubstr("model.safetensors")) << "byte " << bit / 8;
  }
}

TEST_F(Weights, ACutAnywhereIsNoticed) {
  const std::string whole = read_file(file);
  for (size_t size = 0; size < whole.size(); ++size) {
    overwrite_quickly(file, whole.substr(0, size));
    ASSERT_THAT(refusal_of([&] { load(); }), HasSubstr("is damaged")) << size;
  }
}

TEST_F(Weights, BelongToOneTokenizerAndOneShape) {
  const WeightsFile weights(file);
  EXPECT_THAT(refusal_of([&] { weights.check_tokenizer(8); }), HasSubstr("different tokenizer"));
  ParameterTable fewer;
  fewer.add("layer.weight", 2, 3, ParameterKind::matrix, {});
  EXPECT_THAT(refusal_of([&] { weights.check_against(fewer); }), HasSubstr("no use for its layer.bias"));
  ParameterTable turned;
  turned.add("layer.weight", 3, 2, ParameterKind::matrix, {});
  EXPECT_THAT(refusal_of([&] { weights.check_against(turned); }), HasSubstr("as [2, 3], and they need [3, 2]"));
}

TEST_F(Weights, AFailedSaveLeavesTheOldFile) {
  const std::vector<float> good = flat;
  for (const float bad : {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
    flat[5] = bad;
    EXPECT_THROW(save(), std::runtime_error);
  }
  flat[5] = 9;
  {
    const FileSizeLimit limit(100);
    EXPECT_THROW(save(), std::system_error);
  }
  EXPECT_EQ(load(), good);
}

class SavedStates : public ::testing::Test {
 protected:
  SavedStates() { table.add("gain", 1, 3, ParameterKind::vector, {}); }

  void save(int step, int keep) {
    backend->fill(gain(), static_cast<float>(step));
    checkpoints.save(step, table, buffers(), "{\"epoch\": \"é\"}", 10 * step, keep);
  }
  View gain() const { return table.entries()[0].within(moments); }
  std::vector<StateBuffer> buffers() const { return {{"moments", &moments}}; }
  std::vector<int64_t> steps() const {
    std::vector<int64_t> numbers;
    for (const Path& file : checkpoints.files()) numbers.push_back(Checkpoint(file).step());
    return numbers;
  }
  static void damage(const Path& file) {
    std::string bytes = read_file(file);
    bytes.back() ^= 1;
    write_file(file, bytes);
  }

  ScratchFolder folder;
  Checkpoints checkpoints{folder.path()};
  ParameterTable table;
  std::unique_ptr<Backend> backend = testing::make_backend();
  DeviceBuffer moments{*backend, 32};
};

TEST_F(SavedStates, TheNewestComesBackWhole) {
  EXPECT_FALSE(checkpoints.newest());
  for (const int step : {9, 10, 100}) save(step, 2);
  EXPECT_THAT(steps(), ElementsAre(10, 100));

  const Checkpoint newest = checkpoints.newest().value();
  backend->fill(gain(), 0);
  newest.restore(table, buffers());
  EXPECT_THAT(testing::Matrix(gain()).values, ElementsAre(100, 100, 100));
  EXPECT_EQ(newest.progress(), "{\"epoch\": \"é\"}");
  EXPECT_EQ(newest.metrics_bytes(), 1000);
  EXPECT_EQ(Checkpoint(checkpoints.files().front()).buffer("moments", table)->read(table.entries()[0])[0], 10);

  for (const auto& [name, cols] : {std::pair("gain", 4), {"bias", 3}}) {
    ParameterTable other;
    other.add(name, 1, cols, ParameterKind::vector, {});
    EXPECT_THAT(refusal_of([&] { newest.restore(other, buffers()); }), HasSubstr("init_from"));
  }
  EXPECT_THAT(refusal_of([&] { newest.restore(ParameterTable(), buffers()); }), HasSubstr("init_from"));
  EXPECT_THAT(refusal_of([&] { newest.buffer("average", table); }), HasSubstr("`average`"));
}

TEST_F(SavedStates, ADamagedOneGivesWayToTheOneBefore) {
  save(10, 2);
  save(20, 2);
  damage(checkpoints.files().back());
  EXPECT_THAT(log_of([&] { EXPECT_EQ(checkpoints.newest()->step(), 10); }), HasSubstr("step-000000020"));
  save(15, 1);
  EXPECT_THAT(steps(), ElementsAre(15));
  damage(checkpoints.files().back());
  EXPECT_THAT(refusal_of([&] { checkpoints.newest(); }), HasSubstr("No older checkpoint"));
}

TEST_F(SavedStates, AFailedSaveDeletesNothing) {
  save(10, 1);
  {
    const FileSizeLimit limit(100);
    EXPECT_THROW(save(20, 1), std::system_error);
  }
  EXPECT_THAT(steps(), ElementsAre(10));
}

TEST_F(SavedStates, ClearingSparesOtherFiles) {
  save(10, 1);
  const Path half_written = folder.write("checkpoints/step-000000020.safetensors.partial", "x");
  const Path copy = folder.write("checkpoints/step-000000010-mine.safetensors", "x");
  EXPECT_THAT(steps(), ElementsAre(10));
  checkpoints.clear();
  EXPECT_THAT(steps(), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(half_written));
  EXPECT_TRUE(std::filesystem::exists(copy));
}

TEST(MetricsLog, IsCutBackToWholeLines) {
  const ScratchFolder folder;
  const Path file = folder.path() / "metrics.jsonl";
  uint64_t at_checkpoint = 0;
  {
    MetricsLog log(folder.path(), 0);
    log.append("{1}");
    at_checkpoint = log.sync();
    log.append("{2}");
    const FileSizeLimit limit(10);
    EXPECT_THROW(log.append("{3}"), std::system_error);
  }
  EXPECT_EQ(read_file(file), "{1}\n{2}\n");
  MetricsLog(folder.path(), at_checkpoint).append("{4}");
  EXPECT_EQ(read_file(file), "{1}\n{4}\n");

  write_file(file, "{1}\n{");
  MetricsLog(folder.path(), 1000).append("{5}");
  EXPECT_EQ(read_file(file), "{1}\n{5}\n");
}

}  // namespace
}  // namespace heed
