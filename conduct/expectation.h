// How long the wait for the soloist's next note will be, and how far that can be trusted. It blends
// what today's playing suggests with what was rehearsed, by how well each has done lately.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_EXPECTATION_H
#define COLLAPARTE_CONDUCT_EXPECTATION_H

#include "conduct/rehearsals.h"

/// One wait, from a note to the next.
typedef struct {
  double today_s;     ///< By today's playing alone
  double rehearsed_s; ///< At the rehearsals' tempo, or 0
  double spread;      ///< Between the rehearsals, as a share of that
} CpWait;

/// A running mean in which old values fade. All zero has had none.
typedef struct {
  double mean, weight;
} CpAverage;

/// All zero is one that has heard nothing.
typedef struct {
  CpAverage rehearsed_stretch;          ///< The logarithm of today's waits over the rehearsed ones
  CpAverage today_miss, rehearsed_miss; ///< Squared, in seconds
  CpAverage miss;                       ///< The same for the blend, over its usual size
  CpAverage holds;                      ///< The share of notes that came far too late
  CpAverage hearing_s;                  ///< From a note to the news of it
} CpExpectation;

double cp_expect_seconds(const CpExpectation* expectation, CpWait wait);

/// Learns from a wait that lasted `played_s`, and whose end was heard `hearing_s` later.
void cp_expectation_learn(CpExpectation* expectation, CpWait wait, double played_s,
                          double hearing_s);

/// How long after the expected note to sound what goes with it, unless it is heard first. It is
/// infinite where it is better to wait, at the cost of being late by the hearing and by `lead_s`.
double cp_expect_margin_s(const CpExpectation* expectation, CpWait wait, double lead_s);

#endif
