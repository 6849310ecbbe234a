// How a live run is going, gathered from the engine, the host and the recorder.
#ifndef COLLAPARTE_CLI_LIVE_REPORT_H
#define COLLAPARTE_CLI_LIVE_REPORT_H

#include "jack_client/host.h"

typedef struct {
  CpEngineStatus engine;
  CpHostStatus host;
  const char* recording_fault; ///< Why the recording has ended, or NULL

  CpEstimate estimate; ///< The latest
  CpFindings findings; ///< Of its hop
  CpPhase phase;       ///< The clock at that moment
  double peak_db;      ///< Of the hops that were last read
  bool is_located;     ///< Whether the follower has been told where to wait
} CpReport;

/// Makes the subscription that cp_report_read() needs.
CpStatus cp_report_subscribe(CpEngine* engine, CpSubscription** events, CpError* error);

/// Brings the last five fields up to date.
void cp_report_read(CpReport* report, CpSubscription* events);

#endif
