// Meters, and the bar lines that follow from them.
#ifndef COLLAPARTE_SCORE_BARS_H
#define COLLAPARTE_SCORE_BARS_H

#include "base/quarters.h"
#include "collaparte/score.h"

typedef struct {
  double quarter;
  int beats;
  int beat_type;
} CpMeter;

/// The length of a full bar in this bar's meter.
static inline double cp_bar_quarters(const CpBar* bar) {
  return 4.0 * bar->beats / bar->beat_type;
}

/// Appends the bars that start no later than `last_quarter`. The meters are in order, from quarter
/// 0, and each starts a bar. A first bar that is short of the second's meter is a pickup.
CpStatus cp_bars_lay_out(const CpMeter* meters, size_t n_meters, double last_quarter, CpBar** bars,
                         size_t* n_bars, CpError* error);

#endif
