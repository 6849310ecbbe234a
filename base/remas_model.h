// A score as ReMAS sees it: a row of states, each of which sounds like one of a set of spectra.
#ifndef COLLAPARTE_BASE_REMAS_MODEL_H
#define COLLAPARTE_BASE_REMAS_MODEL_H

#include <stdbool.h>
#include <stdlib.h>

enum {
  CP_REMAS_RATE = 44100,
  CP_REMAS_HOP = 570, ///< Samples; also the length of a score frame
  CP_REMAS_WINDOW = 10 * CP_REMAS_HOP,
  CP_REMAS_FFT = 16384,
  CP_REMAS_BINS = CP_REMAS_FFT / 2 + 1,
  CP_REMAS_BANDS = 114,
  CP_REMAS_SILENCE = 0, ///< The basis of a rest
  CP_REMAS_MAX_BASES = 200000,
  CP_REMAS_MAX_FRAMES = 8000000, ///< 28 hours
};

#define CP_REMAS_HOP_S ((double)CP_REMAS_HOP / CP_REMAS_RATE)

/// How samples become bands.
typedef struct {
  float window[CP_REMAS_WINDOW]; ///< From -1 to 1
  int first_bins[CP_REMAS_BANDS];
  int last_bins[CP_REMAS_BANDS]; ///< Inclusive
} CpRemasAnalysis;

typedef struct {
  int first_frame, end_frame; ///< Each state starts where the one before it ends
  int basis;
  bool is_anchor; ///< Its start is distinct enough to measure the tempo by
} CpRemasState;

typedef struct CpRemasModel {
  CpRemasAnalysis analysis;
  float alpha;                    ///< How strongly distances are compressed into costs
  float (*bases)[CP_REMAS_BANDS]; ///< Magnitudes, at any scale
  int n_bases;
  CpRemasState* states; ///< At least one is not a rest
  int n_states;
} CpRemasModel;

static inline int cp_remas_frames(const CpRemasModel* model) {
  return model->states[model->n_states - 1].end_frame;
}

static inline void cp_remas_model_clear(CpRemasModel* model) {
  free(model->bases);
  free(model->states);
}

#endif
