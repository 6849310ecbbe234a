// Signals, plans, and a spectrogram straight from its definition in double precision.
#ifndef COLLAPARTE_TESTS_ARRAYS_SPECTROGRAM_REFERENCE_H
#define COLLAPARTE_TESTS_ARRAYS_SPECTROGRAM_REFERENCE_H

#include "collaparte/spectrogram.h"

CP_BEGIN_DECLS

/// Seeded noise on a slope, for free().
float* cp_test_signal(size_t n_samples, unsigned seed);

/// These fail the test if the library refuses.
CpSpectrogram* cp_test_plan(const CpSpectrogramOptions* options);
float* cp_test_levels(CpSpectrogram* plan, const float* samples, size_t n_samples);

/// Asserts that the levels of a plan without decibels are right to float32's rounding.
void cp_assert_spectrogram(const CpSpectrogram* plan, const float* samples, size_t n_samples,
                           const float* levels);

CP_END_DECLS

#endif
