// A spectrogram on all cores. Each thread fills a tile of spectra in its own cache, and then turns
// it into the rows of the result.
#include "base/error.h"
#include "base/memory.h"
#include "collaparte/cores.h"
#include "gpu/arrays/spectrogram/back_end.h"
#include "gpu/arrays/spectrogram/transform_cpu.h"

#include <sys/param.h>

enum {
  TILE_VALUES = 1 << 17, // Fits a core's cache
  MAX_TILE_FRAMES = 128,
  MIN_TILE_SAMPLES = 1 << 14, // Less work than this is not worth waking a thread for
};

static const size_t LINE_VALUES = CP_CACHE_LINE / sizeof(float);

typedef struct {
  CpFraming framing;
  const CpTransformWay* way;
  CpTransform transform;
  size_t tile_frames;
  size_t pitch;         ///< Of a tile's spectra
  size_t thread_values; ///< A group of frames, and then the transform's work memory
  float* scratch;       ///< Those of each thread, then a tile for each, and the transform's table
  float* tiles;
  CpFrames recorded;
} State;

typedef struct {
  const State* state;
  CpFrames frames;
  bool shares_tile; ///< Whether all tiles are taken as one, which holds every frame
} Job;

static CpScratch scratch_of(const State* state, size_t core) {
  float* const frames = state->scratch + core * state->thread_values;
  return (CpScratch){frames,
                     (CpComplex*)(frames + state->way->group_frames * state->transform.pitch)};
}

static CpStatus open_state(const CpFraming* framing, int index, void** opened, CpError* error) {
  (void)index;
  State* const state = *opened = calloc(1, sizeof *state);
  if (!state) {
    return CP_OUT_OF_MEMORY(error);
  }
  const size_t size = (size_t)framing->fft_size;
  const CpTransformWay* const way = state->way = cp_transform_way(size);
  state->framing = *framing;
  // An odd number of cache lines, so that a column is spread over the cache's sets.
  state->pitch = (howmany((size_t)framing->n_bins, LINE_VALUES) | 1) * LINE_VALUES;
  state->transform = (CpTransform){.size = size, .pitch = 2 * state->pitch};
  state->tile_frames =
      roundup(MIN(TILE_VALUES / state->pitch + 1, MAX_TILE_FRAMES), way->group_frames);
  state->thread_values =
      way->group_frames * state->transform.pitch + roundup(2 * way->work_points(size), LINE_VALUES);
  const size_t n_values =
      cp_core_count() * (state->thread_values + state->tile_frames * state->pitch);
  const size_t bytes = n_values * sizeof(float) + way->table_points(size) * sizeof(CpComplex);
  state->scratch = aligned_alloc(CP_CACHE_LINE, roundup(bytes, (size_t)CP_CACHE_LINE));
  if (!state->scratch) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory: an FFT of %d needs %.1f MiB",
                   framing->fft_size, (double)bytes / (1 << 20));
  }
  state->tiles = state->scratch + cp_core_count() * state->thread_values;
  state->transform.table = (CpComplex*)(state->scratch + n_values);
  way->prepare(&state->transform, scratch_of(state, 0));
  return CP_OK;
}

static void close_state(void* opened) {
  State* const state = opened;
  if (state) {
    cp_fft_free(state->transform.plans[0]);
    cp_fft_free(state->transform.plans[1]);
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

static void do_tile(void* context, CpPiece piece) {
  const Job* const job = context;
  const State* const state = job->state;
  const CpFraming* const framing = &state->framing;
  const size_t group_frames = state->way->group_frames;
  const CpScratch scratch = scratch_of(state, piece.core);
  const size_t place = job->shares_tile ? piece.first : piece.core * state->tile_frames;
  float* const tile = state->tiles + place * state->pitch;
  for (size_t first = piece.first; first < piece.end; first += group_frames) {
    for (size_t i = 0; i < group_frames; ++i) {
      const size_t frame = MIN(first + i, piece.end - 1); // Fills up a last group
      taper(framing, job->frames.samples + frame * (size_t)framing->hop,
            scratch.frames + i * state->transform.pitch);
    }
    const float* const bins = state->way->run(&state->transform, scratch);
    for (size_t i = 0; i < group_frames; ++i) {
      measure(framing, bins + i * state->transform.pitch,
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
  const size_t least_share =
      frames.n_frames / cp_core_count() + MIN_TILE_SAMPLES / state->transform.size + 1;
  const size_t share = roundup(least_share, state->way->group_frames);
  // If those are narrower than a cache line, the cores would fight over each line of the rows.
  Job job = {state, frames, share <= MIN(state->tile_frames, LINE_VALUES)};
  cp_share_work(frames.n_frames, MIN(share, state->tile_frames), do_tile, &job);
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
