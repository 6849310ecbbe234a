#include "jack_client/host.h"

#include "base/error.h"
#include "jack_client/graph.h"

#include <jack/thread.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  // One may be under way. Stop leaves in the next, and a feedback path or an asynchronous driver
  // takes it up later still.
  CYCLES_TO_DELIVER = 4,
  CYCLES_TO_BE_ASKED = 8,  // A master is asked in its first
  MAX_DELIVERY_MS = 3000,  // In case the server hangs
  TRANSPORT_EVENTS = 4096, // Each of the clock's in the longest xrun
  ATTEMPTS_TO_RETURN = 10, // It takes two at least
};

struct CpHost {
  CpConnection connection;
  CpProcess process;
  bool is_open;
};

CpStatus cp_host_new(const char* name, CpHost** host, CpError* error) {
  CpHost* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->connection = (CpConnection){.name = name, .process = &self->process};
  const CpStatus status = cp_connection_join(&self->connection, error);
  if (status) {
    cp_host_free(self);
    return status;
  }
  *host = self;
  return CP_OK;
}

void cp_host_leave(CpHost* host) {
  if (!host) {
    return;
  }
  if (host->is_open) {
    cp_host_command_and_wait(host, CP_COMMAND_FINISH);
  }
  host->is_open = false;
  cp_connection_leave(&host->connection);
}

void cp_host_free(CpHost* host) {
  if (!host) {
    return;
  }
  cp_host_leave(host);
  cp_connection_close(&host->connection);
  cp_timeline_clear(&host->process.timeline);
  free(host);
}

void cp_host_fit(const CpHost* host, CpEngineOptions* options) {
  options->follower.sample_rate = (int)host->process.timeline.sample_rate;
  options->max_frames = CP_MAX_PERIOD_FRAMES;
  options->priority = jack_client_real_time_priority(host->process.client) - 1;
}

static CpStatus add_transport(CpProcess* process, const CpHostOptions* options, CpError* error) {
  CpTransport* const transport = &process->transport;
  *transport = (CpTransport){.scores = options->repertoire->scores, .unit = options->bpm_unit};
  cp_transport_locate(transport, 0, options->from_quarter);
  const CpSubscriptionOptions events = {sizeof events, CP_EVENT_CLOCK | CP_EVENT_COMMAND,
                                        .capacity = TRANSPORT_EVENTS};
  return cp_engine_subscribe(process->engine, &events, &transport->events, error);
}

/// PipeWire lets a second client believe that it is the master, but never asks it for the place.
static CpStatus check_timebase(CpProcess* process, CpError* error) {
  const CpTransport* const transport = &process->transport;
  process->unsettled_cycles = CYCLES_TO_BE_ASKED;
  for (int waited_ms = 0; waited_ms < MAX_DELIVERY_MS && !transport->was_asked; ++waited_ms) {
    if (transport->is_deposed || process->unsettled_cycles == 0) {
      return CP_FAIL(error, CP_ERR_IO,
                     "another JACK client is the timebase master; turn that off in its settings "
                     "(it may be called 'time master'), or leave out --timebase");
    }
    usleep(1000);
  }
  return CP_OK;
}

CpStatus cp_host_open(CpHost* host, CpEngine* engine, const CpHostOptions* options,
                      CpError* error) {
  host->process.engine = engine;
  host->connection.has_cue_port = options->has_cue_port;
  host->connection.has_sound_ports = options->has_sound_ports;
  host->connection.is_timebase_master = options->is_timebase_master;
  CpStatus status =
      options->is_timebase_master ? add_transport(&host->process, options, error) : CP_OK;
  if (status == CP_OK) {
    status = cp_connection_open(&host->connection, error);
  }
  if (status == CP_OK && options->is_timebase_master) {
    status = check_timebase(&host->process, error);
  }
  host->is_open = status == CP_OK;
  return status;
}

