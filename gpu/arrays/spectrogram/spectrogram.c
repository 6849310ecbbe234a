#include "collaparte/spectrogram.h"

#include "base/error.h"
#include "base/gpu_start.h"
#include "gpu/arrays/spectrogram/back_end.h"
#include "gpu/arrays/spectrogram/window.h"
#include "gpu/cores.h"
#include "gpu/module.h"

#include <stdlib.h>

// What decides between the CPU and a GPU, for arrays in host memory.
static const double CORE_S_PER_BUTTERFLY = 0.2e-9;
static const double BUS_BYTES_PER_S = 5e9;

struct CpSpectrogram {
  CpSpectrogramOptions options;
  CpFraming framing;
  const CpSpectrogramBackEnd* back_end;
  void* state;
  bool is_recorded;
  float window[];
};

CpSpectrogramOptions cp_spectrogram_defaults(void) {
  return (CpSpectrogramOptions){
      .rate_hz = 1, .segment = 256, .overlap = -1, .window_parameter = 0.25};
}

static CpStatus check(const CpSpectrogramOptions* options, CpError* error) {
  if (!(options->rate_hz > 0 && isfinite(options->rate_hz))) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the sample rate must be above 0, not %g",
                   options->rate_hz);
  }
  if (options->segment < 1) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a segment needs at least 1 sample, not %d",
                   options->segment);
  }
  if (options->overlap >= options->segment) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the overlap, %d, must be less than the segment, %d",
                   options->overlap, options->segment);
  }
  if (options->fft_size < options->segment) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the FFT size, %d, must be at least the segment, %d",
                   options->fft_size, options->segment);
  }
  if (options->fft_size > CP_SPECTROGRAM_MAX_FFT) {
    return CP_FAIL(error, CP_ERR_LIMIT, "the FFT size, %d, is past the limit of %d",
                   options->fft_size, CP_SPECTROGRAM_MAX_FFT);
  }
  if ((unsigned)options->detrend > CP_DETREND_NONE ||
      (unsigned)options->scaling > CP_SCALING_POWER) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no such detrending or scaling");
  }
  return options->weights ? CP_OK
                          : cp_window_check(options->window, options->window_parameter, error);
}

static CpStatus make_window(const CpSpectrogramOptions* options, float* window, CpError* error) {
  if (options->weights) {
    memcpy(window, options->weights, (size_t)options->segment * sizeof *window);
  } else {
    cp_window_fill(options->window, options->window_parameter, options->segment, window);
  }
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(+ : sum, squares)
  for (int n = 0; n < options->segment; ++n) {
    sum += window[n];
    squares += (double)window[n] * window[n];
  }
  const double divisor = options->scaling == CP_SCALING_DENSITY ? sqrt(options->rate_hz * squares)
                         : options->scaling == CP_SCALING_SPECTRUM ? sum
                                                                   : 1;
  if (!isfinite(squares) || !isnormal((float)divisor)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the window cannot be scaled: its weights come to 0, or are not finite");
  }
  for (int n = 0; n < options->segment; ++n) {
    window[n] = (float)(window[n] * (1 / divisor));
  }
  return CP_OK;
}

static bool gpu_would_be_faster(const CpSpectrogram* plan) {
  const double size = plan->framing.fft_size;
  const double n_frames = (double)cp_spectrogram_frames(plan, plan->options.expected_samples);
  const double bytes = n_frames * (plan->framing.hop + plan->framing.n_bins) * sizeof(float);
  const double cpu_s =
      n_frames * size * log2(size) * CORE_S_PER_BUTTERFLY / (double)cp_core_count();
  return CP_GPU_START_S + bytes / BUS_BYTES_PER_S < cpu_s;
}

static CpStatus open_on(CpSpectrogram* plan, CpDevice device, CpError* error) {
  plan->options.device = device;
  plan->back_end = device.kind == CP_DEVICE_GPU
                       ? cp_module_find(device.index, "cp_cuda_spectrogram", error)
                       : &cp_cpu_spectrogram;
  if (!plan->back_end) {
    return CP_ERR_DEVICE;
  }
  const CpStatus status = plan->back_end->open(&plan->framing, device.index, &plan->state, error);
  if (status != CP_OK) {
    plan->back_end->close(plan->state);
  }
  return status;
}

