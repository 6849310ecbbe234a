// The power spectra of a signal's overlapping segments, as scipy.signal.spectrogram defines them.
#ifndef COLLAPARTE_SPECTROGRAM_H
#define COLLAPARTE_SPECTROGRAM_H

#include "collaparte/array.h"

#include <stdbool.h>

CP_BEGIN_DECLS

enum {
  CP_SPECTROGRAM_MAX_FFT = 1 << 22,
  CP_SPECTROGRAM_FLOOR_DB = -300, ///< What silence comes to
};

/// All are periodic, as scipy.signal.get_window makes them.
typedef enum {
  CP_WINDOW_TUKEY, ///< Its parameter is the tapered share, from 0 to 1
  CP_WINDOW_BOXCAR,
  CP_WINDOW_HANN,
  CP_WINDOW_HAMMING,
  CP_WINDOW_BLACKMAN,
  CP_WINDOW_BLACKMAN_HARRIS,
  CP_WINDOW_NUTTALL,
  CP_WINDOW_FLAT_TOP,
  CP_WINDOW_BARTLETT,
  CP_WINDOW_KAISER,   ///< Its parameter is beta, from 0 to 700
  CP_WINDOW_GAUSSIAN, ///< Its parameter is the deviation, in samples
} CpWindow;

/// What is taken from each segment before the window is applied.
typedef enum {
  CP_DETREND_CONSTANT, ///< Its mean
  CP_DETREND_LINEAR,   ///< Its least-squares line
  CP_DETREND_NONE,
} CpDetrend;

typedef enum {
  CP_SCALING_DENSITY,  ///< One-sided, in units squared per hertz
  CP_SCALING_SPECTRUM, ///< One-sided, in units squared
  CP_SCALING_POWER,    ///< The squared magnitude of the DFT, neither scaled nor doubled
} CpScaling;

typedef struct {
  double rate_hz;
  int segment;  ///< In samples
  int overlap;  ///< In samples; negative for an eighth of the segment
  int fft_size; ///< At least the segment, which is padded with zeros; 0 for no padding
  CpWindow window;
  double window_parameter;
  const float* weights; ///< `segment` values in host memory to use as the window; or NULL
  CpDetrend detrend;
  CpScaling scaling;
  bool decibels;

  CpDevice device;         ///< CP_DEVICE_AUTO expects host memory
  size_t expected_samples; ///< In all runs together; only CP_DEVICE_AUTO heeds it
} CpSpectrogramOptions;

typedef struct CpSpectrogram CpSpectrogram;

/// SciPy's: 1 Hz, segments of 256, Tukey 0.25, constant detrending, density.
CP_API CpSpectrogramOptions cp_spectrogram_defaults(void);

CP_API CpStatus cp_spectrogram_new(const CpSpectrogramOptions* options, CpSpectrogram** plan,
                                   CpError* error);
CP_API void cp_spectrogram_free(CpSpectrogram* plan);

/// The options in force: with the overlap, the FFT size and the device settled, and no `weights`.
CP_API const CpSpectrogramOptions* cp_spectrogram_options(const CpSpectrogram* plan);

CP_API size_t cp_spectrogram_bins(const CpSpectrogram* plan);

/// How many whole segments a signal holds. Samples after the last are not used.
CP_API size_t cp_spectrogram_frames(const CpSpectrogram* plan, size_t n_samples);

CP_API double cp_spectrogram_frequency_hz(const CpSpectrogram* plan, size_t bin);

/// The middle of a frame's segment.
CP_API double cp_spectrogram_time_s(const CpSpectrogram* plan, size_t frame);

/// Writes bins x frames values, bin after bin. A signal shorter than a segment is refused.
///
/// With both arrays in device memory the work is only queued on `stream`, a cudaStream_t, and may
/// be captured in a graph; a plan's runs must not overlap. Arrays in host memory may be of any
/// size, and the call waits for the result.
CP_API CpStatus cp_spectrogram_run(CpSpectrogram* plan, const float* samples, size_t n_samples,
                                   float* levels, void* stream, CpError* error);

/// Records a run without doing it, in place of any earlier one. On a GPU it becomes a CUDA graph,
/// and both arrays must be in device memory.
CP_API CpStatus cp_spectrogram_record(CpSpectrogram* plan, const float* samples, size_t n_samples,
                                      float* levels, CpError* error);

/// Does the recorded run, on what its samples now hold.
CP_API CpStatus cp_spectrogram_replay(CpSpectrogram* plan, void* stream, CpError* error);

CP_END_DECLS

#endif