CpStatus cp_host_return(CpHost* host, CpEngine* engine, const CpHostOptions* options,
                        CpError* error) {
  CpProcess* const process = &host->process;
  process->engine = engine;
  process->cycle_s = 0;
  (void)cp_timeline_break(&process->timeline);
  const CpStatus status =
      options->is_timebase_master ? add_transport(process, options, error) : CP_OK;
  host->is_open = status == CP_OK;
  for (int i = 0; host->is_open && !process->client && i < ATTEMPTS_TO_RETURN; ++i) {
    (void)cp_host_rejoin(host);
  }
  return status;
}

CpStatus cp_host_listen_to(CpHost* host, const char* port, CpError* error) {
  const CpProcess* const process = &host->process;
  return cp_graph_connect_named(
      process->client, (jack_port_t* const[]){process->input, process->midi_input}, 2, port, error);
}

CpStatus cp_host_send_to(CpHost* host, CpOutput output, const char* port, CpError* error) {
  return cp_graph_connect_named(host->process.client, &host->process.outputs[output], 1, port,
                                error);
}

CpStatus cp_host_play_on(CpHost* host, const char* const* ports, size_t n_ports, CpError* error) {
  CpStatus status = CP_OK;
  for (size_t i = 0; status == CP_OK && i < (n_ports == 1 ? 2 : n_ports); ++i) {
    status = cp_graph_connect_named(host->process.client, &host->process.sound[i % 2], 1,
                                    ports[i % n_ports], error);
  }
  return status;
}

static void report_latencies(CpProcess* process, double offset_s) {
  const double rate = process->timeline.server_rate;
  jack_port_t* const input =
      jack_port_connected(process->midi_input) ? process->midi_input : process->input;
  CpLatencies latencies = {sizeof latencies,
                           .input_s = cp_graph_latency_frames(input, JackCaptureLatency) / rate +
                                      offset_s};
  for (int i = 0; i < CP_N_OUTPUTS && process->outputs[i]; ++i) {
    latencies.midi_s[i] = cp_graph_latency_frames(process->outputs[i], JackPlaybackLatency) / rate;
  }
  for (int side = 0; side < 2 && process->sound[side]; ++side) {
    latencies.audio_s =
        fmax(latencies.audio_s,
             cp_graph_latency_frames(process->sound[side], JackPlaybackLatency) / rate);
  }
  // The transport has no port. Its clients are taken to play straight to the speakers.
  if (process->transport.client) {
    latencies.phase_s = cp_graph_speaker_latency_frames(process->client) / rate;
  }
  process->transport.delay_frames =
      (jack_nframes_t)lround(cp_engine_set_latencies(process->engine, &latencies) * rate);
}

void cp_host_poll(CpHost* host, double offset_s) {
  cp_connection_poll(&host->connection);
  if (host->process.client) {
    report_latencies(&host->process, offset_s);
  }
}

bool cp_host_rejoin(CpHost* host) {
  return cp_connection_rejoin(&host->connection);
}

void cp_host_command_and_wait(CpHost* host, CpCommandKind kind) {
  bool is_given = false;
  for (int waited_ms = 0; waited_ms < MAX_DELIVERY_MS; ++waited_ms) {
    if (!is_given) {
      is_given = cp_engine_command(host->process.engine, &(CpCommand){.kind = kind});
      host->process.unsettled_cycles = CYCLES_TO_DELIVER;
    } else if (host->process.unsettled_cycles == 0) {
      return;
    }
    if (!host->process.client || host->connection.is_shut_down) {
      return;
    }
    usleep(1000);
  }
}

CpHostStatus cp_host_status(const CpHost* host) {
  const CpProcess* const process = &host->process;
  return (CpHostStatus){
      .server = cp_connection_state(&host->connection),
      .server_rate = (int)process->timeline.server_rate,
      .n_xruns = host->connection.n_xruns,
      .has_input = process->client && jack_port_connected(process->input) > 0,
      .has_midi_input = process->client && jack_port_connected(process->midi_input) > 0,
      .is_deposed = process->transport.is_deposed,
      .lost_port = cp_reconnection_missing_port(&host->connection.reconnection),
  };
}
