// The follower and conductor over a recording, knowing at each hop only what a live run would.
#ifndef COLLAPARTE_OFFLINE_REPLAY_H
#define COLLAPARTE_OFFLINE_REPLAY_H

#include "collaparte/conductor.h"
#include "io/audio_file.h"
#include "io/osc.h"

#include <stdio.h>

/// All borrowed. The follower and conductor are new, and made for the recording's sample rate.
typedef struct {
  const CpScore* score;
  CpAudioFile* audio;
  CpFollower* follower;
  CpConductor* conductor;
  CpOsc* osc;
  FILE* csv;
  bool realtime; ///< Takes each hop, and flushes its row, when a live run would

  /// If not NULL, is told the seconds heard so far, once for each of them.
  void (*on_progress)(void* context, double heard_s);
  void* progress_context;
} CpReplay;

/// Writes a row for every whole hop. Rows before a fault in the recording are kept.
CpStatus cp_replay_run(const CpReplay* replay, CpError* error);

#endif
