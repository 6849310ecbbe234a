#include "remote/osc/address.h"

#include <errno.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool cp_osc_address_parse(const char* text, CpOscAddress* address) {
  int port_at = 0;
  if (sscanf(text, "[%255[^]]]:%n", address->host, &port_at) != 1) {
    (void)sscanf(text, "%255[^:]:%n", address->host, &port_at);
  }
  const char* const port = text + port_at;
  const long number = strtol(port, NULL, 10);
  const bool is_number = port[strspn(port, "0123456789")] == '\0';
  snprintf(address->port, sizeof address->port, "%u", (uint16_t)number);
  return port_at > 0 && is_number && number >= 1 && number <= UINT16_MAX;
}

/// Most receivers listen on IPv4 alone, while "localhost" often resolves to IPv6 first.
static const struct addrinfo* prefer_ipv4(const struct addrinfo* choices) {
  for (const struct addrinfo* choice = choices; choice; choice = choice->ai_next) {
    if (choice->ai_family == AF_INET) {
      return choice;
    }
  }
  return choices;
}

CpOscFault cp_osc_address_open(const CpOscAddress* address, bool listens, int* descriptor) {
  const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
  struct addrinfo* choices = NULL;
  const int failure = getaddrinfo(address->host, address->port, &hints, &choices);
  if (failure || !choices) {
    return (CpOscFault){gai_strerror(failure), failure == EAI_AGAIN};
  }
  const struct addrinfo* const choice = prefer_ipv4(choices);
  CpOscFault fault = {0};
  *descriptor = socket(choice->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (*descriptor < 0 ||
      (listens ? bind : connect)(*descriptor, choice->ai_addr, choice->ai_addrlen)) {
    fault = (CpOscFault){strerror(errno), errno == ENETUNREACH || errno == EHOSTUNREACH};
  }
  if (fault.cause && *descriptor >= 0) {
    close(*descriptor);
  }
  freeaddrinfo(choices);
  return fault;
}
