// The stand's listening socket, and the address at which a browser finds it.
#ifndef COLLAPARTE_REMOTE_WEB_LISTENER_H
#define COLLAPARTE_REMOTE_WEB_LISTENER_H

#include "collaparte/status.h"

#include <netinet/in.h>
#include <stdbool.h>

typedef struct {
  int socket;
  char authority[INET6_ADDRSTRLEN + sizeof "[]:65535"]; ///< Such as 192.168.1.5:8470
  bool is_on_network;                                   ///< Other devices can reach that
} CpListener;

/// Listens on "[ADDRESS:]PORT". With no address, only this machine can reach it. Port 0 is 8470 if
/// that is free, since a browser keeps its settings by port, and otherwise any.
CpStatus cp_listener_open(const char* endpoint, CpListener* listener, CpError* error);

#endif
