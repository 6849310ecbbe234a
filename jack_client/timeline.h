// The show's own time: one count of frames at one rate, whatever becomes of the server. JACK's
// count has 32 bits, leaps at an xrun, and starts again, perhaps at another rate, with a new
// server.
#ifndef COLLAPARTE_JACK_CLIENT_TIMELINE_H
#define COLLAPARTE_JACK_CLIENT_TIMELINE_H

#include "jack_client/converter.h"

#include <jack/types.h>

enum {
  CP_MAX_PERIOD_FRAMES = 8192, ///< JACK's limit
};

typedef struct {
  uint64_t start, end;     ///< In the show's frames
  jack_nframes_t n_frames; ///< In the server's
} CpCycle;

typedef struct {
  jack_nframes_t sample_rate; ///< The show's, which is that of the first server
  _Atomic jack_nframes_t server_rate;
  CpConverter converter;

  // The process callback's own.
  uint64_t frame;                          ///< Where the last cycle ended
  jack_nframes_t last_time, last_n_frames; ///< Of that cycle; no frames after a break
  float samples[8 * CP_MAX_PERIOD_FRAMES]; ///< Its input, at the show's rate
} CpTimeline;

/// Takes the server's rate, also while the callback runs. Returns false if memory ran out.
bool cp_timeline_set_rate(CpTimeline* timeline, jack_nframes_t server_rate);

// These two are real-time safe.

/// Places a cycle that begins at JACK's `time`, and fills in `samples`.
CpCycle cp_timeline_next(CpTimeline* timeline, jack_nframes_t time, const float* input,
                         jack_nframes_t n_frames);

/// Lets a single frame stand for all the time until the next cycle, and returns it.
uint64_t cp_timeline_break(CpTimeline* timeline);

#endif
