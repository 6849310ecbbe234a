// A count-in: whole bars of beats that lead up to a place. All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_COUNT_IN_H
#define COLLAPARTE_CONDUCT_COUNT_IN_H

#include "collaparte/score.h"

#include <math.h>

/// All zero is one that is over.
typedef struct {
  int left;      ///< Beats still to come
  int beats;     ///< In a bar
  double to;     ///< The place that it leads to, in beats from its bar's downbeat
  double beat_s; ///< A beat's length
} CpCount;

/// `bpm` is in quarters a minute.
static inline CpCount cp_count(const CpScore* score, double quarter, int bars, double bpm) {
  const CpBar* const bar = cp_score_bar_at(score, quarter);
  const double to = (quarter - bar->quarter + bar->missing_quarters) * bar->beat_type / 4;
  return (CpCount){bars * bar->beats, bar->beats, to, 60 / bpm * 4 / bar->beat_type};
}

/// The next beat, counted as `to` is.
static inline int cp_count_next(const CpCount* count) {
  return (int)ceil(count->to - 1e-6) - count->left;
}

/// The same, as a musician counts it.
static inline int cp_count_beat(const CpCount* count) {
  return (cp_count_next(count) % count->beats + count->beats) % count->beats + 1;
}

/// From the next beat to the place.
static inline double cp_count_seconds(const CpCount* count) {
  return count->left > 0 ? (count->to - cp_count_next(count)) * count->beat_s : 0;
}

#endif
