#include "jack_client/link.h"

#include "base/error.h"
#include "jack_client/graph.h"

enum {
  TENDINGS_TO_HANG = 15, // Longer than any period
};

static const char* const OUTLET_NAMES[CP_N_OUTLETS] = {"clock", "accompaniment", "cues"};

static int on_xrun(void* data) {
  CpLink* const link = data;
  link->n_xruns += 1;
  return 0;
}

static void on_shutdown(void* data) {
  CpLink* const link = data;
  link->is_shut_down = true;
}

static void on_freewheel(int is_starting, void* data) {
  CpLink* const link = data;
  link->process->is_freewheeling = is_starting;
  link->has_freewheeled = true;
}

static int on_rate(jack_nframes_t rate, void* data) {
  CpLink* const link = data;
  return cp_timeline_set_rate(&link->process->timeline, rate) ? 0 : -1;
}

CpStatus cp_link_join(CpLink* link, CpError* error) {
  link->is_shut_down = link->process->is_freewheeling = false;
  const CpStatus status = cp_graph_join(link->name, &link->process->client, error);
  if (status != CP_OK) {
    return status;
  }
  jack_client_t* const client = link->process->client;
  if (on_rate(jack_get_sample_rate(client), link) != 0) {
    return CP_OUT_OF_MEMORY(error);
  }
  jack_set_sample_rate_callback(client, on_rate, link);
  jack_set_freewheel_callback(client, on_freewheel, link);
  jack_set_xrun_callback(client, on_xrun, link);
  jack_on_shutdown(client, on_shutdown, link);
  return CP_OK;
}

static CpStatus take_transport(const CpLink* link, CpError* error) {
  if (!link->is_timebase_master) {
    return CP_OK;
  }
  CpTransport* const transport = &link->process->transport;
  cp_transport_attach(transport, link->process->client);
  const CpStatus status =
      cp_graph_take_timebase(transport->client, cp_transport_publish, transport, error);
  transport->is_deposed = status != CP_OK;
  return status;
}

static CpStatus start(const CpLink* link, CpError* error) {
  CpProcess* const process = link->process;
  CpStatus status = cp_graph_add_port(process->client, "in", JACK_DEFAULT_AUDIO_TYPE,
                                      JackPortIsInput | JackPortIsTerminal, &process->input, error);
  const int n_outlets = link->has_cue_port ? CP_N_OUTLETS : CP_OUTLET_CUES;
  for (int i = 0; status == CP_OK && i < n_outlets; ++i) {
    status =
        cp_graph_add_port(process->client, OUTLET_NAMES[i], JACK_DEFAULT_MIDI_TYPE,
                          JackPortIsOutput | JackPortIsTerminal, &process->outlets[i].port, error);
  }
  return status ? status : cp_graph_activate(process->client, cp_process, process, error);
}

CpStatus cp_link_open(CpLink* link, CpError* error) {
  const CpStatus status = take_transport(link, error);
  return status ? status : start(link, error);
}

static void leave(const CpLink* link) {
  if (link->process->client) {
    jack_client_close(link->process->client);
    link->process->client = NULL;
  }
}

void cp_link_tend(CpLink* link) {
  CpProcess* const process = link->process;
  if (process->client && link->is_shut_down) {
    leave(link);
    cp_process_interrupt(process);
  }
  if (atomic_exchange(&process->has_run, false) || !process->client) {
    link->n_idle_tendings = 0;
  } else if (++link->n_idle_tendings == TENDINGS_TO_HANG) {
    cp_worker_interrupt(process->worker); // OSC needs no server to stop its receivers
  }
  // Freewheeling cuts off the hardware, which then misses Stop.
  if (atomic_exchange(&link->has_freewheeled, false) || process->is_freewheeling ||
      !process->client) {
    cp_patchbay_lose_all(&link->patchbay);
    return;
  }
  cp_patchbay_tend(&link->patchbay, process->client, &process->input);
  for (int i = 0; i < CP_N_OUTLETS && process->outlets[i].port; ++i) {
    if (cp_patchbay_tend(&link->patchbay, process->client, &process->outlets[i].port)) {
      process->outlets[i].was_cut_off = true;
    }
  }
}

CpServerState cp_link_state(const CpLink* link) {
  if (!link->process->client) {
    return CP_SERVER_IS_GONE;
  }
  if (link->n_idle_tendings >= TENDINGS_TO_HANG) {
    return CP_SERVER_HANGS;
  }
  return link->process->is_freewheeling ? CP_SERVER_FREEWHEELS : CP_SERVER_RUNS;
}

static void dismiss_scout(CpLink* link) {
  if (link->scout) {
    jack_client_close(link->scout);
    link->scout = NULL;
  }
}

// A new server lets in all who wait for it at once. If one of them, such as jack_wait, leaves while
// a client opens, jack2 fails to tell that client, which then never wakes the next to take that
// place in the graph. So the first client only finds the server, and the real one comes later.
bool cp_link_rejoin(CpLink* link) {
  if (!link->scout) {
    (void)cp_graph_join(link->name, &link->scout, NULL);
    return false;
  }
  dismiss_scout(link);
  if (cp_link_join(link, NULL) == CP_OK) {
    (void)take_transport(link, NULL); // Another master is no reason to end the show
    if (start(link, NULL) == CP_OK) {
      return true;
    }
  }
  leave(link);
  return false;
}

void cp_link_close(CpLink* link) {
  dismiss_scout(link);
  leave(link);
  cp_patchbay_clear(&link->patchbay);
}
