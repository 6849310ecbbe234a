// The connection to a JACK server: the client, which is all that is replaced when the server goes
// and comes back.
#ifndef COLLAPARTE_JACK_CLIENT_CONNECTION_H
#define COLLAPARTE_JACK_CLIENT_CONNECTION_H

#include "jack_client/process.h"
#include "jack_client/reconnection.h"

typedef enum {
  CP_SERVER_RUNS,
  CP_SERVER_FREEWHEELS,
  CP_SERVER_HANGS, ///< As it may when the sound card is unplugged
  CP_SERVER_IS_GONE,
} CpServerState;

/// Set the first two fields, and the next three before cp_connection_open().
typedef struct {
  const char* name;
  CpProcess* process; ///< Its `client` is NULL while there is no server
  bool has_cue_port, has_sound_ports;
  bool is_timebase_master;

  CpReconnection reconnection;
  jack_client_t* probe; ///< Has found a new server
  int n_idle_polls;     ///< Since the last cycle
  atomic_uint n_xruns;
  atomic_bool is_shut_down;
  atomic_bool has_freewheeled; ///< Since the last poll
} CpConnection;

/// Joins the server, with no ports yet.
CpStatus cp_connection_join(CpConnection* connection, CpError* error);

/// Opens the ports, and starts the process callback.
CpStatus cp_connection_open(CpConnection* connection, CpError* error);

/// Keeps up the connections, and leaves a server that has gone. Call it about ten times a second.
void cp_connection_poll(CpConnection* connection);

CpServerState cp_connection_state(const CpConnection* connection);

/// Call it after each poll while the server is gone. It returns true once it has joined another
/// and opened.
bool cp_connection_rejoin(CpConnection* connection);

/// Leaves the server, but keeps in mind what was connected.
void cp_connection_leave(CpConnection* connection);

void cp_connection_close(CpConnection* connection);

#endif
