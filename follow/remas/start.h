// ReMAS's start detector: is the sound more like the expected chord than like silence?
// It compares two bases only, so it runs on the CPU whatever the device.
#ifndef COLLAPARTE_FOLLOW_REMAS_START_H
#define COLLAPARTE_FOLLOW_REMAS_START_H

#include "gpu/remas/spectrum_cpu.h"

typedef struct {
  CpRemasAnalyser* analyser;
  float beta;
  float weights[CP_REMAS_WEIGHTS(2)]; ///< Of silence and of the chord
  double silence;                     ///< The share of the better path that ends in silence
  int missing_hops;                   ///< Before the first window is full
  float window[CP_REMAS_WINDOW];      ///< Up to the last hop that was not the start
} CpRemasStart;

/// Returns false if memory ran out. The model must outlive the detector.
bool cp_remas_start_init(CpRemasStart* start, const CpRemasModel* model, float beta);
void cp_remas_start_clear(CpRemasStart* start);

/// Forgets what was heard, and waits for a basis.
void cp_remas_start_expect(CpRemasStart* start, const float basis[CP_REMAS_BANDS]);

/// Hears a hop, and returns whether the playing starts with it.
bool cp_remas_start_hear(CpRemasStart* start, const float* hop);

#endif
