// All that the Python package calls. What happens at every hop happens on this side, and in one
// call: the network leaves no room in the cache for the interpreter, which is then slow.
#ifndef COLLAPARTE_PYTHON_NATIVE_H
#define COLLAPARTE_PYTHON_NATIVE_H

#include "collaparte/collaparte.h"
#include "io/arrays/checks.h"
#include "io/arrays/signal_scale.h"
#include "io/audio/mixdown.h"
#include "io/cost.h"
#include "io/device_name.h"
#include "io/engine_setup.h"
#include "io/takes/played_notes.h"
#include "io/takes/position.h"

// Macros do not reach Python.
extern const double cp_default_beta, cp_default_smoothness;

enum {
  CP_STREAM_MAX_CHANNELS = 64, ///< More are surely frames, on the wrong axis
  CP_STATE_LETTERS = 9,        ///< In the longest name
};

/// The fields of CpPosition, each in an array of NumPy's.
typedef struct {
  size_t capacity, count;
  double *seconds, *quarter, *bar, *beat, *bpm, *confidence, *clock, *frame, *piece;
  uint32_t* state; ///< CP_STATE_LETTERS for each row, all zero at first
} CpColumns;

/// An offline engine, with room for what goes in and comes out.
typedef struct {
  const CpRepertoire* repertoire;
  double sample_rate;
  CpEngine* engine;
  CpSubscription* hops;
  float* mono; ///< As long as the engine's blocks

  uint64_t frame; ///< Heard so far
  CpPolarity polarities[CP_STREAM_MAX_CHANNELS];
  CpColumns rows;
  CpError error;
} CpStream;

// Each adds to `rows`, and returns how many they then are, or else minus a CpStatus.

int cp_stream_hear(CpStream* stream, const float* frames, size_t n_frames, size_t n_channels);
int cp_stream_play(CpStream* stream, const CpMidiMessage* messages, size_t n_messages,
                   size_t n_frames);
int cp_stream_align(CpStream* stream, CpAligner* aligner);

#endif