static CpStatus open_back_end(CpSpectrogram* plan, CpError* error) {
  if (plan->options.device.kind != CP_DEVICE_AUTO) {
    return open_on(plan, plan->options.device, error);
  }
  if (gpu_would_be_faster(plan) && open_on(plan, (CpDevice){CP_DEVICE_GPU, 0}, NULL) == CP_OK) {
    return CP_OK;
  }
  return open_on(plan, (CpDevice){CP_DEVICE_CPU, 0}, error);
}

CpStatus cp_spectrogram_new(const CpSpectrogramOptions* options, CpSpectrogram** plan,
                            CpError* error) {
  *plan = NULL;
  CpSpectrogramOptions settled = *options;
  settled.overlap = options->overlap < 0 ? options->segment / 8 : options->overlap;
  settled.fft_size = options->fft_size ? options->fft_size : options->segment;
  CpStatus status = check(&settled, error);
  if (status != CP_OK) {
    return status;
  }
  CpSpectrogram* const made = calloc(1, sizeof *made + (size_t)settled.segment * sizeof(float));
  if (!made) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for a window of %d", settled.segment);
  }
  made->options = settled;
  made->options.weights = NULL;
  made->framing = (CpFraming){.segment = settled.segment,
                              .hop = settled.segment - settled.overlap,
                              .fft_size = settled.fft_size,
                              .n_bins = settled.fft_size / 2 + 1,
                              .detrend = settled.detrend,
                              .inner_gain = settled.scaling == CP_SCALING_POWER ? 1 : 2,
                              .decibels = settled.decibels,
                              .window = made->window};
  status = make_window(&settled, made->window, error);
  if (status == CP_OK) {
    status = open_back_end(made, error);
  }
  if (status != CP_OK) {
    free(made);
    return status;
  }
  cp_cores_retain();
  *plan = made;
  return CP_OK;
}

void cp_spectrogram_free(CpSpectrogram* plan) {
  if (plan) {
    plan->back_end->close(plan->state);
    free(plan);
    cp_cores_release();
  }
}

const CpSpectrogramOptions* cp_spectrogram_options(const CpSpectrogram* plan) {
  return &plan->options;
}

size_t cp_spectrogram_bins(const CpSpectrogram* plan) {
  return (size_t)plan->framing.n_bins;
}

size_t cp_spectrogram_frames(const CpSpectrogram* plan, size_t n_samples) {
  const size_t segment = (size_t)plan->framing.segment;
  return n_samples < segment ? 0 : (n_samples - segment) / (size_t)plan->framing.hop + 1;
}

double cp_spectrogram_frequency_hz(const CpSpectrogram* plan, size_t bin) {
  return (double)bin * plan->options.rate_hz / plan->framing.fft_size;
}

double cp_spectrogram_time_s(const CpSpectrogram* plan, size_t frame) {
  return (0.5 * plan->framing.segment + (double)frame * plan->framing.hop) / plan->options.rate_hz;
}

static CpStatus check_length(const CpSpectrogram* plan, size_t n_samples, CpError* error) {
  return cp_spectrogram_frames(plan, n_samples)
             ? CP_OK
             : CP_FAIL(error, CP_ERR_ARGUMENT,
                       "the signal, of %zu samples, is shorter than a segment of %d", n_samples,
                       plan->framing.segment);
}

CpStatus cp_spectrogram_run(CpSpectrogram* plan, const float* samples, size_t n_samples,
                            float* levels, void* stream, CpError* error) {
  const size_t n_frames = cp_spectrogram_frames(plan, n_samples);
  const CpStatus status = check_length(plan, n_samples, error);
  return status != CP_OK ? status
                         : plan->back_end->run(plan->state, (CpFrames){samples, n_frames, levels},
                                               stream, error);
}

CpStatus cp_spectrogram_record(CpSpectrogram* plan, const float* samples, size_t n_samples,
                               float* levels, CpError* error) {
  const size_t n_frames = cp_spectrogram_frames(plan, n_samples);
  CpStatus status = check_length(plan, n_samples, error);
  if (status == CP_OK) {
    status = plan->back_end->record(plan->state, (CpFrames){samples, n_frames, levels}, error);
  }
  plan->is_recorded = status == CP_OK;
  return status;
}

CpStatus cp_spectrogram_replay(CpSpectrogram* plan, void* stream, CpError* error) {
  if (!plan->is_recorded) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "no run has been recorded");
  }
  return plan->back_end->replay(plan->state, stream, error);
}
