// liblo encodes the messages. The sockets are our own, because liblo's resolve names while sending.
#include "remote/osc/sockets.h"

#include "base/error.h"
#include "remote/osc/lookup.h"

#include <errno.h>
#include <lo/lo.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// How long start-up waits for destinations that can be done without.
static const int PATIENCE_MS = 500;

struct CpOscSockets {
  size_t count;
  CpOscLookup* lookups[];
};

static CpStatus add_destination(CpOscSockets* sockets, const char* destination, CpError* error) {
  CpOscAddress address;
  if (!cp_osc_address_parse(destination, &address)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "OSC destination '%s' must be HOST:PORT with a port from 1 to 65535, "
                   "such as localhost:9000",
                   destination);
  }
  if (!(sockets->lookups[sockets->count] = cp_osc_lookup_new(&address))) {
    return CP_OUT_OF_MEMORY(error);
  }
  sockets->count += 1;
  return CP_OK;
}

static CpStatus judge(const CpOscLookup* lookup, const char* destination, CpOnProblem* on_late,
                      CpError* error) {
  const CpOscFault* const fault = cp_osc_lookup_fault(lookup);
  if (cp_osc_lookup_descriptor(lookup) >= 0) {
    return CP_OK;
  }
  const char* const cause = fault ? fault->cause : "its name is slow to resolve";
  if (!on_late || (fault && !fault->may_pass)) {
    return CP_FAIL(error, CP_ERR_IO, "OSC destination '%s': %s", destination, cause);
  }
  CpError news;
  cp_explain(&news, "OSC destination '%s' gets nothing until it is found: %s", destination, cause);
  on_late(news.message);
  return CP_OK;
}

static CpStatus await_lookups(const CpOscSockets* sockets, const char* const* destinations,
                              CpOnProblem* on_late, CpError* error) {
  CpStatus status = CP_OK;
  int waited_ms = 0;
  for (size_t i = 0; status == CP_OK && i < sockets->count; ++i) {
    const CpOscLookup* const lookup = sockets->lookups[i];
    for (; cp_osc_lookup_descriptor(lookup) < 0 && !cp_osc_lookup_fault(lookup) &&
           (!on_late || waited_ms < PATIENCE_MS);
         ++waited_ms) {
      usleep(1000);
    }
    status = judge(lookup, destinations[i], on_late, error);
  }
  return status;
}

CpStatus cp_osc_sockets_new(const char* const* destinations, size_t n_destinations,
                            CpOnProblem* on_late, CpOscSockets** sockets, CpError* error) {
  CpOscSockets* const self = calloc(1, sizeof *self + n_destinations * sizeof(CpOscLookup*));
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpStatus status = CP_OK;
  for (size_t i = 0; status == CP_OK && i < n_destinations; ++i) {
    status = add_destination(self, destinations[i], error);
  }
  if (status == CP_OK) {
    status = await_lookups(self, destinations, on_late, error);
  }
  if (status != CP_OK) {
    cp_osc_sockets_free(self);
    return status;
  }
  *sockets = self;
  return CP_OK;
}

void cp_osc_sockets_free(CpOscSockets* sockets) {
  for (size_t i = 0; sockets && i < sockets->count; ++i) {
    cp_osc_lookup_free(sockets->lookups[i]);
  }
  free(sockets);
}

void cp_osc_sockets_send_packet(const CpOscSockets* sockets, const void* packet, size_t size) {
  for (size_t i = 0; i < sockets->count; ++i) {
    const int descriptor = cp_osc_lookup_descriptor(sockets->lookups[i]);
    // A receiver that is away must not stop the music. One that was away has left an error behind,
    // which would cost it this message.
    if (descriptor >= 0 && send(descriptor, packet, size, 0) < 0 && errno == ECONNREFUSED) {
      (void)send(descriptor, packet, size, 0);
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
