// What stands are told of the performance, as JSON with the names of the CSV's columns.
#ifndef COLLAPARTE_REMOTE_WEB_STATUS_H
#define COLLAPARTE_REMOTE_WEB_STATUS_H

#include "remote/commands.h"

#include <stdatomic.h>

/// Set the first four fields, and the rest to zero.
typedef struct {
  const CpCommandHandler* handler;
  int sample_rate;
  CpSubscription* hops; ///< With the journal and the clock
  double heard_s;       ///< When the input last had any sound
  int n_reports;
  atomic_bool has_only_midi;

  bool has_played_midi; ///< So the follower takes no notes from the sound
  double played_s;      ///< When the last message came
  CpEstimate estimate;
  CpFindings findings;
  CpPhase phase;
  int count;        ///< The beat of a count-in that is sounding, or 0
  double counted_s; ///< When it came
  double peak_db;   ///< Above the quietest, since the last telling
  double told_s;
} CpStandStatus;

/// Reads the hops that have come. Returns the status, to be freed, if the place has moved or it is
/// time to show the level; otherwise NULL.
char* cp_stand_status_poll(CpStandStatus* status, double now_s);

#endif
