#include "io/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <tuple>

#include "base/error.hpp"

namespace heed {
namespace {

std::string shortened(std::string text, size_t limit) {
  if (text.size() <= limit) return text;
  while ((static_cast<unsigned char>(text[limit]) & 0xC0U) == 0x80U && limit > 0) --limit;
  return text.substr(0, limit) + "...";
}

// Drops the library's error code and position, which come before its account of the fault.
std::string cause_of(const Json::exception& error) {
  const std::string_view message = error.what();
  const size_t dash = message.find(" - ");
  return shortened(std::string(message.substr(dash == std::string_view::npos ? message.find("] ") + 2 : dash + 3)),
                   200);
}

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

void check_json(std::string_view text, std::string_view name) {
  std::istringstream stream{std::string(text)};
  const auto fail_at = [&](size_t at, std::string_view cause) {
    refuse("{}, line {}: {}", name, 1 + std::ranges::count(text.substr(0, at), '\n'), cause);
  };
  // The parser's events carry no position, so the last character that it took from the stream gives the line.
  const auto fail = [&](std::string_view cause) {
    const std::streamoff taken = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    fail_at(std::max<std::streamoff>(taken - 1, 0), cause);
  };
  // The parser would take a zero byte for the end of the text.
  if (const size_t zero = text.find('\0'); zero != std::string_view::npos)
    fail_at(zero, "a zero byte; this is not JSON");

  // keys[d] holds the keys so far of the object that is open at depth d.
  std::array<std::set<std::string>, max_json_depth> keys;
  const auto check = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start) {
      if (depth == max_json_depth) fail(fmt::format("nested deeper than the limit of {} levels", max_json_depth));
      keys.at(depth).clear();
    } else if (event == Json::parse_event_t::key && !keys.at(depth - 1).insert(parsed.get<std::string>()).second) {
      fail(fmt::format("the key {} comes twice; keep one", json_excerpt(parsed)));
    }
    return false;
  };
  try {
    // With a callback, the library takes quadratic time over a long list of objects that it keeps. So this pass keeps
    // nothing, and a plain one builds the value.
    std::ignore = Json::parse(stream, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    fail("not valid JSON: " + cause_of(error));
  }
}

Json parse_json(std::string_view text, std::string_view name) {
  check_json(text, name);
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

std::string json_text(const OrderedJson& value, bool indented) {
  return value.dump(indented ? 1 : -1, ' ', false, OrderedJson::error_handler_t::replace);
}

std::string json_string(std::string_view text) { return dump(Json(text)); }

std::string json_unquoted(std::string_view quoted) { return Json::parse(quoted).get<std::string>(); }

std::string json_excerpt(const Json& value) { return shortened(dump(value), 60); }

}  // namespace heed
