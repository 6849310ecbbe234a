// The live JACK client: its ports, and the callback and threads behind them.
#ifndef COLLAPARTE_JACK_CLIENT_STAGE_H
#define COLLAPARTE_JACK_CLIENT_STAGE_H

#include "jack_client/worker.h"

typedef struct {
  CpProgress progress;
  uint64_t n_ticks;
  unsigned n_xruns;
  bool has_input; ///< Whether anything is connected to the input port
} CpStageReport;

typedef struct CpStage CpStage;

/// Joins the JACK server, with no ports yet, so that the follower can be made for its rate.
CpStatus cp_stage_new(const char* name, CpStage** stage, CpError* error);

/// Sends Stop, waits until the receivers have it, and leaves the graph.
void cp_stage_free(CpStage* stage);

int cp_stage_sample_rate(const CpStage* stage);

/// Opens the ports and starts to follow. All that is passed must outlive the stage.
CpStatus cp_stage_open(CpStage* stage, CpFollower* follower, CpConductor* conductor, CpOsc* osc,
                       CpError* error);

CpStatus cp_stage_listen_to(CpStage* stage, const char* port, CpError* error);
CpStatus cp_stage_clock_to(CpStage* stage, const char* port, CpError* error);

/// Leads the clock by the graph's present latencies and `offset_s`. Call it now and then.
void cp_stage_update_lead(CpStage* stage, double offset_s);

/// Says how it is going. It fails once the server has gone or the follower has failed.
CpStatus cp_stage_look(CpStage* stage, CpStageReport* report, CpError* error);

#endif
