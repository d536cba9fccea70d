#include <gmock/gmock.h>

#include "base/random.hpp"
#include "server/request.hpp"
#include "support/refusal.hpp"

namespace heed {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> texts_in(std::string_view form) { return request_from_form(parse_form(form)).texts; }

TEST(Form, KeepsRepeatedFieldsInOrder) {
  EXPECT_THAT(texts_in("q=b&q=a&&q=b&q=&q"), ElementsAre("b", "a", "b", "", ""));
}

TEST(Form, KeepsEqualsSignsInValues) {
  EXPECT_THAT(texts_in("q=a = b=c&q==&q=d="), ElementsAre("a = b=c", "=", "d="));
  EXPECT_EQ(request_from_form(parse_form("api_key=c2VzYW1lIQ==\n")).api_key, "c2VzYW1lIQ==");
}

TEST(Form, DecodesEscapesOnce) {
  EXPECT_THAT(texts_in("%71=caf%c3%A9+%2B%26%2541&q=%u4F60%u00e9"), ElementsAre("café +&%41", "你é"));
  EXPECT_THAT(testing::refusal([] { texts_in("q=%uD83D"); }), ::testing::HasSubstr("UTF-8"));
}

TEST(Form, KeepsPercentSignsThatStartNoEscape) {
  EXPECT_THAT(texts_in("q=5% of %s %-1 %4x %u12 %4&q=%"), ElementsAre("5% of %s %-1 %4x %u12 %4", "%"));
}

TEST(Form, GivesBackAnyTextsHoweverTheyAreEscaped) {
  using namespace std::string_view_literals;
  constexpr std::string_view alphabet = "q=&%+u4A \n\0\xff"sv;
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    FormFields fields;
    std::string form;
    for (auto count = random.below(4); count > 0; --count) {
      std::string& text = fields.emplace("q", "")->second;
      form += "&q=";
      for (auto length = random.below(12); length > 0; --length) {
        const char byte = alphabet[random.below(alphabet.size())];
        const bool escapes = byte == '&' || byte == '%' || byte == '+' || random.below(2) == 0;
        text += byte;
        form += escapes ? fmt::format("%{:02X}", static_cast<uint8_t>(byte)) : std::string(1, byte);
      }
    }
    ASSERT_EQ(parse_form(form), fields) << form;
  }
}

}  // namespace
}  // namespace heed
