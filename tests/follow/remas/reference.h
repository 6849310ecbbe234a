// ReMAS by its definitions: double precision, sums term by term, and the whole table of totals.
#ifndef COLLAPARTE_TESTS_FOLLOW_REMAS_REFERENCE_H
#define COLLAPARTE_TESTS_FOLLOW_REMAS_REFERENCE_H

#include "tests/follow/remas/case.h"

enum {
  CP_REFERENCE_REACH = 4,
};

typedef struct {
  int frame;                                 ///< Of the score, or -1 before the start
  double excess[2 * CP_REFERENCE_REACH + 1]; ///< Of the totals of the frames around it over its own
} CpReferenceEnd;

/// Finds the path's end after each hop.
void cp_reference_follow(const CpCase* data, const float* samples, int n_hops, double beta,
                         CpReferenceEnd* ends);

#endif
