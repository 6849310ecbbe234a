// liblo encodes the messages. The sockets are our own, because liblo's resolve names while sending.
#include "io/osc_sockets.h"

#include "base/error.h"

#include <errno.h>
#include <lo/lo.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
  MAX_HOST_BYTES = 256,
};

struct CpOscSockets {
  size_t count;
  int descriptors[];
};

/// Splits "HOST:PORT" or "[HOST]:PORT". Returns the port, or NULL if it is malformed.
static const char* split_destination(const char* destination, char host[MAX_HOST_BYTES]) {
  int port_at = 0;
  if (sscanf(destination, "[%255[^]]]:%n", host, &port_at) != 1) {
    (void)sscanf(destination, "%255[^:]:%n", host, &port_at);
  }
  const char* const port = destination + port_at;
  const long number = strtol(port, NULL, 10);
  const bool is_number = port[strspn(port, "0123456789")] == '\0';
  return port_at > 0 && is_number && number >= 1 && number <= UINT16_MAX ? port : NULL;
}

/// Most receivers listen on IPv4 alone, while "localhost" often resolves to IPv6 first.
static const struct addrinfo* prefer_ipv4(const struct addrinfo* addresses) {
  for (const struct addrinfo* address = addresses; address; address = address->ai_next) {
    if (address->ai_family == AF_INET) {
      return address;
    }
  }
  return addresses;
}

static CpStatus add_destination(CpOscSockets* sockets, const char* destination, CpError* error) {
  char host[MAX_HOST_BYTES];
  const char* const port = split_destination(destination, host);
  if (!port) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "OSC destination '%s' must be HOST:PORT with a port from 1 to 65535, "
                   "such as localhost:9000",
                   destination);
  }
  const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
  struct addrinfo* addresses = NULL;
  const int failure = getaddrinfo(host, port, &hints, &addresses);
  if (failure || !addresses) {
    return CP_FAIL(error, CP_ERR_IO, "OSC destination '%s': %s", destination,
                   gai_strerror(failure));
  }
  const struct addrinfo* const address = prefer_ipv4(addresses);
  const int descriptor = socket(address->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  CpStatus status = CP_OK;
  if (descriptor >= 0) {
    sockets->descriptors[sockets->count++] = descriptor;
  }
  if (descriptor < 0 || connect(descriptor, address->ai_addr, address->ai_addrlen)) {
    status = CP_FAIL(error, CP_ERR_IO, "OSC destination '%s': %s", destination, strerror(errno));
  }
  freeaddrinfo(addresses);
  return status;
}

CpStatus cp_osc_sockets_new(const char* const* destinations, size_t n_destinations,
                            CpOscSockets** sockets, CpError* error) {
  CpOscSockets* const self = calloc(1, sizeof *self + n_destinations * sizeof *self->descriptors);
  if (!self) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for OSC");
  }
  for (size_t i = 0; i < n_destinations; ++i) {
    const CpStatus status = add_destination(self, destinations[i], error);
    if (status) {
      cp_osc_sockets_free(self);
      return status;
    }
  }
  *sockets = self;
  return CP_OK;
}

void cp_osc_sockets_free(CpOscSockets* sockets) {
  for (size_t i = 0; sockets && i < sockets->count; ++i) {
    close(sockets->descriptors[i]);
  }
  free(sockets);
}

void cp_osc_sockets_send_packet(const CpOscSockets* sockets, const void* packet, size_t size) {
  for (size_t i = 0; i < sockets->count; ++i) {
    // A receiver that is away must not stop the show. One that was away has left an error behind,
    // which would cost it this message.
    if (send(sockets->descriptors[i], packet, size, 0) < 0 && errno == ECONNREFUSED) {
      (void)send(sockets->descriptors[i], packet, size, 0);
    }
  }
}

void cp_osc_sockets_send(const CpOscSockets* sockets, const char* path, const char* types, ...) {
  lo_message message = sockets->count ? lo_message_new() : NULL;
  if (!message) {
    return;
  }
  va_list arguments;
  va_start(arguments, types);
  const int failure = lo_message_add_varargs(message, types, arguments);
  va_end(arguments);

  size_t size = 0;
  void* const packet = failure ? NULL : lo_message_serialise(message, path, NULL, &size);
  if (packet) {
    cp_osc_sockets_send_packet(sockets, packet, size);
  }
  free(packet);
  lo_message_free(message);
}
