// The spectrogram, on synthetic signals that are already in the device's memory.
#include "bench/speed/device.h"
#include "bench/speed/measure.h"
#include "collaparte/spectrogram.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

#include <stdio.h>

enum {
  HOUR = 3600 * 48000,
  BLOCK = 1000003, // The signal repeats after this prime, so that no two frames are alike
  CHECKED_FRAMES = 50,
  CHECKED_BINS = 9,
  SMALL_BLOCKS = 3, // With --small: enough for those frames at the longest size
};

typedef struct {
  const char* name;
  size_t n_samples;
  int segment, overlap, fft_size;
  CpWindow window;
  CpDetrend detrend;
  int n_replays; ///< Back to back, in one timing. Several are reported in microseconds
} Case;

static const Case CASES[] = {
    {"hour_ms", HOUR, 2048, 1536, 0, CP_WINDOW_HANN, CP_DETREND_NONE, 1},
    {"small_us", 100000, 256, 32, 0, CP_WINDOW_BOXCAR, CP_DETREND_NONE, 1000},
    {"aligned_ms", HOUR - 512, 2048, 1536, 0, CP_WINDOW_HANN, CP_DETREND_NONE, 1},
    {"odd_hop_ms", HOUR - 1, 2048, 1537, 0, CP_WINDOW_HANN, CP_DETREND_NONE, 1},
    {"padded_ms", HOUR, 2001, 1489, 2048, CP_WINDOW_HANN, CP_DETREND_NONE, 1},
    {"defaults_ms", HOUR, 256, 32, 0, CP_WINDOW_TUKEY, CP_DETREND_CONSTANT, 1},
    {"detrended_ms", HOUR, 2048, 1536, 0, CP_WINDOW_HANN, CP_DETREND_CONSTANT, 1},
};

/// The hour's work at other sizes. A hop of a quarter keeps the bytes the same.
static const int SIZES[] = {64, 400, 441, 1024, 2003, 4096, 4800, 8192, 16384, 65536};

typedef struct {
  CpSpectrogram* plan;
  int n_replays;
  size_t n_done; ///< Counted, so that the time is divided by what was really launched
} Work;

static void replay(void* context, void* stream) {
  Work* const work = context;
  CpError error;
  for (int i = 0; i < work->n_replays; ++i, ++work->n_done) {
    cp_require(cp_spectrogram_replay(work->plan, stream, &error) == CP_OK, error.message);
  }
}

static CpSpectrogram* new_plan(const Case* row, CpDevice device) {
  CpSpectrogramOptions options = cp_spectrogram_defaults();
  options.segment = row->segment;
  options.overlap = row->overlap;
  options.fft_size = row->fft_size;
  options.window = row->window;
  options.detrend = row->detrend;
  options.scaling = CP_SCALING_POWER;
  options.device = device;
  CpSpectrogram* plan = NULL;
  CpError error;
  cp_require(cp_spectrogram_new(&options, &plan, &error) == CP_OK, error.message);
  return plan;
}

/// Compares the last frames of some bins with those of a run on the CPU over them alone.
static bool ends_rightly(const CpBench* bench, const Case* row, const float* samples,
                         size_t n_frames, const float* levels) {
  const size_t hop = (size_t)(row->segment - row->overlap);
  const size_t first = n_frames - CHECKED_FRAMES;
  const size_t n_samples = (CHECKED_FRAMES - 1) * hop + (size_t)row->segment;
  CpSpectrogram* const plan = new_plan(row, (CpDevice){CP_DEVICE_CPU, 0});
  const size_t n_bins = cp_spectrogram_bins(plan);
  float* const end = cp_allocate(n_samples, sizeof *end);
  float* const expected = cp_allocate(n_bins * CHECKED_FRAMES, sizeof *expected);
  cp_device_copy(bench, end, samples + first * hop, n_samples * sizeof *end);
  bool is_right = cp_spectrogram_run(plan, end, n_samples, expected, NULL, NULL) == CP_OK;
  for (size_t i = 0; i < CHECKED_BINS; ++i) {
    const size_t bin = i * (n_bins - 1) / (CHECKED_BINS - 1);
    float found[CHECKED_FRAMES];
    cp_device_copy(bench, found, levels + bin * n_frames + first, sizeof found);
    for (size_t frame = 0; frame < CHECKED_FRAMES; ++frame) {
      const float level = expected[bin * CHECKED_FRAMES + frame];
      is_right &= fabsf(found[frame] - level) < 1e-4F * (level + (float)row->segment);
    }
  }
  free(expected);
  free(end);
  cp_spectrogram_free(plan);
  return is_right;
}

static bool measure(const CpBench* bench, const Case* row, const float* samples) {
  const size_t n_samples =
      bench->small ? CHECKED_FRAMES * (size_t)(row->segment - row->overlap) + (size_t)row->segment
                   : row->n_samples;
  Work work = {new_plan(row, bench->device), bench->small ? 1 : row->n_replays, 0};
  const size_t n_frames = cp_spectrogram_frames(work.plan, n_samples);
  float* const levels =
      cp_device_allocate(bench, cp_spectrogram_bins(work.plan) * n_frames * sizeof *levels);
  CpError error;
  cp_require(cp_spectrogram_record(work.plan, samples, n_samples, levels, &error) == CP_OK,
             error.message);
  const size_t n_runs = bench->device.kind == CP_DEVICE_GPU ? 21 : 3;
  const double total_ms = cp_device_time_ms(bench, replay, &work, n_runs);
  const double ms = total_ms * (double)(n_runs + 1) / (double)work.n_done; // With the warm-up
  const bool is_right = ends_rightly(bench, row, samples, n_frames, levels);
  if (is_right) {
    cp_print_row(row->n_replays > 1 ? 1e3 * ms : ms, "spectrogram_%s", row->name);
  } else {
    warnx("spectrogram_%s: the last frames are wrong", row->name);
  }
  cp_device_free(bench, levels);
  cp_spectrogram_free(work.plan);
  return is_right;
}

bool cp_bench_spectrogram(const CpBench* bench) {
  float* const block = cp_allocate(BLOCK, sizeof *block);
  CpRandom random = cp_random(1);
  for (int n = 0; n < BLOCK; ++n) {
    block[n] = (float)(sin(0.3 * n + 500 * cos(1e-4 * n)) + cp_random_normal(&random));
  }
  const size_t n_blocks = bench->small ? SMALL_BLOCKS : HOUR / BLOCK + 1;
  float* const samples = cp_device_allocate(bench, n_blocks * BLOCK * sizeof *samples);
  for (size_t i = 0; i < n_blocks; ++i) {
    cp_device_copy(bench, samples + i * BLOCK, block, BLOCK * sizeof *block);
  }
  bool all_right = true;
  for (size_t i = 0; i < sizeof CASES / sizeof *CASES; ++i) {
    all_right &= measure(bench, &CASES[i], samples);
  }
  for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; ++i) {
    char name[32];
    (void)snprintf(name, sizeof name, "fft_%d_ms", SIZES[i]);
    const Case row = {name, HOUR,           SIZES[i],        SIZES[i] - SIZES[i] / 4,
                      0,    CP_WINDOW_HANN, CP_DETREND_NONE, 1};
    all_right &= measure(bench, &row, samples);
  }
  cp_device_free(bench, samples);
  free(block);
  return all_right;
}
