// A row of positions: what replay and align report for each hop, as CSV or as arrays.
#ifndef COLLAPARTE_IO_TAKES_POSITION_H
#define COLLAPARTE_IO_TAKES_POSITION_H

#include "collaparte/conductor.h"
#include "collaparte/repertoire.h"

#include <math.h>

/// NAN stands for an empty cell.
typedef struct {
  double seconds, quarter, bar, beat, bpm, confidence;
  CpState state;
  double clock, frame, piece;
} CpPosition;

static inline CpPosition cp_position(const CpRepertoire* repertoire, double seconds,
                                     const CpEstimate* estimate, const CpPhase* phase) {
  const bool has_place = estimate->state != CP_WAITING;
  const CpPlace place = cp_score_place(repertoire->scores[estimate->piece], estimate->quarter);
  return (CpPosition){.seconds = seconds,
                      .quarter = has_place ? estimate->quarter : NAN,
                      .bar = has_place ? (double)place.bar : NAN,
                      .beat = has_place ? place.beat : NAN,
                      .bpm = estimate->bpm,
                      .confidence = estimate->confidence,
                      .state = estimate->state,
                      .clock = phase->started ? phase->quarter : NAN,
                      .frame = has_place ? (double)estimate->score_frame : NAN,
                      .piece = has_place ? (double)estimate->piece : NAN};
}

/// With hindsight there is nothing for a clock to predict, so it is the position itself.
static inline CpPhase cp_phase_in_hindsight(const CpEstimate* estimate) {
  return (CpPhase){.started = estimate->state != CP_WAITING, .quarter = estimate->quarter};
}

#endif
