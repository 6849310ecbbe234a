// The loop on all cores. Each thread keeps to its own rows, and they meet once an iteration.
#include "gpu/clean/engine_cpu.h"

#include <omp.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
  TILE = CP_CLEAN_PITCH_STEP,
  THREAD_WORK = 1 << 15, ///< Pixels an iteration that make a thread worth waiting for
  MAX_POLLS = 1000000,   ///< About half a millisecond, which is longer than the shortest sleep
};

/// The rows `first`, `first + step`, and so on, counted through all the planes.
typedef struct {
  int first, step, count;
  int32_t* peaks;
} Share;

static float* row_pixels(const CpCleanField* field, int row) {
  return field->planes + (ptrdiff_t)row * field->pitch;
}

static int32_t* row_tiles(const CpCleanCpu* cpu, int row) {
  return cpu->tile_peaks + (ptrdiff_t)row * cpu->tiles_pitch;
}

CP_FORMULA int32_t largest(const int32_t* magnitudes, int count) {
  int32_t best = 0;
  for (int i = 0; i < count; ++i) {
    best = cp_most(best, magnitudes[i]);
  }
  return best;
}

CP_VECTORISED static void scan_row(const CpCleanCpu* cpu, int row, int left, int right) {
  const float* const pixels = row_pixels(&cpu->base.field, row);
  for (int tile = left / TILE; tile * TILE < right; ++tile) {
    int32_t best = 0;
    for (int x = 0; x < TILE; ++x) {
      best = cp_most(best, cp_clean_magnitude(pixels[tile * TILE + x]));
    }
    row_tiles(cpu, row)[tile] = best;
  }
}

void cp_clean_cpu_scan(CpCleanEngine* engine) {
  const double start_s = omp_get_wtime();
#pragma omp parallel for
  for (int row = 0; row < engine->field.n_scales * engine->field.rows; ++row) {
    scan_row((CpCleanCpu*)engine, row, 0, engine->field.width);
  }
  engine->loop_s += omp_get_wtime() - start_s;
}

CP_VECTORISED static CpCleanKey best_of(const CpCleanCpu* cpu, const Share* share) {
  const int32_t best = largest(share->peaks, share->count);
  if (!best) {
    return 0;
  }
  int own = 0;
  while (share->peaks[own] != best) {
    ++own;
  }
  const int row = share->first + own * share->step;
  const float* const pixels = row_pixels(&cpu->base.field, row);
  int x = 0;
  while (row_tiles(cpu, row)[x / TILE] != best) {
    x += TILE;
  }
  while (cp_clean_magnitude(pixels[x]) != best) {
    ++x;
  }
  return cp_clean_key(pixels[x], row * cpu->base.field.pitch + x);
}

/// An OpenMP barrier would spin for milliseconds, and on a busy machine hold the very core that
/// the awaited thread needs.
static CpCleanKey await_offer(_Atomic CpCleanKey* place, CpCleanKey mark) {
  for (int polls = 0;; ++polls) {
    const CpCleanKey offer = atomic_load_explicit(place, memory_order_acquire);
    if ((offer & 1U) == mark) {
      return offer;
    }
    if (polls > MAX_POLLS) {
      usleep(1);
    }
  }
}

static CpCleanKey best_of_all(const CpCleanCpu* cpu, const Share* share, int turn) {
  const CpCleanKey mark = cp_clean_turn_mark(turn);
  atomic_store_explicit(&cpu->offers[share->first][turn % 2], best_of(cpu, share) | mark,
                        memory_order_release);
  CpCleanKey best = 0;
  for (int thread = 0; thread < share->step; ++thread) {
    const CpCleanKey offer = await_offer(&cpu->offers[thread][turn % 2], mark);
    best = offer > best ? offer : best;
  }
  return best;
}

/// The first of a share's rows that is not before `row`, as an index into the share.
static int first_own(const Share* share, int row) {
  return (row - share->first + share->step - 1) / share->step;
}

CP_VECTORISED static void subtract(const CpCleanCpu* cpu, const Share* share, CpCleanPeak peak) {
  const CpCleanField* const field = &cpu->base.field;
  const int corner_x = peak.x - field->cross_x;
  const int corner_y = peak.y - field->cross_y;
  const int left = cp_most(corner_x, 0);
  const int right = cp_least(corner_x + field->cross_width, field->width);
  const int bottom = cp_least(corner_y + field->cross_height, field->height);
  for (int t = 0; t < field->n_scales; ++t) {
    const float amount = peak.value * field->steps[peak.scale][t];
    const int end = first_own(share, t * field->rows + bottom);
    for (int own = first_own(share, t * field->rows + cp_most(corner_y, 0)); own < end; ++own) {
      const int row = share->first + own * share->step;
      float* restrict const pixels = row_pixels(field, row) + left;
      const float* restrict const cross =
          cp_clean_cross(field, peak.scale, t) +
          (ptrdiff_t)(row - t * field->rows - corner_y) * field->cross_width + (left - corner_x);
      for (int x = 0; x < right - left; ++x) {
        pixels[x] -= amount * cross[x];
      }
      scan_row(cpu, row, left, right);
      share->peaks[own] = largest(row_tiles(cpu, row), cpu->tiles_pitch);
    }
  }
}

static void add_to_model(const CpCleanField* field, const Share* share, CpCleanPeak peak) {
  const int reach = field->reaches[peak.scale];
  for (int y = share->first + first_own(share, peak.y - reach) * share->step; y <= peak.y + reach;
       y += share->step) {
    for (int x = peak.x - reach; x <= peak.x + reach; ++x) {
      field->model[(ptrdiff_t)y * field->width + x] += cp_clean_component(field, peak, x, y);
    }
  }
}

void cp_clean_cpu_iterate(CpCleanEngine* engine, CpCleanStretch* stretch, CpCleanPeak* peaks) {
  const CpCleanCpu* const cpu = (CpCleanCpu*)engine;
  const CpCleanField* const field = &engine->field;
  const double start_s = omp_get_wtime();
  memset((void*)cpu->offers, 0, (size_t)cpu->n_threads * sizeof *cpu->offers);
  CpCleanStretch own = *stretch; // Every thread comes to the same decisions
#pragma omp parallel firstprivate(own)                                                             \
    num_threads((int)fmin(cpu->n_threads, 1 + cp_clean_iteration_work(field) / THREAD_WORK))
  {
    const int rows = field->n_scales * field->rows;
    Share share = {.first = omp_get_thread_num(), .step = omp_get_num_threads()};
    share.count = first_own(&share, rows);
    share.peaks = cpu->row_peaks + share.first * (rows / share.step + 1);
    for (int i = 0; i < share.count; ++i) {
      share.peaks[i] = largest(row_tiles(cpu, share.first + i * share.step), cpu->tiles_pitch);
    }
    for (CpCleanKey best; best = best_of_all(cpu, &share, own.count), cp_clean_goes_on(&own, best);
         ++own.count) {
      const CpCleanPeak peak = cp_clean_key_peak(field, best);
      subtract(cpu, &share, peak);
      add_to_model(field, &share, peak);
      if (share.first == 0) {
        peaks[own.count] = peak;
      }
    }
    if (share.first == 0) {
      *stretch = own;
    }
  }
  engine->loop_s += omp_get_wtime() - start_s;
}
