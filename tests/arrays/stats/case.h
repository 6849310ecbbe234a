// Runs the library on the device under test, and compares it with the definition.
#ifndef COLLAPARTE_TESTS_ARRAYS_STATS_CASE_H
#define COLLAPARTE_TESTS_ARRAYS_STATS_CASE_H

#include "collaparte/stats.h"
#include "tests/harness.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

/// The device of all later plans.
void cp_case_use(CpDevice chosen);

CpStatsPlan* cp_case_plan(CpStatsOptions options);
size_t cp_case_count(CpStatsOptions options);

/// Unit Gaussian values, for free().
float* cp_case_noise(size_t count, unsigned seed);

void cp_assert_same_stats(CpStats actual, CpStats expected);

/// Asserts that results, and any tiles, are those of a plain loop in extended precision.
void cp_case_compare(CpStatsOptions options, const void* values, const CpStats* results,
                     const CpStats* tiles);

/// Runs and compares, tiles too, from memory and through a reader. Gives the last batch's result.
CpStats cp_case_check(CpStatsOptions options, const void* values);

#endif
