// Reads its input as a form that was sent to the server, such as q=Hello&target=de. Any bytes must also survive being
// escaped as a value.

#include "base/error.hpp"
#include "server/request.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string input(reinterpret_cast<const char*>(data), size);
  std::string escaped = "q=";
  for (const char byte : input) escaped += fmt::format("%{:02x}", static_cast<uint8_t>(byte));
  heed::expect(heed::parse_form(escaped) == heed::FormFields{{"q", input}}, "a value changed");
  try {
    heed::request_from_form(heed::parse_form(input));
  } catch (const heed::InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
