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

/// Opens a socket that sends to an address, or else listens on it. Returns what failed, or NULL.
static const char* open_socket(const char* host, const char* port, bool listens, int* descriptor) {
  const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
  struct addrinfo* addresses = NULL;
  const int failure = getaddrinfo(host, port, &hints, &addresses);
  if (failure || !addresses) {
    return gai_strerror(failure);
  }
  const struct addrinfo* const address = prefer_ipv4(addresses);
  *descriptor = socket(address->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const char* fault = *descriptor < 0 ? strerror(errno) : NULL;
  if (!fault && (listens ? bind : connect)(*descriptor, address->ai_addr, address->ai_addrlen)) {
    fault = strerror(errno);
    close(*descriptor);
  }
  freeaddrinfo(addresses);
  return fault;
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
  const char* const fault = open_socket(host, port, false, &sockets->descriptors[sockets->count]);
  sockets->count += !fault;
  return fault ? CP_FAIL(error, CP_ERR_IO, "OSC destination '%s': %s", destination, fault) : CP_OK;
}

CpStatus cp_osc_socket_bind(const char* endpoint, int* descriptor, CpError* error) {
  char whole[2 * MAX_HOST_BYTES];
  snprintf(whole, sizeof whole, "%s%s", strchr(endpoint, ':') ? "" : "127.0.0.1:", endpoint);
  char host[MAX_HOST_BYTES];
  const char* const port = split_destination(whole, host);
  if (!port) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the OSC control port '%s' must be a number from 1 to 65535, alone or after an "
                   "address, such as 9001 or 192.168.1.5:9001",
                   endpoint);
  }
  const char* const fault = open_socket(host, port, true, descriptor);
  return fault ? CP_FAIL(error, CP_ERR_IO, "cannot listen for OSC on %s: %s", whole, fault) : CP_OK;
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
