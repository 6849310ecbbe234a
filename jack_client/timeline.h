// The engine's time: one count of frames at one rate, whatever becomes of the server. JACK's count
// has 32 bits, leaps at an xrun, and starts again, perhaps at another rate, with a new server.
#ifndef COLLAPARTE_JACK_CLIENT_TIMELINE_H
#define COLLAPARTE_JACK_CLIENT_TIMELINE_H

#include "collaparte/engine.h"
#include "jack_client/converter.h"

#include <jack/types.h>

enum {
  CP_MAX_PERIOD_FRAMES = 8192, ///< JACK's limit
};

typedef struct {
  jack_nframes_t sample_rate; ///< The engine's, which is that of the first server
  _Atomic jack_nframes_t server_rate;
  CpConverter converter;
  CpConverter sound_converters[2]; ///< The other way

  // The process callback's own.
  jack_nframes_t last_time, last_n_frames;  ///< Of the last cycle; no frames after a break
  float samples[8 * CP_MAX_PERIOD_FRAMES];  ///< Its input, at the engine's rate
  float sound[2][9 * CP_MAX_PERIOD_FRAMES]; ///< What the engine gave and the ports have not taken
  size_t n_sound[2];
} CpTimeline;

/// Takes the server's rate, also while the callback runs. Returns false if memory ran out.
bool cp_timeline_set_rate(CpTimeline* timeline, jack_nframes_t server_rate);

void cp_timeline_clear(CpTimeline* timeline);

/// The engine's block for a cycle that begins at JACK's `time`, `elapsed_s` after the last.
/// Real-time safe.
CpBlock cp_timeline_next(CpTimeline* timeline, jack_nframes_t time, double elapsed_s,
                         const float* input, jack_nframes_t n_frames);

/// Fills a port's buffer with one side of the sound, once the engine has run that block. Real-time
/// safe.
void cp_timeline_play(CpTimeline* timeline, const CpBlock* block, int side, float* output,
                      jack_nframes_t n_frames);

/// A block that interrupts. The cycle after it has missed nothing. Real-time safe.
CpBlock cp_timeline_break(CpTimeline* timeline);

#endif
