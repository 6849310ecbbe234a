// The offline host: an engine over a recording, which knows at each hop only what a live run would.
// With an aligner, the rows come once all has been heard.
#ifndef COLLAPARTE_OFFLINE_REPLAY_H
#define COLLAPARTE_OFFLINE_REPLAY_H

#include "io/audio/audio_file.h"
#include "io/cues/sheet.h"
#include "io/takes/journal.h"
#include "offline/exports/exports.h"
#include "remote/osc/subscriber.h"

#include <stdio.h>

typedef struct {
  CpRepertoire repertoire;
  CpAudioFile* audio;
  CpOsc* osc; ///< May be NULL
  CpCueSheet cues;
  CpBacking backing;
  CpJournal journal; ///< What befalls the run beside its sound

  CpDeviceKind cheapest_device; ///< Is taken if the options leave the device open
  CpEngine* engine;
  CpOscSubscriber subscriber;
  CpAligner* aligner; ///< May be NULL

  FILE* csv;
  CpRehearsals* learner; ///< If it is set, it gets the rows in place of `csv`
  CpExports* exports;    ///< May be NULL. Whoever opened them writes and closes them
  bool realtime;         ///< Takes each hop, and flushes its row, when a live run would

  /// Is told how many more seconds have been heard, and returns whether to go on.
  bool (*on_progress)(void* context, double step_s);
  void* progress_context;
} CpReplay;

/// How long the rows were in two of the states.
typedef struct {
  double following_s, searching_s;
} CpFinding;

/// Other music is followed too by chance, but for seconds at most, and lost for far longer.
static inline bool cp_finding_fits(CpFinding finding) {
  return finding.following_s > 5 || finding.following_s > finding.searching_s / 4;
}

/// Opens the recording or MIDI take, and refuses one whose rate cannot be followed.
CpStatus cp_replay_open_audio(CpReplay* replay, const char* path, int channel, CpError* error);

/// Makes the engine, offline and for the recording's rate. The replay must not move after this.
CpStatus cp_replay_start(CpReplay* replay, const CpEngineOptions* options, CpError* error);

/// Call it once. It writes a row for every whole hop. Rows before a fault in the recording are
/// kept.
CpStatus cp_replay_run(const CpReplay* replay, CpFinding* finding, CpError* error);

/// Frees whatever it has but the CSV stream.
void cp_replay_clear(CpReplay* replay);

#endif
