#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "checkpoint/model_folder.hpp"
#include "interop/import.hpp"
#include "interop/importers/registry.hpp"
#include "models/shape.hpp"
#include "support/configs.hpp"

namespace heed {

// examples/extending/toy_importer.cpp defines this.
ForeignModel read_toy(const ForeignFolder& folder);

namespace {

class ToyImport : public ::testing::Test {
 protected:
  static constexpr int64_t width = 8;

  ToyImport() {
    importers().push_back({"toy", read_toy});
    folder.write("config.json", R"({"model_type": "toy", "width": 8, "depth": 2, "heads": 2})");
    const std::string pieces = read_file(source_path("tests/checkpoint/formats/version-1/transformer/tokenizer.model"));
    folder.write("pieces.model", pieces);
    const int64_t words = Tokenizers({.source_model = pieces}).source().size();
    shapes = {{"words", {words, width}}, {"word_bias", {words}}};
    for (const std::string side : {"encoder", "decoder"}) {
      add_norm(side + ".norm");
      for (const char* layer : {".0.", ".1."}) add_layer(side + layer, side == "decoder");
    }
  }
  ~ToyImport() override { importers().pop_back(); }

  // Every value of a tensor is the same, and no other tensor has it.
  float mark_of(const std::string& name) const {
    return static_cast<float>(std::distance(shapes.begin(), shapes.find(name)));
  }

  void import() const {
    nlohmann::json header;
    std::vector<float> values;
    for (const auto& [name, shape] : shapes) {
      const size_t start = values.size();
      values.resize(start + element_count(shape), mark_of(name));
      header[name] = {{"dtype", "F32"}, {"shape", shape}, {"data_offsets", {4 * start, 4 * values.size()}}};
    }
    std::string text = header.dump();
    text.resize((text.size() + 7) / 8 * 8, ' ');
    const uint64_t size = text.size();
    folder.write("model.safetensors", std::string(reinterpret_cast<const char*>(&size), sizeof size) + text +
                                          std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size()));
    import_model(folder.path(), out, /*overwrite=*/false);
  }

  ScratchFolder folder;
  Path out = folder.path() / "imported";
  std::map<std::string, Shape> shapes;

 private:
  void add_norm(const std::string& name) { shapes[name + ".gain"] = shapes[name + ".bias"] = {width}; }
  void add_linear(const std::string& name, int64_t outputs = width, int64_t inputs = width) {
    shapes[name + ".weight"] = {outputs, inputs};
    shapes[name + ".bias"] = {outputs};
  }
  void add_layer(const std::string& layer, bool reads_source) {
    for (const char* part : {"q", "k", "v", "o"}) {
      add_linear(layer + part);
      if (reads_source) add_linear(layer + "source_" + part);
    }
    add_linear(layer + "up", 4 * width, width);
    add_linear(layer + "down", width, 4 * width);
    add_norm(layer + "self_norm");
    add_norm(layer + "ffn_norm");
    if (reads_source) add_norm(layer + "cross_norm");
  }
};

TEST_F(ToyImport, PutsEachTensorInItsPlace) {
  import();
  const SavedModel saved = open_model(out);
  EXPECT_EQ(saved.config.model.decoder.ffn_dim, 32);
  EXPECT_EQ(saved.config.tokenizer.units.size, saved.tokenizers.source().size());
  const ParameterTable table = parameters_of(saved.config.model, saved.tokenizers.shape());
  for (const auto& [parameter, tensors] : std::map<std::string, std::vector<std::string>>{
           {"embedding", {"words"}},
           {"encoder.layers.1.self.qkv.weight", {"encoder.1.q.weight", "encoder.1.k.weight", "encoder.1.v.weight"}},
           {"decoder.layers.0.cross.kv.bias", {"decoder.0.source_k.bias", "decoder.0.source_v.bias"}},
           {"decoder.layers.1.ffn.in.bias", {"decoder.1.up.bias"}},
           {"decoder.layers.1.cross_norm.gain", {"decoder.1.cross_norm.gain"}},
           {"encoder.final_norm.bias", {"encoder.norm.bias"}}}) {
    std::vector<float> expected;
    for (const std::string& name : tensors)
      expected.insert(expected.end(), element_count(shapes.at(name)), mark_of(name));
    const auto info = std::ranges::find(table.entries(), parameter, &ParameterInfo::name);
    ASSERT_NE(info, table.entries().end()) << parameter;
    EXPECT_TRUE(std::ranges::equal(saved.weights->read(*info), expected)) << parameter;
  }
}

TEST_F(ToyImport, GetsTheChecksOfEveryImporter) {
  const auto refusal = [&] { return refusal_of([&] { import(); }); };
  shapes["extra"] = {1};
  EXPECT_THAT(refusal(), HasSubstr("have extra, which is no part of"));
  shapes["decoder.1.k.bias"] = {width + 1};
  EXPECT_THAT(refusal(), HasSubstr("decoder.1.k.bias has the shape"));
  shapes.erase("decoder.1.k.bias");
  EXPECT_THAT(refusal(), HasSubstr("lack decoder.1.k.bias"));
  folder.write("config.json", R"({"model_type": "toy", "width": 8, "depth": 2, "heads": 3})");
  EXPECT_THAT(refusal(), HasSubstr("cannot build"));
  folder.write("config.json", R"({"model_type": "top"})");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("model_type is top"), HasSubstr("`marian`"), HasSubstr("`toy`")));
  EXPECT_FALSE(std::filesystem::exists(out));
}

}  // namespace
}  // namespace heed
