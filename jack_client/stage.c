#include "jack_client/stage.h"

#include "base/error.h"
#include "jack_client/graph.h"
#include "jack_client/latency.h"

#include <stdlib.h>
#include <unistd.h>

enum {
  // One may be under way. Stop leaves in the next, and a feedback path or an asynchronous driver
  // takes it up later still.
  CYCLES_TO_DELIVER = 4,
  MAX_DELIVERY_MS = 3000, // In case the server hangs
  MAX_ORDERS = 64,
  MAX_QUEUED_MIDI = 8192,
};

static const char* const OUTLET_NAMES[CP_N_OUTLETS] = {"clock", "accompaniment", "cues"};

struct CpStage {
  CpProcess process;
  CpWorker worker;
  CpReporter reporter;
  CpScribe scribe;
  int sample_rate;
  bool active;
  atomic_uint n_xruns;
  atomic_bool server_gone;
};

static int on_xrun(void* data) {
  CpStage* const stage = data;
  stage->n_xruns += 1;
  return 0;
}

static void on_shutdown(void* data) {
  CpStage* const stage = data;
  stage->server_gone = true;
}

CpStatus cp_stage_new(const char* name, CpStage** stage, CpError* error) {
  CpStage* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the JACK client");
  }
  const CpStatus status = cp_graph_join(name, &self->process.client, error);
  if (status) {
    free(self);
    return status;
  }
  self->sample_rate = (int)jack_get_sample_rate(self->process.client);
  jack_set_xrun_callback(self->process.client, on_xrun, self);
  jack_on_shutdown(self->process.client, on_shutdown, self);
  *stage = self;
  return CP_OK;
}

void cp_stage_free(CpStage* stage) {
  if (!stage) {
    return;
  }
  if (stage->active) {
    cp_stage_order_and_wait(stage, &(CpIncident){.kind = CP_INCIDENT_FINISH});
  }
  // Each of these feeds those after it, so they end in this order.
  jack_client_close(stage->process.client);
  cp_worker_stop(&stage->worker);
  cp_reporter_stop(&stage->reporter);
  cp_scribe_stop(&stage->scribe);
  cp_ring_clear(&stage->process.orders);
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    cp_ring_clear(&stage->process.outlets[i].queue);
  }
  free(stage);
}

int cp_stage_sample_rate(const CpStage* stage) {
  return stage->sample_rate;
}

static CpStatus start_threads(CpStage* stage, const CpCast* cast, CpOsc* osc, CpError* error) {
  const int rate = stage->sample_rate;
  CpStatus status = cp_reporter_start(&stage->reporter, osc, rate, error);
  if (status == CP_OK) {
    status = cp_scribe_start(&stage->scribe, cast->recorder, rate, error);
  }
  if (status == CP_OK) {
    status = cp_worker_start(&stage->worker, cast->follower, rate, &stage->reporter, &stage->scribe,
                             error);
  }
  return status;
}

static CpStatus open_ports(CpProcess* process, bool has_cue_port, CpError* error) {
  bool has_memory = cp_ring_init(&process->orders, sizeof(CpIncident), MAX_ORDERS);
  CpStatus status = cp_graph_add_port(process->client, "in", JACK_DEFAULT_AUDIO_TYPE,
                                      JackPortIsInput | JackPortIsTerminal, &process->input, error);
  for (int i = 0; status == CP_OK && i < (has_cue_port ? CP_N_OUTLETS : CP_OUTLET_CUES); ++i) {
    CpOutlet* const outlet = &process->outlets[i];
    has_memory &= cp_ring_init(&outlet->queue, sizeof(CpMidiMessage), MAX_QUEUED_MIDI);
    status = cp_graph_add_port(process->client, OUTLET_NAMES[i], JACK_DEFAULT_MIDI_TYPE,
                               JackPortIsOutput | JackPortIsTerminal, &outlet->port, error);
  }
  if (!has_memory) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the MIDI queues");
  }
  return status;
}

static CpStatus take_transport(CpStage* stage, const CpStageOptions* options, CpError* error) {
  CpTransport* const transport = &stage->process.transport;
  *transport = (CpTransport){.client = stage->process.client,
                             .scores = options->repertoire->scores,
                             .sample_rate = stage->sample_rate,
                             .unit = options->bpm_unit};
  cp_transport_locate(transport, 0, options->from_quarter);
  return cp_graph_take_timebase(transport->client, cp_transport_publish, transport, error);
}

CpStatus cp_stage_open(CpStage* stage, const CpCast* cast, const CpStageOptions* options,
                       CpError* error) {
  CpProcess* const process = &stage->process;
  process->conductor = cast->conductor;
  process->accompanist = cast->accompanist;
  process->prompter = cast->prompter;
  process->worker = &stage->worker;
  process->reporter = &stage->reporter;

  CpStatus status = options->is_timebase_master ? take_transport(stage, options, error) : CP_OK;
  if (status == CP_OK) {
    status = start_threads(stage, cast, options->osc, error);
  }
  if (status == CP_OK) {
    status = open_ports(process, options->has_cue_port, error);
  }
  if (status == CP_OK) {
    status = cp_graph_activate(process->client, cp_process, process, error);
  }
  stage->active = status == CP_OK;
  return status;
}

CpStatus cp_stage_listen_to(CpStage* stage, const char* port, CpError* error) {
  return cp_graph_connect(stage->process.client, stage->process.input, port, error);
}

CpStatus cp_stage_send_to(CpStage* stage, CpOutletKind outlet, const char* port, CpError* error) {
  return cp_graph_connect(stage->process.client, stage->process.outlets[outlet].port, port, error);
}

void cp_stage_update_lead(CpStage* stage, double offset_s) {
  cp_latency_update(&stage->process, stage->sample_rate, offset_s);
}

bool cp_stage_order(CpStage* stage, const CpIncident* order) {
  return cp_ring_write(&stage->process.orders, order, 1);
}

void cp_stage_order_and_wait(CpStage* stage, const CpIncident* order) {
  bool is_given = false;
  for (int waited_ms = 0; waited_ms < MAX_DELIVERY_MS && !stage->server_gone; ++waited_ms) {
    if (!is_given) {
      is_given = cp_stage_order(stage, order);
      stage->process.unsettled_cycles = CYCLES_TO_DELIVER;
    } else if (stage->process.unsettled_cycles == 0) {
      return;
    }
    usleep(1000);
  }
}

CpStatus cp_stage_look(CpStage* stage, CpStageReport* report, CpError* error) {
  report->n_ticks = stage->process.n_ticks;
  report->n_xruns = stage->n_xruns;
  report->is_deposed = stage->process.transport.is_deposed;
  report->recording_fault = cp_scribe_fault(&stage->scribe);
  const CpStatus status = cp_worker_look(&stage->worker, &report->progress, error);
  if (stage->server_gone) {
    return CP_FAIL(error, CP_ERR_IO, "the JACK server has stopped; start it, then run this again");
  }
  report->has_input = jack_port_connected(stage->process.input) > 0;
  return status;
}
