// The live JACK client: its ports, and the callback and threads behind them.
#ifndef COLLAPARTE_JACK_CLIENT_STAGE_H
#define COLLAPARTE_JACK_CLIENT_STAGE_H

#include "jack_client/link.h"

/// Those who perform. All are new, made for the stage's sample rate, and must outlive the stage.
typedef struct {
  CpRelay* relay;
  CpConductor* conductor;
  CpAccompanist* accompanist; ///< May be NULL
  CpPrompter* prompter;
  CpRecorder* recorder; ///< May be NULL
} CpCast;

typedef struct {
  const CpRepertoire* repertoire;
  CpOsc* osc;
  bool has_cue_port;
  bool is_timebase_master;
  CpBpmUnit bpm_unit;
  double from_quarter; ///< Where the transport waits
} CpStageOptions;

typedef struct {
  CpServerState server;
  int server_rate;
  CpProgress progress;
  uint64_t n_ticks;
  unsigned n_xruns;
  bool has_input;        ///< Whether anything is connected to the input port
  bool is_deposed;       ///< Another client has made itself the timebase master
  const char* lost_port; ///< One that was connected and has gone, until the next tending; or NULL
  const char* gpu_fault; ///< Why the CPU has taken over, or NULL
  const char* recording_fault; ///< Why the recording has ended, or NULL
} CpStageReport;

typedef struct CpStage CpStage;

/// Joins the JACK server, with no ports yet, so that the cast can be made for its rate. The name
/// must outlive the stage.
CpStatus cp_stage_new(const char* name, CpStage** stage, CpError* error);

/// Stops the receivers, waits until they have been told, and leaves the graph. With a server that
/// hangs, this hangs too. It accepts NULL.
void cp_stage_leave(CpStage* stage);

/// Leaves, and waits for its threads to do what is left.
void cp_stage_free(CpStage* stage);

/// That of the first server. The input of a later one is converted to it.
int cp_stage_sample_rate(const CpStage* stage);

/// Opens the ports and starts to follow.
CpStatus cp_stage_open(CpStage* stage, const CpCast* cast, const CpStageOptions* options,
                       CpError* error);

CpStatus cp_stage_listen_to(CpStage* stage, const char* port, CpError* error);
CpStatus cp_stage_send_to(CpStage* stage, CpOutletKind outlet, const char* port, CpError* error);

/// Call it about ten times a second. It keeps up the connections, notices that the server has gone,
/// and leads the outputs by the graph's present latencies and `offset_s`.
void cp_stage_tend(CpStage* stage, double offset_s);

/// Call it as often while the server is gone, until it returns true. Close the program's other
/// clients first: libjack would free them.
bool cp_stage_rejoin(CpStage* stage);

/// Passes an order on for the next cycle. Returns false if too many are waiting.
bool cp_stage_order(CpStage* stage, const CpIncident* order);

/// The same, but waits until the receivers have what it causes.
void cp_stage_order_and_wait(CpStage* stage, const CpIncident* order);

/// Says how it is going. It fails once the follower has failed.
CpStatus cp_stage_look(CpStage* stage, CpStageReport* report, CpError* error);

#endif
