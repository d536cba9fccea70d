#pragma once

namespace heed {

/// Lets a restarted server take its port again at once, while a second live server is still refused.
void reuse_address(int socket);

/// Lets as many connections wait on a listening socket as the system allows.
void lengthen_backlog(int socket);

}  // namespace heed
