// What a live run holds. live.c runs it, and ports.c connects it.
#ifndef COLLAPARTE_CLI_LIVE_STATE_H
#define COLLAPARTE_CLI_LIVE_STATE_H

#include "cli/live/cue_watch.h"
#include "cli/live/learning.h"
#include "cli/live/run_reports.h"
#include "io/takes/recorder_thread.h"
#include "jack_client/file_player.h"
#include "jack_client/host.h"
#include "remote/link/subscriber.h"
#include "remote/osc/control.h"
#include "remote/osc/subscriber.h"

typedef struct {
  CpOptions options;
  char* part;                 ///< Stands in `options` once a command has chosen another; or NULL
  _Atomic(char*) wanted_part; ///< As in CpCommandHandler

  // What needs no server.
  CpRepertoire repertoire;
  CpCueWatch cues;
  CpEngineOptions settings;
  CpBacking backing;
  CpOscControl* control;
  CpStand* stand;
  CpAudioFile* recording;
  int signals;

  CpHost* host;
  CpFilePlayer* player;
  double speakers_s; ///< The follower hears a recording this long before the audience does

  // What is made anew for another part, from here to the end.
  CpEngine* engine;
  CpOsc* osc;
  CpOscSubscriber subscriber;
  CpLinkSubscriber link;
  CpRecorder* recorder; ///< May be NULL
  CpRecorderThread recorder_thread;
  CpSubscription* events; ///< For the status line
  CpLearning learning;
  CpRunReports* run_reports; ///< May be NULL
} CpLive;

static inline bool cp_live_has_sound(const CpLive* live) {
  return live->settings.soundfont || live->settings.backing;
}

#endif
