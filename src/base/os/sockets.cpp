#include "base/os/sockets.hpp"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace heed {
namespace {

bool is_connected_to(int socket, const std::string& address, const std::string& port) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* peer = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> service{};
  return getpeername(socket, peer, &size) == 0 &&
         getnameinfo(peer, size, host.data(), host.size(), service.data(), service.size(),
                     NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
         host.data() == address && service.data() == port;
}

bool has_event(int socket, decltype(pollfd::events) event, std::chrono::milliseconds timeout) {
  pollfd watched{.fd = socket, .events = event};
  return poll(&watched, 1, static_cast<int>(timeout.count())) > 0;
}

}  // namespace

void reuse_address(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

void lengthen_backlog(int socket) { listen(socket, SOMAXCONN); }

std::optional<int> find_connection(const std::string& address, int port) {
  // The system gives out the lowest free descriptor, so the search is short.
  constexpr int most_descriptors = 1 << 16;
  const std::string service = std::to_string(port);
  for (int socket = 0; socket < most_descriptors; ++socket) {
    if (is_connected_to(socket, address, service)) return socket;
  }
  return std::nullopt;
}

bool has_hung_up(int socket) { return has_event(socket, POLLRDHUP, {}); }

void linger(int socket, std::chrono::milliseconds timeout) {
  shutdown(socket, SHUT_WR);
  const auto end = std::chrono::steady_clock::now() + timeout;
  std::array<char, 16384> dropped{};
  while (has_event(socket, POLLIN, timeout) && recv(socket, dropped.data(), dropped.size(), 0) > 0) {
    if (std::chrono::steady_clock::now() >= end) return;
  }
}

}  // namespace heed
