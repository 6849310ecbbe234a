#include "jack_client/connection.h"

#include "base/error.h"
#include "jack_client/graph.h"

enum {
  POLLS_TO_HANG = 15, // Longer than any period
};

static const char* const OUTPUT_NAMES[CP_N_OUTPUTS] = {"clock", "accompaniment", "cues"};
static const char* const SOUND_NAMES[] = {"out_left", "out_right"};

static int on_xrun(void* data) {
  CpConnection* const connection = data;
  connection->n_xruns += 1;
  return 0;
}

static void on_shutdown(void* data) {
  CpConnection* const connection = data;
  connection->is_shut_down = true;
}

static void on_freewheel(int is_starting, void* data) {
  CpConnection* const connection = data;
  connection->process->is_freewheeling = is_starting;
  connection->has_freewheeled = true;
}

static int on_rate(jack_nframes_t rate, void* data) {
  CpConnection* const connection = data;
  return cp_timeline_set_rate(&connection->process->timeline, rate) ? 0 : -1;
}

CpStatus cp_connection_join(CpConnection* connection, CpError* error) {
  connection->is_shut_down = connection->process->is_freewheeling = false;
  const CpStatus status = cp_graph_join(connection->name, &connection->process->client, error);
  if (status != CP_OK) {
    return status;
  }
  jack_client_t* const client = connection->process->client;
  if (on_rate(jack_get_sample_rate(client), connection) != 0) {
    return CP_OUT_OF_MEMORY(error);
  }
  jack_set_sample_rate_callback(client, on_rate, connection);
  jack_set_freewheel_callback(client, on_freewheel, connection);
  jack_set_xrun_callback(client, on_xrun, connection);
  jack_on_shutdown(client, on_shutdown, connection);
  return CP_OK;
}

static void take_transport(const CpConnection* connection) {
  if (connection->is_timebase_master) {
    CpTransport* const transport = &connection->process->transport;
    cp_transport_attach(transport, connection->process->client);
    transport->is_deposed =
        jack_set_timebase_callback(transport->client, true, cp_transport_publish, transport) != 0;
  }
}

static CpStatus start(const CpConnection* connection, CpError* error) {
  CpProcess* const process = connection->process;
  CpStatus status = cp_graph_add_port(process->client, "in", JACK_DEFAULT_AUDIO_TYPE,
                                      JackPortIsInput | JackPortIsTerminal, &process->input, error);
  if (status == CP_OK) {
    status = cp_graph_add_port(process->client, "midi_in", JACK_DEFAULT_MIDI_TYPE,
                               JackPortIsInput | JackPortIsTerminal, &process->midi_input, error);
  }
  const int n_outputs = connection->has_cue_port ? CP_N_OUTPUTS : CP_OUTPUT_CUES;
  for (int i = 0; status == CP_OK && i < n_outputs; ++i) {
    status = cp_graph_add_port(process->client, OUTPUT_NAMES[i], JACK_DEFAULT_MIDI_TYPE,
                               JackPortIsOutput | JackPortIsTerminal, &process->outputs[i], error);
  }
  for (int side = 0; status == CP_OK && side < 2 && connection->has_sound_ports; ++side) {
    status = cp_graph_add_port(process->client, SOUND_NAMES[side], JACK_DEFAULT_AUDIO_TYPE,
                               JackPortIsOutput | JackPortIsTerminal, &process->sound[side], error);
  }
  return status ? status : cp_graph_activate(process->client, cp_process, process, error);
}

CpStatus cp_connection_open(CpConnection* connection, CpError* error) {
  take_transport(connection);
  return start(connection, error);
}

static void leave(const CpConnection* connection) {
  if (connection->process->client) {
    jack_client_close(connection->process->client);
    connection->process->client = NULL;
  }
}

void cp_connection_poll(CpConnection* connection) {
  CpProcess* const process = connection->process;
  if (process->client && connection->is_shut_down) {
    leave(connection);
    cp_process_interrupt(process);
  }
  if (atomic_exchange(&process->has_run, false) || !process->client) {
    connection->n_idle_polls = 0;
  } else if (++connection->n_idle_polls == POLLS_TO_HANG) {
    process->was_away = true;
    cp_engine_stalled(process->engine); // OSC needs no server to stop its receivers
  }
  // Freewheeling cuts off the hardware, which then misses Stop.
  if (atomic_exchange(&connection->has_freewheeled, false) || process->is_freewheeling ||
      !process->client) {
    cp_reconnection_lose_all(&connection->reconnection);
    return;
  }
  cp_reconnection_poll(&connection->reconnection, process->client, &process->input);
  cp_reconnection_poll(&connection->reconnection, process->client, &process->midi_input);
  for (int side = 0; side < 2 && process->sound[side]; ++side) {
    cp_reconnection_poll(&connection->reconnection, process->client, &process->sound[side]);
  }
  for (int i = 0; i < CP_N_OUTPUTS && process->outputs[i]; ++i) {
    if (cp_reconnection_poll(&connection->reconnection, process->client, &process->outputs[i])) {
      cp_engine_connected(process->engine, (CpOutput)i);
    }
  }
}

CpServerState cp_connection_state(const CpConnection* connection) {
  if (!connection->process->client) {
    return CP_SERVER_IS_GONE;
  }
  if (connection->n_idle_polls >= POLLS_TO_HANG) {
    return CP_SERVER_HANGS;
  }
  return connection->process->is_freewheeling ? CP_SERVER_FREEWHEELS : CP_SERVER_RUNS;
}

static void close_probe(CpConnection* connection) {
  if (connection->probe) {
    jack_client_close(connection->probe);
    connection->probe = NULL;
  }
}

// A new server lets in all who wait for it at once. If one of them, such as jack_wait, leaves while
// a client opens, jack2 fails to tell that client, which then never wakes the next to take that
// place in the graph. So the first client only finds the server, and the real one comes later.
bool cp_connection_rejoin(CpConnection* connection) {
  if (!connection->probe) {
    (void)cp_graph_join(connection->name, &connection->probe, NULL);
    return false;
  }
  close_probe(connection);
  if (cp_connection_join(connection, NULL) == CP_OK) {
    take_transport(connection); // Another master is no reason to stop
    if (start(connection, NULL) == CP_OK) {
      return true;
    }
  }
  leave(connection);
  return false;
}

void cp_connection_leave(CpConnection* connection) {
  close_probe(connection);
  leave(connection);
  cp_reconnection_lose_all(&connection->reconnection);
}

void cp_connection_close(CpConnection* connection) {
  cp_connection_leave(connection);
  cp_reconnection_clear(&connection->reconnection);
}
