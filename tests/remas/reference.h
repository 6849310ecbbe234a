// ReMAS by its definitions: double precision, sums term by term, and the whole table of totals.
#ifndef COLLAPARTE_TESTS_REMAS_REFERENCE_H
#define COLLAPARTE_TESTS_REMAS_REFERENCE_H

#include "tests/remas/case.h"

void cp_reference_bands(const CpCase* data, const float* samples, double bands[CASE_BANDS]);

/// Finds the score frame at the end of each hop, or -1 before the start.
void cp_reference_follow(const CpCase* data, const float* samples, int n_hops, double beta,
                         int* frames);

#endif
