#include "io/json.hpp"

#include <nlohmann/json.hpp>

#include <limits>

#include "support/saving.hpp"

namespace heed::testing {
namespace {

std::string json_fault(std::string_view text) {
  return refusal([&] { parse_json(text, "a.json"); });
}

TEST(Json, AKeyMayComeAgainOnlyInAnotherObject) {
  const Json value = parse_json(R"({"a": {"a": 1}, "b": [{"a": 2}, {"a": 3}], "c": {"a": 4}} // a comment)", "a.json");
  EXPECT_EQ(value.dump(), R"({"a":{"a":1},"b":[{"a":2},{"a":3}],"c":{"a":4}})");
  EXPECT_THAT(json_fault("{\"a\": {\"b\": 1},\n\"b\": [{}],\n\"a\"\n: 2}"),
              ::testing::HasSubstr("a.json, line 3: the key \"a\" comes twice"));
  EXPECT_THAT(json_fault("[[{\"a\": 1, \"\\u0061\": 2}]]"), ::testing::HasSubstr("twice"));
}

TEST(Json, NestingStopsAtItsLimit) {
  EXPECT_TRUE(parse_json(repeated("[", max_json_depth) + repeated("]", max_json_depth), "a.json").is_array());
  EXPECT_THAT(json_fault(repeated("[", max_json_depth) + "{}" + repeated("]", max_json_depth)),
              ::testing::HasSubstr("limit of 32 levels"));
}

TEST(Json, ASyntaxErrorGivesItsLine) {
  EXPECT_THAT(json_fault("{\n\"a\": 1,\n}\n"), ::testing::HasSubstr("line 3: not valid JSON: unexpected '}'"));
  EXPECT_THAT(json_fault("[\n1e999\n]"), ::testing::HasSubstr("line 2: not valid JSON"));
}

// In quadratic time this would take hours, and one request could stall the server.
TEST(Json, ALongListOfObjectsIsRead) {
  EXPECT_EQ(parse_json("[" + repeated("{},", 200'000) + "{}]", "a.json").size(), 200'001U);
}

TEST(Json, PrintsKeysInOrderAndAlwaysValidText) {
  const OrderedJson object{{"z", 0.1}, {"a", std::numeric_limits<double>::infinity()}, {"path", "caf\xE9"}};
  EXPECT_EQ(json_text(object), "{\"z\":0.1,\"a\":null,\"path\":\"caf\uFFFD\"}");
}

}  // namespace
}  // namespace heed::testing
