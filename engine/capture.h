// The queue that carries audio from the audio thread, in blocks, to the worker, in hops. Each block
// keeps its time, so the reader learns of every gap, whether an xrun or a full ring made it.
#ifndef COLLAPARTE_ENGINE_CAPTURE_H
#define COLLAPARTE_ENGINE_CAPTURE_H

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
  CpPeriod unread; ///< What is left of the period being read
  CpPeriod period; ///< The whole of it
  CpPhase before;  ///< The phase at the end of the period before
  uint64_t frame;  ///< Where `gathered` starts
  size_t n_gathered;
  float* gathered;
} CpCapture;

/// Makes room for `n_waiting` frames, and for gathering `n_gathered`. Returns false if memory ran
/// out; clear it even then.
bool cp_capture_init(CpCapture* capture, size_t n_waiting, size_t n_gathered);
void cp_capture_clear(CpCapture* capture);

/// Adds a period, or drops it if there is no room. NULL is silence. Returns whether the reader now
/// has work. Real-time safe.
bool cp_capture_write(CpCapture* capture, const CpPeriod* period, const float* samples);

/// Gathers until there are `n_frames`. Returns false if they have not all come, or a gap is next.
bool cp_capture_gather(CpCapture* capture, size_t n_frames);

/// Lets go of the first `n_frames` that were gathered.
void cp_capture_consume(CpCapture* capture, size_t n_frames);

/// If gathering has stopped at a gap, moves past it. Returns the frames lost, the gathered ones
/// too.
uint64_t cp_capture_skip_gap(CpCapture* capture);

/// Where the conductor was at the end of what is gathered.
CpPhase cp_capture_phase(const CpCapture* capture);

#endif
