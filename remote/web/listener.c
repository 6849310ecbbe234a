#include "remote/web/listener.h"

#include "base/error.h"
#include "remote/osc/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <unistd.h>

#define USUAL_PORT "8470"

/// Returns NULL, or why it cannot.
static const char* listen_on(const char* host, const char* port, int* listener) {
  const struct addrinfo hints = {.ai_family = strchr(host, ':') ? AF_INET6 : AF_INET,
                                 .ai_socktype = SOCK_STREAM};
  struct addrinfo* choice = NULL;
  const int failure = getaddrinfo(host, port, &hints, &choice);
  if (failure) {
    return gai_strerror(failure);
  }
  *listener = socket(choice->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  const char* fault = NULL;
  if (*listener < 0 || bind(*listener, choice->ai_addr, choice->ai_addrlen) ||
      listen(*listener, SOMAXCONN)) {
    fault = strerror(errno);
    close(*listener);
  }
  freeaddrinfo(choice);
  return fault;
}

/// This machine's address on a network that has devices on it, unlike an idle bridge or a tunnel.
static void find_own_host(char host[INET6_ADDRSTRLEN]) {
  const unsigned wanted = IFF_RUNNING | IFF_BROADCAST;
  struct in_addr found = {htonl(INADDR_LOOPBACK)};
  struct ifaddrs* interfaces = NULL;
  for (const struct ifaddrs* each = getifaddrs(&interfaces) ? NULL : interfaces; each;
       each = each->ifa_next) {
    if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
        (each->ifa_flags & wanted) == wanted) {
      found = ((const struct sockaddr_in*)each->ifa_addr)->sin_addr;
      break;
    }
  }
  freeifaddrs(interfaces);
  inet_ntop(AF_INET, &found, host, INET6_ADDRSTRLEN);
}

static void describe(CpListener* listener) {
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  char host[INET6_ADDRSTRLEN] = "";
  char port[sizeof "65535"] = "";
  getsockname(listener->socket, (struct sockaddr*)&address, &size);
  getnameinfo((struct sockaddr*)&address, size, host, sizeof host, port, sizeof port,
              NI_NUMERICHOST | NI_NUMERICSERV);
  if (strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0) {
    find_own_host(host);
  }
  snprintf(listener->authority, sizeof listener->authority, strchr(host, ':') ? "[%s]:%s" : "%s:%s",
           host, port);
  listener->is_on_network = strncmp(host, "127.", strlen("127.")) != 0 && strcmp(host, "::1") != 0;
}

CpStatus cp_listener_open(const char* endpoint, CpListener* listener, CpError* error) {
  const char* const colon = strrchr(endpoint, ':');
  const bool takes_any_port = strcmp(colon ? colon + 1 : endpoint, "0") == 0;
  char whole[2 * CP_OSC_MAX_HOST_BYTES];
  snprintf(whole, sizeof whole, "%s%s%s", colon ? "" : "127.0.0.1:", endpoint,
           takes_any_port ? USUAL_PORT : "");
  CpOscAddress address;
  if (!cp_osc_address_parse(whole, &address)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the stand's port '%s' must be a number up to 65535, alone or after an address, "
                   "such as " USUAL_PORT " or 0.0.0.0:" USUAL_PORT,
                   endpoint);
  }
  const char* fault = listen_on(address.host, address.port, &listener->socket);
  if (fault && takes_any_port) {
    fault = listen_on(address.host, "0", &listener->socket);
  }
  if (fault) {
    return CP_FAIL(error, CP_ERR_IO, "cannot serve the stand on %s: %s", endpoint, fault);
  }
  describe(listener);
  return CP_OK;
}
