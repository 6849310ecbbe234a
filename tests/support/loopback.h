// A socket for the program under test to send to.
#ifndef COLLAPARTE_TESTS_SUPPORT_LOOPBACK_H
#define COLLAPARTE_TESTS_SUPPORT_LOOPBACK_H

#include "tests/support/require.h"

#include <arpa/inet.h>

/// Returns a UDP socket on a free port of 127.0.0.1, which never blocks.
static inline int cp_open_loopback(int* port) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  cp_require(descriptor >= 0 && !bind(descriptor, (struct sockaddr*)&address, size) &&
                 !getsockname(descriptor, (struct sockaddr*)&address, &size),
             "cannot listen on loopback");
  *port = ntohs(address.sin_port);
  return descriptor;
}

#endif
