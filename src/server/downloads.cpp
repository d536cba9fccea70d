#include "server/downloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace heed {
namespace {

/// An empty file takes some memory too.
size_t cost_of(const TranslatedFile& file) { return file.content.capacity() + 1024; }

bool is_plain(char byte) {
  return (byte >= '0' && byte <= '9') || (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z') || byte == '.' ||
         byte == '_' || byte == '-';
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char byte : text)
    encoded += is_plain(byte) ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  return encoded;
}

}  // namespace

std::string Downloads::add(TranslatedFile file) {
  std::random_device entropy;
  std::string token = fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
  std::string address = token + '.' + percent_encoded(file.name);
  const std::scoped_lock lock(mutex_);
  for (used_ += cost_of(file); used_ > room_ && !entries_.empty(); entries_.pop_front())
    used_ -= cost_of(entries_.front().file);
  entries_.push_back({std::move(token), std::chrono::steady_clock::now() + lifetime_, std::move(file)});
  return address;
}

HttpResponse Downloads::fetch(std::string_view address) {
  drop_expired();
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find(entries_, address.substr(0, address.find('.')), &Entry::token);
  if (entry == entries_.end()) throw HttpError(404, "there is no such file, or it has expired; upload it again");
  std::string plain = entry->file.name;
  std::ranges::replace_if(plain, std::not_fn(is_plain), '_');
  // As an attachment of no known type, a user's page cannot run in the server's name.
  return {.content = entry->file.content,
          .type = "application/octet-stream",
          .headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}\"; filename*=UTF-8''{}", plain,
                                                          percent_encoded(entry->file.name))},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Cache-Control", "no-store"}}};
}

void Downloads::drop_expired() {
  const std::scoped_lock lock(mutex_);
  for (; !entries_.empty() && entries_.front().expiry <= std::chrono::steady_clock::now(); entries_.pop_front())
    used_ -= cost_of(entries_.front().file);
}

}  // namespace heed
