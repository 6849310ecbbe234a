#include "jack_client/stage.h"

#include "base/error.h"
#include "jack_client/graph.h"
#include "jack_client/process.h"

#include <stdlib.h>
#include <unistd.h>

enum {
  // Stop leaves in one cycle; a feedback path or an asynchronous driver takes it up in the next.
  CYCLES_TO_DELIVER = 3,
  MAX_DELIVERY_MS = 3000, // In case the server hangs
};

struct CpStage {
  CpProcess process;
  CpWorker worker;
  CpReporter reporter;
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

static void deliver_stop(CpStage* stage) {
  stage->process.finishing = true;
  for (int waited_ms = 0; waited_ms < MAX_DELIVERY_MS; ++waited_ms) {
    if (stage->server_gone || stage->process.finished_cycles >= CYCLES_TO_DELIVER) {
      return;
    }
    usleep(1000);
  }
}

void cp_stage_free(CpStage* stage) {
  if (!stage) {
    return;
  }
  if (stage->active) {
    deliver_stop(stage);
  }
  // Each of these feeds the next, so they end in this order.
  jack_client_close(stage->process.client);
  cp_worker_stop(&stage->worker);
  cp_reporter_stop(&stage->reporter);
  free(stage);
}

int cp_stage_sample_rate(const CpStage* stage) {
  return stage->sample_rate;
}

CpStatus cp_stage_open(CpStage* stage, CpFollower* follower, CpConductor* conductor, CpOsc* osc,
                       CpError* error) {
  CpProcess* const process = &stage->process;
  process->conductor = conductor;
  process->worker = &stage->worker;
  process->reporter = &stage->reporter;

  CpStatus status = cp_reporter_start(&stage->reporter, osc, stage->sample_rate, error);
  if (status == CP_OK) {
    status = cp_worker_start(&stage->worker, follower, stage->sample_rate, &stage->reporter, error);
  }
  if (status == CP_OK) {
    status = cp_graph_add_port(process->client, "in", JACK_DEFAULT_AUDIO_TYPE,
                               JackPortIsInput | JackPortIsTerminal, &process->input, error);
  }
  if (status == CP_OK) {
    status = cp_graph_add_port(process->client, "clock", JACK_DEFAULT_MIDI_TYPE,
                               JackPortIsOutput | JackPortIsTerminal, &process->clock, error);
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

CpStatus cp_stage_clock_to(CpStage* stage, const char* port, CpError* error) {
  return cp_graph_connect(stage->process.client, stage->process.clock, port, error);
}

void cp_stage_update_lead(CpStage* stage, double offset_s) {
  const double latency_frames = cp_graph_latency_frames(stage->process.input, JackCaptureLatency) +
                                cp_graph_latency_frames(stage->process.clock, JackPlaybackLatency);
  stage->process.lead_s = latency_frames / stage->sample_rate + offset_s;
}

CpStatus cp_stage_look(CpStage* stage, CpStageReport* report, CpError* error) {
  report->n_ticks = stage->process.n_ticks;
  report->n_xruns = stage->n_xruns;
  const CpStatus status = cp_worker_look(&stage->worker, &report->progress, error);
  if (stage->server_gone) {
    return CP_FAIL(error, CP_ERR_IO, "the JACK server has stopped; start it, then run this again");
  }
  report->has_input = jack_port_connected(stage->process.input) > 0;
  return status;
}
