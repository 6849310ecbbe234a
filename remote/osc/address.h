// From "HOST:PORT" to a UDP socket.
#ifndef COLLAPARTE_REMOTE_OSC_ADDRESS_H
#define COLLAPARTE_REMOTE_OSC_ADDRESS_H

#include <stdbool.h>

enum {
  CP_OSC_MAX_HOST_BYTES = 256,
};

typedef struct {
  char host[CP_OSC_MAX_HOST_BYTES];
  char port[sizeof "65535"];
} CpOscAddress;

typedef struct {
  const char* cause; ///< NULL if there is no fault
  bool may_pass;     ///< The network or its name server is away
} CpOscFault;

/// Reads "HOST:PORT" or "[HOST]:PORT". Returns false if it is malformed.
bool cp_osc_address_parse(const char* text, CpOscAddress* address);

/// Opens a socket that never blocks, and sends to the address or else listens on it. Resolving the
/// name can take long.
CpOscFault cp_osc_address_open(const CpOscAddress* address, bool listens, int* descriptor);

#endif
