// A spectrogram on all cores. Each thread fills a tile of spectra in its own cache, and then turns
// it into the rows of the result.
#include "base/error.h"
#include "gpu/fft_cpu.h"
#include "gpu/memory.h"
#include "gpu/spectrogram/back_end.h"

#include <omp.h>

enum {
  TILE_VALUES = 1 << 17, // Fits a core's cache
  MAX_TILE_FRAMES = 128,
  LINE_VALUES = CP_CACHE_LINE / sizeof(float),
  VALUES_PER_THREAD = 1 << 17, // Less work than this is not worth waking a thread for
};

typedef struct {
  CpFraming framing;
  size_t tile_frames;
  size_t pitch;         ///< Of a tile's spectra
  size_t thread_values; ///< A thread's scratch: the FFT's input, its output, and a tile
  size_t n_threads;
  float* scratch;
  fftwf_plan fft;
  CpFrames recorded;
} State;

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static float* bins_of(const State* state, float* scratch) {
  return scratch + 2 * state->pitch;
}

static CpStatus open_state(const CpFraming* framing, int index, void** opened, CpError* error) {
  (void)index;
  State* const state = *opened = calloc(1, sizeof *state);
  if (!state) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory");
  }
  state->framing = *framing;
  // An odd number of cache lines, so that a column is spread over the cache's sets.
  state->pitch = (((size_t)framing->n_bins + LINE_VALUES - 1) / LINE_VALUES | 1) * LINE_VALUES;
  state->tile_frames = least(TILE_VALUES / state->pitch + 1, MAX_TILE_FRAMES);
  state->thread_values = (4 + state->tile_frames) * state->pitch;
  state->n_threads = (size_t)omp_get_max_threads();
  const size_t bytes = state->n_threads * state->thread_values * sizeof(float);
  state->scratch = aligned_alloc(CP_CACHE_LINE, bytes);
  if (!state->scratch) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory: an FFT of %d needs %.1f MiB",
                   framing->fft_size, (double)bytes / (1 << 20));
  }
  state->fft =
      cp_fft_new(framing->fft_size, state->scratch, (fftwf_complex*)bins_of(state, state->scratch));
  return CP_OK;
}

static void close_state(void* opened) {
  State* const state = opened;
  if (state) {
    cp_fft_free(state->fft);
    free(state->scratch);
    free(state);
  }
}

CP_FORMULA CpTrend fit_trend(const CpFraming* framing, const float* samples) {
  double sum = 0;
  double moment = 0;
#pragma omp simd reduction(+ : sum)
  for (int n = 0; n < framing->segment; ++n) {
    sum += samples[n] - samples[0];
  }
  if (framing->detrend == CP_DETREND_LINEAR) {
#pragma omp simd reduction(+ : moment)
    for (int n = 0; n < framing->segment; ++n) {
      moment += (samples[n] - samples[0]) * cp_from_middle(n, framing->segment);
    }
  }
  return cp_trend_fit((float)sum, (float)moment, framing->segment);
}

CP_VECTORISED static void taper(const CpFraming* framing, const float* samples,
                                float* restrict reals) {
  const bool detrends = framing->detrend != CP_DETREND_NONE;
  const float first = detrends ? samples[0] : 0;
  const CpTrend trend = detrends ? fit_trend(framing, samples) : (CpTrend){0, 0};
  for (int n = 0; n < framing->segment; ++n) {
    const float rest = samples[n] - first - cp_trend_at(trend, cp_from_middle(n, framing->segment));
    reals[n] = rest * framing->window[n];
  }
}

CP_VECTORISED static void measure(const CpFraming* framing, const float* bins,
                                  float* restrict levels) {
  for (int k = 0; k < framing->n_bins; ++k) {
    const float power = bins[2 * k] * bins[2 * k] + bins[2 * k + 1] * bins[2 * k + 1];
    levels[k] = power * cp_bin_gain(k, framing->fft_size, framing->inner_gain);
  }
  if (framing->decibels) {
    for (int k = 0; k < framing->n_bins; ++k) {
      levels[k] = cp_decibels(levels[k]);
    }
  }
}

CP_VECTORISED static void turn(const State* state, const float* tile, size_t n_frames,
                               float* restrict levels, size_t row_length) {
  for (size_t bin = 0; bin < (size_t)state->framing.n_bins; ++bin) {
    for (size_t frame = 0; frame < n_frames; ++frame) {
      levels[bin * row_length + frame] = tile[frame * state->pitch + bin];
    }
  }
}

static void do_tile(const State* state, CpFrames frames, size_t first, float* scratch) {
  const CpFraming* const framing = &state->framing;
  float* const bins = bins_of(state, scratch);
  float* const tile = bins + 2 * state->pitch;
  const size_t n_frames = least(state->tile_frames, frames.n_frames - first);
  memset(scratch + framing->segment, 0,
         (size_t)(framing->fft_size - framing->segment) * sizeof(float));
  for (size_t frame = 0; frame < n_frames; ++frame) {
    taper(framing, frames.samples + (first + frame) * (size_t)framing->hop, scratch);
    fftwf_execute_dft_r2c(state->fft, scratch, (fftwf_complex*)bins);
    measure(framing, bins, tile + frame * state->pitch);
  }
  turn(state, tile, n_frames, frames.levels + first, frames.n_frames);
}

static size_t threads_for(const State* state, size_t n_frames) {
  const size_t n_values = n_frames * (size_t)state->framing.fft_size;
  return least(n_values / VALUES_PER_THREAD + 1, state->n_threads);
}

static CpStatus run(void* opened, CpFrames frames, void* stream, CpError* error) {
  (void)stream;
  (void)error;
  const State* const state = opened;
#pragma omp parallel for schedule(guided) num_threads((int)threads_for(state, frames.n_frames))
  for (size_t first = 0; first < frames.n_frames; first += state->tile_frames) {
    do_tile(state, frames, first,
            state->scratch + (size_t)omp_get_thread_num() * state->thread_values);
  }
  return CP_OK;
}

static CpStatus record(void* opened, CpFrames frames, CpError* error) {
  (void)error;
  ((State*)opened)->recorded = frames;
  return CP_OK;
}

static CpStatus replay(void* opened, void* stream, CpError* error) {
  return run(opened, ((State*)opened)->recorded, stream, error);
}

const CpSpectrogramBackEnd cp_cpu_spectrogram = {open_state, close_state, run, record, replay};
