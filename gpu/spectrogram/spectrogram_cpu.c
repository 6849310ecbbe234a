// A spectrogram on all cores. Each thread fills a tile of spectra in its own cache, and then turns
// it into the rows of the result.
#include "base/error.h"
#include "base/memory.h"
#include "collaparte/cores.h"
#include "gpu/fft_cpu.h"
#include "gpu/spectrogram/abreast_cpu.h"
#include "gpu/spectrogram/back_end.h"
#include "gpu/spectrogram/chirp_cpu.h"

enum {
  TILE_VALUES = 1 << 17, // Fits a core's cache
  MAX_TILE_FRAMES = 128,
  LINE_VALUES = CP_CACHE_LINE / sizeof(float),
  MIN_TILE_SAMPLES = 1 << 14, // Less work than this is not worth waking a thread for
  MAX_ABREAST_SIZE = 1 << 14, // Longer frames would not fit a core's cache together
};

typedef struct {
  CpFraming framing;
  size_t tile_frames;
  size_t group_frames; ///< That are transformed at once
  size_t pitch;        ///< Of a tile's spectra. That of a group's reals is twice as much
  size_t fft_values;   ///< Of the FFT's output, and of its work memory
  size_t thread_values;
  float* scratch;
  float* tiles; ///< One for each thread, at the end of the scratch
  fftwf_plan fft;
  CpChirp* chirp;     ///< In its place, at sizes with a large prime factor
  CpAbreast* abreast; ///< And at other odd sizes
  CpFrames recorded;
} State;

typedef struct {
  const State* state;
  CpFrames frames;
  bool shares_tile; ///< Whether all tiles are taken as one, which holds every frame
} Job;

/// A thread's part of the scratch.
typedef struct {
  float *reals, *bins, *work;
} Scratch;

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static size_t whole_groups(const State* state, size_t n_frames) {
  return (n_frames + state->group_frames - 1) / state->group_frames * state->group_frames;
}

static Scratch scratch_of(const State* state, size_t thread) {
  float* const reals = state->scratch + thread * state->thread_values;
  float* const bins = reals + 2 * state->pitch * state->group_frames;
  return (Scratch){reals, bins, bins + state->fft_values};
}

static bool plan_fft(State* state) {
  const int size = state->framing.fft_size;
  const Scratch scratch = scratch_of(state, 0);
  if (cp_chirp_length(size)) {
    state->chirp = cp_chirp_new(size, (fftwf_complex*)scratch.bins, (fftwf_complex*)scratch.work);
  } else if (state->group_frames > 1) {
    state->abreast = cp_abreast_new(size);
  } else {
    state->fft = cp_fft_new(size, scratch.reals, (fftwf_complex*)scratch.bins);
  }
  return state->chirp || state->abreast || state->fft;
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
  const int size = framing->fft_size;
  const size_t chirp_length = (size_t)cp_chirp_length(size);
  const bool is_abreast = !chirp_length && size % 2 && size <= MAX_ABREAST_SIZE;
  state->group_frames = is_abreast ? CP_ABREAST_FRAMES : 1;
  state->tile_frames = whole_groups(state, least(TILE_VALUES / state->pitch + 1, MAX_TILE_FRAMES));
  state->fft_values = is_abreast ? cp_abreast_work_values(size) / 2
                                 : 2 * (chirp_length ? chirp_length : state->pitch);
  state->thread_values = 2 * (state->group_frames * state->pitch + state->fft_values);
  const size_t tile_values = state->tile_frames * state->pitch;
  const size_t bytes = cp_core_count() * (state->thread_values + tile_values) * sizeof(float);
  state->scratch = aligned_alloc(CP_CACHE_LINE, bytes);
  if (!state->scratch || !plan_fft(state)) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory: an FFT of %d needs %.1f MiB",
                   framing->fft_size, (double)bytes / (1 << 20));
  }
  state->tiles = state->scratch + cp_core_count() * state->thread_values;
  return CP_OK;
}

