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
};

struct CpStage {
  CpLink link;
  CpProcess process;
  CpWorker worker;
  CpReporter reporter;
  CpScribe scribe;
  bool is_open;
};

CpStatus cp_stage_new(const char* name, CpStage** stage, CpError* error) {
  CpStage* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->link = (CpLink){.name = name, .process = &self->process};
  const CpStatus status = cp_link_join(&self->link, error);
  if (status) {
    cp_stage_free(self);
    return status;
  }
  *stage = self;
  return CP_OK;
}

void cp_stage_leave(CpStage* stage) {
  if (!stage) {
    return;
  }
  if (stage->is_open) {
    cp_stage_order_and_wait(stage, &(CpIncident){.kind = CP_INCIDENT_FINISH});
    stage->is_open = false;
  }
  cp_link_close(&stage->link);
}

void cp_stage_free(CpStage* stage) {
  if (!stage) {
    return;
  }
  // Each of these feeds those after it, so they end in this order.
  cp_stage_leave(stage);
  cp_worker_stop(&stage->worker);
  cp_reporter_stop(&stage->reporter);
  cp_scribe_stop(&stage->scribe);
  cp_process_clear(&stage->process);
  free(stage);
}

int cp_stage_sample_rate(const CpStage* stage) {
  return (int)stage->process.timeline.sample_rate;
}

static CpStatus start_threads(CpStage* stage, const CpCast* cast, CpOsc* osc, CpError* error) {
  const int rate = cp_stage_sample_rate(stage);
  CpStatus status = cp_reporter_start(&stage->reporter, osc, rate, error);
  if (status == CP_OK) {
    status = cp_scribe_start(&stage->scribe, cast->recorder, rate, error);
  }
  if (status == CP_OK) {
    status =
        cp_worker_start(&stage->worker, cast->relay, rate, &stage->reporter, &stage->scribe, error);
  }
  return status;
}

CpStatus cp_stage_open(CpStage* stage, const CpCast* cast, const CpStageOptions* options,
                       CpError* error) {
  CpProcess* const process = &stage->process;
  process->conductor = cast->conductor;
  process->accompanist = cast->accompanist;
  process->prompter = cast->prompter;
  process->worker = &stage->worker;
  process->reporter = &stage->reporter;
  process->transport =
      (CpTransport){.scores = options->repertoire->scores, .unit = options->bpm_unit};
  cp_transport_locate(&process->transport, 0, options->from_quarter);
  stage->link.has_cue_port = options->has_cue_port;
  stage->link.is_timebase_master = options->is_timebase_master;

  if (!cp_process_init(process)) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpStatus status = start_threads(stage, cast, options->osc, error);
  if (status == CP_OK) {
    status = cp_link_open(&stage->link, error);
  }
  stage->is_open = status == CP_OK;
  return status;
}

CpStatus cp_stage_listen_to(CpStage* stage, const char* port, CpError* error) {
  return cp_graph_connect(stage->process.client, stage->process.input, port, error);
}

CpStatus cp_stage_send_to(CpStage* stage, CpOutletKind outlet, const char* port, CpError* error) {
  return cp_graph_connect(stage->process.client, stage->process.outlets[outlet].port, port, error);
}

void cp_stage_tend(CpStage* stage, double offset_s) {
  cp_link_tend(&stage->link);
  if (stage->process.client) {
    cp_latency_update(&stage->process, offset_s);
  }
}

bool cp_stage_rejoin(CpStage* stage) {
  return cp_link_rejoin(&stage->link);
}

bool cp_stage_order(CpStage* stage, const CpIncident* order) {
  return cp_ring_write(&stage->process.orders, order, 1);
}

void cp_stage_order_and_wait(CpStage* stage, const CpIncident* order) {
  bool is_given = false;
  for (int waited_ms = 0; waited_ms < MAX_DELIVERY_MS; ++waited_ms) {
    if (!is_given) {
      is_given = cp_stage_order(stage, order);
      stage->process.unsettled_cycles = CYCLES_TO_DELIVER;
    } else if (stage->process.unsettled_cycles == 0) {
      return;
    }
    if (!stage->process.client || stage->link.is_shut_down) {
      return;
    }
    usleep(1000);
  }
}

CpStatus cp_stage_look(CpStage* stage, CpStageReport* report, CpError* error) {
  const CpProcess* const process = &stage->process;
  *report = (CpStageReport){
      .server = cp_link_state(&stage->link),
      .server_rate = (int)process->timeline.server_rate,
      .n_ticks = process->n_ticks,
      .n_xruns = stage->link.n_xruns,
      .has_input = process->client && jack_port_connected(process->input) > 0,
      .is_deposed = process->transport.is_deposed,
      .lost_port = cp_patchbay_absentee(&stage->link.patchbay),
      .recording_fault = cp_scribe_fault(&stage->scribe),
      .gpu_fault = cp_relay_fault(stage->worker.relay),
  };
  return cp_worker_look(&stage->worker, &report->progress, error);
}
