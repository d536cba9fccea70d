// Checkpoints do not depend on the order in which a model makes its parameters, not even those of format 1.
#include <fstream>
#include <sstream>

#include "base/random.hpp"
#include "checkpoint/checkpoints.hpp"
#include "checkpoint/format_1.hpp"
#include "checkpoint/model_folder.hpp"
#include "io/tensor_file.hpp"
#include "models/shape.hpp"
#include "support/configs.hpp"
#include "support/devices.hpp"

namespace heed {
namespace {

ParameterTable reordered(const ParameterTable& table) {
  std::vector<ParameterInfo> entries = table.entries();
  Random(1).shuffle(entries);
  ParameterTable other;
  for (const ParameterInfo& each : entries) other.add(each.name, each.rows, each.cols, each.kind, each.initial);
  return other;
}

std::vector<float> values_in(WeightSource& source, const ParameterInfo& parameter) {
  const std::span<const float> values = source.read(parameter);
  return {values.begin(), values.end()};
}

/// Each of these folders was paused at its best step, so its weights file names what its checkpoint does not.
class Format1 : public ::testing::TestWithParam<const char*> {
 protected:
  Path folder = source_path("tests/checkpoint/formats/version-1") / GetParam();
  SavedModel model = open_model(folder);
  ParameterTable table = reordered(parameters_of(model.config.model, model.tokenizers.shape()));
  Checkpoint checkpoint = Checkpoints(folder).newest().value();
};
INSTANTIATE_TEST_SUITE_P(, Format1, ::testing::Values("transformer", "rnn", "cnn"));

TEST_P(Format1, IsRestoredIntoReorderedParametersAndSavedAgainByName) {
  const auto backend = testing::make_backend();
  const DeviceBuffer weights(*backend, table.flat_size());
  const DeviceBuffer momentum(*backend, table.flat_size());
  const std::vector<StateBuffer> state{{"weights", &weights}, {"momentum", &momentum}};
  checkpoint.restore(table, state);
  const ScratchFolder scratch;
  Checkpoints(scratch.path()).save(1, table, state, "", 0, 1);
  const Checkpoint migrated = Checkpoints(scratch.path()).newest().value();

  const ParameterTable third_order = reordered(table);
  const auto new_weights = migrated.buffer("weights", third_order);
  const auto new_momentum = migrated.buffer("momentum", third_order);
  const auto old_momentum = checkpoint.buffer("momentum", third_order);
  for (const ParameterInfo& parameter : third_order.entries()) {
    EXPECT_EQ(values_in(*new_weights, parameter), values_in(*model.weights, parameter)) << parameter.name;
    EXPECT_EQ(values_in(*new_momentum, parameter), values_in(*old_momentum, parameter)) << parameter.name;
  }
  EXPECT_TRUE(TensorFile(Checkpoints(scratch.path()).files()[0]).tensors().contains("momentum/output.bias"));
}

TEST_P(Format1, IsRefusedForAModelWithOtherParameters) {
  for (const char* name : {"decoder.layers.9.ffn.in.bias", "decoder.a_later_invention"}) {
    ParameterTable larger = table;
    larger.add(name, 1, 3, ParameterKind::vector, {});
    EXPECT_THAT(refusal_of([&] { checkpoint.buffer("weights", larger); }), HasSubstr("another model shape"));
  }
}

// Each line of the file has the parameters of one model, in the order in which release 0.1.0 stored them.
TEST(Format1Order, IsThatOfTheReleaseForEveryKindOfLayer) {
  std::ifstream orders(source_path("tests/checkpoint/formats/version-1/orders.txt"));
  int models = 0;
  for (std::string line; std::getline(orders, line); ++models) {
    ParameterTable table;
    std::istringstream names(line);
    for (std::string name; names >> name;) table.add(name, 1, 17, ParameterKind::vector, {});
    const Format1Layout layout = format_1_layout(reordered(table)).value();
    for (size_t i = 0; i < table.entries().size(); ++i) {
      ASSERT_EQ(layout.offsets.at(table.entries()[i].name), 32 * i) << table.entries()[i].name;
    }
  }
  EXPECT_EQ(models, 4);
}

}  // namespace
}  // namespace heed
