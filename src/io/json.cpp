#include "io/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>
#include <unordered_set>
#include <vector>

#include "base/error.hpp"

namespace heed {
namespace {

std::string shortened(std::string text, size_t limit) {
  if (text.size() <= limit) return text;
  while ((static_cast<unsigned char>(text[limit]) & 0xC0U) == 0x80U && limit > 0) --limit;
  return text.substr(0, limit) + "...";
}

// A first pass that builds nothing. The parser's events carry no position, so the stream that it reads gives it.
class SyntaxCheck final : public nlohmann::json_sax<Json> {
 public:
  SyntaxCheck(std::string_view text, std::string_view name) : text_(text), name_(name), stream_(std::string(text)) {}

  void run() {
    // The parser would take a zero byte for the end of the text.
    if (const size_t zero = text_.find('\0'); zero != std::string_view::npos)
      fail(zero, "a zero byte; this is not JSON");
    Json::sax_parse(stream_, this, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  }

  bool null() override { return value_ended(); }
  bool boolean(bool /*value*/) override { return value_ended(); }
  bool number_integer(number_integer_t /*value*/) override { return value_ended(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return value_ended(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return value_ended(); }
  bool string(string_t& /*value*/) override { return value_ended(); }
  bool binary(binary_t& /*value*/) override { return value_ended(); }
  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (!keys_.back().insert(name).second) {
      fail(position(), fmt::format("the key {} comes twice; keep one", shortened(json_string(name), 60)));
    }
    return value_ended();
  }

  bool parse_error(size_t count, const std::string& /*token*/, const Json::exception& error) override {
    const size_t at = std::min(count - 1, text_.size());
    const std::string_view message = error.what();
    const size_t dash = message.find(" - ");
    const std::string_view cause = message.substr(dash == std::string_view::npos ? message.find("] ") + 2 : dash + 3);
    // Only the start is the parser's own words: the rest may quote the text.
    const bool closed_early =
        cause.starts_with("unexpected '}'; expected string") || cause.starts_with("unexpected ']'; expected '['");
    const size_t comma = text_.find(',', last_end_);
    if (closed_early && comma < at) fail(comma, fmt::format("a trailing comma before '{}'; remove it", text_[at]));
    fail(at, "not valid JSON: " + shortened(std::string(cause), 200));
  }

 private:
  size_t position() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  // One character early, since the parser reads one past a number.
  bool value_ended() {
    last_end_ = position() - 1;
    return true;
  }
  bool open() {
    if (std::ssize(keys_) == max_json_depth) {
      fail(position(), fmt::format("nested deeper than the limit of {} levels", max_json_depth));
    }
    keys_.emplace_back();
    return true;
  }
  bool close() {
    keys_.pop_back();
    return value_ended();
  }
  [[noreturn]] void fail(size_t at, std::string_view cause) const {
    refuse("{}, line {}: {}", name_, 1 + std::ranges::count(text_.substr(0, at), '\n'), cause);
  }

  std::string_view text_;
  std::string_view name_;
  std::istringstream stream_;
  std::vector<std::unordered_set<std::string>> keys_;
  size_t last_end_ = 0;
};

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

Json parse_json(std::string_view text, std::string_view name) {
  SyntaxCheck(text, name).run();
  std::istringstream stream{std::string(text)};
  return Json::parse(stream, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

std::string json_string(std::string_view text) { return dump(Json(text)); }

std::string json_excerpt(const Json& value) { return shortened(dump(value), 60); }

}  // namespace heed
