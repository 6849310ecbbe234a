// What the conductor asks of the rehearsals.
#ifndef COLLAPARTE_CONDUCT_REHEARSALS_H
#define COLLAPARTE_CONDUCT_REHEARSALS_H

#include "collaparte/rehearsals.h"

/// How a wait between two notes went in rehearsal.
typedef struct {
  double pace;   ///< 0 if it was never timed
  double spread; ///< The standard deviation of its logarithm; 0 after one take
} CpLearnt;

/// For the wait that starts at a place. `rehearsals` may be NULL. Real-time safe.
CpLearnt cp_rehearsals_recall(const CpRehearsals* rehearsals, double quarter);

/// The tempo at which the music from a place on was rehearsed, in real seconds a second of
/// `performed`; 1 if it never was. `rehearsals` may be NULL. Real-time safe.
double cp_rehearsals_stretch(const CpRehearsals* rehearsals, const CpScore* performed,
                             double quarter);

#endif
