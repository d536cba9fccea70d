#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace heed {

/// Lets a restarted server take its port again at once, while a second live server is still refused.
void reuse_address(int socket);

/// Lets as many connections wait on a listening socket as the system allows.
void lengthen_backlog(int socket);

/// Finds this process's socket that is connected to a numeric address and port. A connection that was reset has none.
std::optional<int> find_connection(const std::string& address, int port);

/// Tells whether the other side has closed the connection, or its sending half.
bool has_hung_up(int socket);

/// Ends the output, and drops input until the other side closes or the time is up. Closing a socket with unread input
/// resets the connection, which can wipe out an answer that is on its way.
void linger(int socket, std::chrono::milliseconds timeout);

}  // namespace heed