static void close_state(void* opened) {
  State* const state = opened;
  if (state) {
    cp_chirp_free(state->chirp);
    free(state->abreast);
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
    const float power = bins[2 * k] * bins[2 * k] + bins[2 * k + 1] * bins[2 * k + 1];
    levels[k] = power * cp_bin_gain(k, framing->fft_size, framing->inner_gain);
  }
  if (framing->decibels) {
    for (int k = 0; k < framing->n_bins; ++k) {
      levels[k] = cp_decibels(levels[k]);
    }
  }
}

CP_VECTORISED static void turn(const State* state, const float* tile, size_t n_frames, CpPiece bins,
                               float* restrict levels, size_t row_length) {
  for (size_t bin = bins.first; bin < bins.end; ++bin) {
    for (size_t frame = 0; frame < n_frames; ++frame) {
      levels[bin * row_length + frame] = tile[frame * state->pitch + bin];
    }
  }
}

static void turn_shared_tile(void* context, CpPiece bins) {
  const Job* const job = context;
  turn(job->state, job->state->tiles, job->frames.n_frames, bins, job->frames.levels,
       job->frames.n_frames);
}

/// Returns the group's bins, which lie as far apart as its reals.
static const float* transform(const State* state, Scratch scratch) {
  fftwf_complex* const bins = (fftwf_complex*)scratch.bins;
  if (state->abreast) {
    cp_abreast_transform(state->abreast, scratch.reals, 2 * state->pitch, scratch.bins);
    return scratch.reals;
  }
  if (state->chirp) {
    cp_chirp_transform(state->chirp, scratch.reals, bins, (fftwf_complex*)scratch.work);
  } else {
    fftwf_execute_dft_r2c(state->fft, scratch.reals, bins);
  }
  return scratch.bins;
}

static void do_tile(void* context, CpPiece piece) {
  const Job* const job = context;
  const State* const state = job->state;
  const CpFraming* const framing = &state->framing;
  const Scratch scratch = scratch_of(state, piece.core);
  const size_t place = job->shares_tile ? piece.first : piece.core * state->tile_frames;
  float* const tile = state->tiles + place * state->pitch;
  for (size_t first = piece.first; first < piece.end; first += state->group_frames) {
    for (size_t i = 0; i < state->group_frames; ++i) {
      const size_t frame = least(first + i, piece.end - 1); // Fills up a last group
      taper(framing, job->frames.samples + frame * (size_t)framing->hop,
            scratch.reals + 2 * i * state->pitch);
    }
    const float* const bins = transform(state, scratch);
    for (size_t i = 0; i < state->group_frames; ++i) {
      measure(framing, bins + 2 * i * state->pitch,
              tile + (first + i - piece.first) * state->pitch);
    }
  }
  if (!job->shares_tile) {
    turn(state, tile, piece.end - piece.first, (CpPiece){.end = (size_t)framing->n_bins},
         job->frames.levels + piece.first, job->frames.n_frames);
  }
}

static CpStatus run(void* opened, CpFrames frames, void* stream, CpError* error) {
  (void)stream;
  (void)error;
  const State* const state = opened;
  // A short signal is spread over the cores in narrower tiles.
  const size_t share =
      whole_groups(state, frames.n_frames / cp_core_count() +
                              MIN_TILE_SAMPLES / (size_t)state->framing.fft_size + 1);
  // If those are narrower than a cache line, the cores would fight over each line of the rows.
  Job job = {state, frames, share <= least(state->tile_frames, LINE_VALUES)};
  cp_share_work(frames.n_frames, least(share, state->tile_frames), do_tile, &job);
  if (job.shares_tile) {
    cp_share_work((size_t)state->framing.n_bins, MIN_TILE_SAMPLES / frames.n_frames,
                  turn_shared_tile, &job);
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
