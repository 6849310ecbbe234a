// Carries audio from the process callback, in periods, to the worker, in hops. Each period keeps
// its time, so the reader learns of every gap, whether an xrun or a full ring made it.
#ifndef COLLAPARTE_JACK_CLIENT_CAPTURE_H
#define COLLAPARTE_JACK_CLIENT_CAPTURE_H

#include "base/ring.h"
#include "collaparte/conductor.h"

typedef struct {
  uint64_t frame;
  size_t n_frames;
  CpPhase phase; ///< The conductor's, at its end
} CpPeriod;

typedef struct {
  CpRing samples;
  CpRing periods;
  _Atomic uint64_t due_frame; ///< The end of the hop that the reader waits for

  // The reader's.
  CpPeriod unread;    ///< What is left of the period being read
  CpPeriod period;    ///< The whole of it
  CpPhase before;     ///< The phase at the end of the period before
  uint64_t hop_frame; ///< Where `hop` starts
  size_t n_gathered;
  float hop[CP_MAX_HOP_FRAMES];
} CpCapture;

/// Makes room for at least `n_frames`. Returns false if memory ran out.
bool cp_capture_init(CpCapture* capture, size_t n_frames);
void cp_capture_clear(CpCapture* capture);

/// Adds a period, or drops it if there is no room. Returns whether the reader now has work.
/// Real-time safe.
bool cp_capture_write(CpCapture* capture, const CpPeriod* period, const float* samples);

/// Gathers the next `n_frames` and returns them, or returns NULL if they have not all come yet.
/// At a gap it returns NULL at once and sets `n_lost`, which counts the broken hop too.
const float* cp_capture_read(CpCapture* capture, size_t n_frames, uint64_t* n_lost);

/// Where the conductor was at the end of the hop that was just read.
CpPhase cp_capture_phase(const CpCapture* capture);

#endif
