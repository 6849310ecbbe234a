// Brings a signal of any magnitude within what a float32 spectrogram can take, and its levels back.
#ifndef COLLAPARTE_IO_ARRAYS_SIGNAL_SCALE_H
#define COLLAPARTE_IO_ARRAYS_SIGNAL_SCALE_H

#include <stdbool.h>
#include <stddef.h>

/// The least and the greatest finite value. All zero is none yet.
typedef struct {
  bool has_values;
  double low, high;
} CpSignalRange;

/// All zero leaves a signal as it is.
typedef struct {
  double offset; ///< Taken off the samples, so that float32 keeps what rides on it
  int exponent;  ///< They are then divided by this power of two, so that it holds their powers
} CpSignalScale;

void cp_signal_range_widen(CpSignalRange* range, const double* samples, size_t count);

/// An offset may be taken only if the segments are detrended.
CpSignalScale cp_signal_scale(const CpSignalRange* range, bool takes_offset);

void cp_signal_scale_samples(const CpSignalScale* scale, const double* samples, size_t count,
                             float* scaled);

/// What the true levels exceed those of the scaled samples by.
double cp_signal_scale_gain_db(const CpSignalScale* scale);

/// Whether float64, or else float32, has room for the true powers.
bool cp_signal_scale_fits(const CpSignalScale* scale, bool is_float64);

void cp_signal_unscale_levels(const CpSignalScale* scale, bool decibels, const float* scaled,
                              size_t count, double* levels);

#endif
