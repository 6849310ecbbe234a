// A spectrogram on all cores. Each thread fills a tile of spectra in its own cache, and then
// transposes it into the rows of the result.
#include "base/error.h"
#include "base/memory.h"
#include "collaparte/cores.h"
#include "gpu/arrays/spectrogram/back_end.h"
#include "gpu/fft_cpu.h"

#include <sys/param.h>

enum {
  TILE_VALUES = 1 << 17, // Fits a core's cache
  MAX_TILE_FRAMES = 128,
  MIN_TILE_SAMPLES = 1 << 14, // Less work than this is not worth waking a thread for
};

static const size_t LINE_VALUES = CP_CACHE_LINE / sizeof(float);

typedef struct {
  CpFraming framing;
  fftwf_plan fft;
  size_t tile_frames;
  size_t pitch;   ///< Of a tile's spectra
  float* scratch; ///< For each core: a frame and its bins, of two pitches each, and then a tile
  CpFrames recorded;
} State;

typedef struct {
  const State* state;
  CpFrames frames;
} Job;

static size_t core_values(const State* state) {
  return (4 + state->tile_frames) * state->pitch;
}

static CpStatus open_state(const CpFraming* framing, int index, void** opened, CpError* error) {
  (void)index;
  State* const state = *opened = calloc(1, sizeof *state);
  if (!state) {
    return CP_OUT_OF_MEMORY(error);
  }
  state->framing = *framing;
  // An odd number of cache lines, so that a column is spread over the cache's sets.
  state->pitch = (howmany((size_t)framing->n_bins, LINE_VALUES) | 1) * LINE_VALUES;
  state->tile_frames = MIN(TILE_VALUES / state->pitch + 1, MAX_TILE_FRAMES);
  const size_t bytes = cp_core_count() * core_values(state) * sizeof(float);
  state->scratch = aligned_alloc(CP_CACHE_LINE, bytes);
  if (!state->scratch) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory: an FFT of %d needs %.1f MiB",
                   framing->fft_size, (double)bytes / (1 << 20));
  }
  state->fft = cp_fft_new(framing->fft_size, state->scratch,
                          (fftwf_complex*)(state->scratch + 2 * state->pitch));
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
  memset(reals + framing->segment, 0,
         (size_t)(framing->fft_size - framing->segment) * sizeof *reals);
}

CP_VECTORISED static void measure(const CpFraming* framing, const float* bins,
                                  float* restrict levels) {
  for (int k = 0; k < framing->n_bins; ++k) {
    const float power = cp_power(bins[2 * k], bins[2 * k + 1]);
    levels[k] = power * cp_bin_gain(k, framing->fft_size, framing->inner_gain);
  }
  if (framing->decibels) {
    for (int k = 0; k < framing->n_bins; ++k) {
      levels[k] = cp_decibels(levels[k], CP_SPECTROGRAM_FLOOR_DB);
    }
  }
}

CP_VECTORISED static void transpose(const State* state, const float* tile, size_t n_frames,
                                    float* restrict levels, size_t row_length) {
  for (size_t bin = 0; bin < (size_t)state->framing.n_bins; ++bin) {
    for (size_t frame = 0; frame < n_frames; ++frame) {
      levels[bin * row_length + frame] = tile[frame * state->pitch + bin];
    }
  }
}

static void do_tile(void* context, CpPiece piece) {
  const Job* const job = context;
  const State* const state = job->state;
  const CpFraming* const framing = &state->framing;
  float* const reals = state->scratch + piece.core * core_values(state);
  float* const bins = reals + 2 * state->pitch;
  float* const tile = bins + 2 * state->pitch;
  for (size_t frame = piece.first; frame < piece.end; ++frame) {
    taper(framing, job->frames.samples + frame * (size_t)framing->hop, reals);
    fftwf_execute_dft_r2c(state->fft, reals, (fftwf_complex*)bins);
    measure(framing, bins, tile + (frame - piece.first) * state->pitch);
  }
  transpose(state, tile, piece.end - piece.first, job->frames.levels + piece.first,
            job->frames.n_frames);
}

static CpStatus run(void* opened, CpFrames frames, void* stream, CpError* error) {
  (void)stream;
  (void)error;
  const State* const state = opened;
  // A short signal is spread over the cores in narrower tiles.
  const size_t share =
      frames.n_frames / cp_core_count() + MIN_TILE_SAMPLES / (size_t)state->framing.fft_size + 1;
  cp_share_work(frames.n_frames, MIN(share, state->tile_frames), do_tile, &(Job){state, frames});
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
