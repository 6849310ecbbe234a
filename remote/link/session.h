// A peer in an Ableton Link session. The plugin "link" exports these calls as `cp_link_plugin`.
// Times are seconds of the monotonic clock, beats are quarters, and a quantum is a bar's length.
#ifndef COLLAPARTE_REMOTE_LINK_SESSION_H
#define COLLAPARTE_REMOTE_LINK_SESSION_H

#include "collaparte/status.h"

#include <stdbool.h>

typedef struct {
  double beat, bpm;
  bool is_playing;
} CpLinkState;

typedef struct {
  /// Begins to multicast. It gives NULL on failure.
  void* (*open)(double bpm);
  void (*close)(void* peer);

  CpLinkState (*read)(void* peer, double time_s, double quantum);
  /// Changes the tempo from a time on, and keeps the beat there.
  void (*bend)(void* peer, double time_s, double bpm);
  /// Moves every peer to this state at once.
  void (*force)(void* peer, double time_s, double quantum, CpLinkState state);
} CpLinkPlugin;

#endif
