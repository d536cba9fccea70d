#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

/// Refuses a request with an HTTP status. An InputError stands for status 400.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// Throws once nobody waits for a request's answer any more.
using WantedCheck = std::function<void()>;
/// Whatever waits in the server looks this often for a stop signal, or for a client that has left.
inline constexpr std::chrono::milliseconds glance(50);

/// Holds the parameters of LibreTranslate's /translate, in valid UTF-8.
struct TranslateRequest {
  std::vector<std::string> texts;
  /// If `q` was a list, the answer must be one too.
  bool is_list = false;
  std::string source;
  std::string target;
  std::string format;
  std::string api_key;
  int alternatives = 0;
  /// /suggest has this as `s`.
  std::string suggestion;
};

struct Upload {
  /// This is as the client gave it, and must never become a path.
  std::string name;
  std::string content;
};

using FormFields = std::multimap<std::string, std::string>;

/// Decodes a query string or a form's body. Every field is kept, and those of one name stay in their order. Time and
/// memory are in proportion to the text, which the caller limits.
FormFields parse_form(std::string_view text);

TranslateRequest request_from_form(const FormFields& fields);

/// Where the body and `query` both give a parameter, the body wins.
TranslateRequest request_from_json(std::string_view body, FormFields query);

}  // namespace heed
