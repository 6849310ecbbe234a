// The stage's JACK client, which is all that is replaced when the server goes and comes back.
#ifndef COLLAPARTE_JACK_CLIENT_LINK_H
#define COLLAPARTE_JACK_CLIENT_LINK_H

#include "jack_client/patchbay.h"
#include "jack_client/process.h"

typedef enum {
  CP_SERVER_RUNS,
  CP_SERVER_FREEWHEELS,
  CP_SERVER_HANGS, ///< As it may when the sound card is unplugged
  CP_SERVER_IS_GONE,
} CpServerState;

/// Set the first two fields, and the next two before cp_link_open().
typedef struct {
  const char* name;
  CpProcess* process; ///< Its `client` is NULL while there is no server
  bool has_cue_port;
  bool is_timebase_master;

  CpPatchbay patchbay;
  jack_client_t* scout; ///< Has found a new server
  int n_idle_tendings;  ///< Since the last cycle
  atomic_uint n_xruns;
  atomic_bool is_shut_down;
  atomic_bool has_freewheeled; ///< Since the last tending
} CpLink;

/// Joins the server, with no ports yet.
CpStatus cp_link_join(CpLink* link, CpError* error);

/// Opens the ports, and starts the process callback.
CpStatus cp_link_open(CpLink* link, CpError* error);

/// Keeps up the connections, and leaves a server that has gone. Call it about ten times a second.
void cp_link_tend(CpLink* link);

CpServerState cp_link_state(const CpLink* link);

/// Call it after each tending while the server is gone. It returns true once it has joined another
/// and opened.
bool cp_link_rejoin(CpLink* link);

void cp_link_close(CpLink* link);

#endif
