// The loop on all cores. In each iteration, a core takes the same share of the rows if it can.
//
// With a patch, as in Clark's CLEAN, it updates only what it may yet pick: the tiles that reach
// above the cycle's floor. The rest wait for the next cycle, which makes them afresh.
#include "base/monotonic.h"
#include "gpu/arrays/clean/back_end_cpu.h"

enum {
  TILE = CP_CLEAN_TILE,
  THREAD_WORK = 1 << 15, ///< Pixels an iteration that make a thread worth waiting for
};

/// What the cores share.
typedef struct {
  const CpCleanCpu* cpu;
  int n_shares;
  int32_t cutoff; ///< The magnitude at which a tile is left alone
  CpCleanPeak peak;
} Round;

static float* row_pixels(const CpCleanField* field, int row) {
  return field->planes + (ptrdiff_t)row * field->pitch;
}

static int32_t* row_tiles(const CpCleanCpu* cpu, int row) {
  return cpu->tile_peaks + (ptrdiff_t)row * cpu->tiles_pitch;
}

CP_FORMULA int32_t largest(const int32_t* magnitudes, int count) {
  int32_t best = 0;
  for (int i = 0; i < count; ++i) {
    best = MAX(best, magnitudes[i]);
  }
  return best;
}

CP_FORMULA int32_t tile_peak(const float* pixels) {
  int32_t best = 0;
  for (int x = 0; x < TILE; ++x) {
    const int32_t magnitude = cp_clean_magnitude(pixels[x]);
    best = MAX(best, magnitude);
  }
  return best;
}

CP_VECTORISED static void scan_rows(void* context, CpPiece rows) {
  const CpCleanCpu* const cpu = context;
  const CpCleanField* const field = &cpu->base.field;
  for (int row = (int)rows.first; row < (int)rows.end; ++row) {
    for (int x = 0; x < field->width; x += TILE) {
      row_tiles(cpu, row)[x / TILE] = tile_peak(row_pixels(field, row) + x);
    }
  }
}

void cp_clean_cpu_scan(CpCleanWorkspace* workspace) {
  const CpCleanField* const field = &workspace->field;
  const double start_s = cp_now_s();
  cp_share_work((size_t)field->n_scales * (size_t)field->rows, THREAD_WORK / (size_t)field->width,
                scan_rows, workspace);
  workspace->loop_s += cp_now_s() - start_s;
}

CP_VECTORISED static CpCleanKey best_of(const CpCleanCpu* cpu, const CpCleanShare* share) {
  const int32_t best = largest(share->peaks, share->count);
  if (!best) {
    return 0;
  }
  int own = 0;
  while (own + TILE < share->count && largest(share->peaks + own, TILE) != best) {
    own += TILE;
  }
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

/// The first of a share's rows that is not before `row`, as an index into the share.
static int first_own(const CpCleanShare* share, int row) {
  return howmany(row - share->first, share->step);
}

CP_FORMULA void subtract_run(float* restrict pixels, const float* restrict cross, int count,
                             float amount) {
  for (int x = 0; x < count; ++x) {
    pixels[x] -= amount * cross[x];
  }
}

/// Updates the live tiles of a row from `left` up to `right`. `cross` starts at `left`.
CP_FORMULA void subtract_row(float* restrict pixels, int32_t* restrict tiles, int32_t cutoff,
                             int left, int right, const float* restrict cross, float amount) {
  for (int tile = left / TILE; tile * TILE < right; ++tile) {
    if (tiles[tile] > cutoff) {
      const int first = MAX(tile * TILE, left);
      const int count = MIN((tile + 1) * TILE, right) - first;
      if (count == TILE) { // A loop of known length
        subtract_run(pixels + first, cross + (first - left), TILE, amount);
      } else {
        subtract_run(pixels + first, cross + (first - left), count, amount);
      }
      tiles[tile] = tile_peak(pixels + (ptrdiff_t)tile * TILE);
    }
  }
}

CP_VECTORISED static void subtract(Round round, const CpCleanShare* own_share) {
  const CpCleanShare share = *own_share;
  const CpCleanCpu* const cpu = round.cpu;
  const CpCleanField* const field = &cpu->base.field;
  const int corner_x = round.peak.x - field->cross_x;
  const int corner_y = round.peak.y - field->cross_y;
  const int left = MAX(corner_x, 0);
  const int right = MIN(corner_x + field->cross_width, field->width);
  const int bottom = MIN(corner_y + field->cross_height, field->height);
  for (int t = 0; t < field->n_scales; ++t) {
    const float amount = round.peak.value * field->steps[round.peak.scale][t];
    const float* const cross = cp_clean_cross(field, round.peak.scale, t) + (left - corner_x);
    const int corner_row = t * field->rows + corner_y;
    const int first = first_own(&share, t * field->rows + MAX(corner_y, 0));
    const int end = first_own(&share, t * field->rows + bottom);
    for (int own = first; own < end; ++own) {
      if (share.peaks[own] > round.cutoff) {
        const int row = share.first + own * share.step;
        subtract_row(row_pixels(field, row), row_tiles(cpu, row), round.cutoff, left, right,
                     cross + (ptrdiff_t)(row - corner_row) * field->cross_width, amount);
      }
    }
    for (int own = first; own < end; ++own) { // Apart, or each load would wait for its stores
      if (share.peaks[own] > round.cutoff) {
        share.peaks[own] =
            largest(row_tiles(cpu, share.first + own * share.step), cpu->tiles_pitch);
      }
    }
  }
}

static void add_to_model(const CpCleanField* field, const CpCleanShare* share, CpCleanPeak peak) {
  const int reach = field->reaches[peak.scale];
  for (int y = share->first + first_own(share, peak.y - reach) * share->step; y <= peak.y + reach;
       y += share->step) {
    for (int x = peak.x - reach; x <= peak.x + reach; ++x) {
      field->model[(ptrdiff_t)y * field->width + x] += cp_clean_component(field, peak, x, y);
    }
  }
}

static void start_share(void* context, CpPiece piece) {
  const Round* const round = context;
  const CpCleanCpu* const cpu = round->cpu;
  const int rows = cpu->base.field.n_scales * cpu->base.field.rows;
  CpCleanShare* const share = &cpu->shares[piece.first];
  *share = (CpCleanShare){.first = (int)piece.first, .step = round->n_shares};
  share->count = first_own(share, rows);
  share->peaks = cpu->row_peaks + (ptrdiff_t)share->first * (rows / share->step + 1);
  for (int i = 0; i < share->count; ++i) {
    share->peaks[i] = largest(row_tiles(cpu, share->first + i * share->step), cpu->tiles_pitch);
  }
  share->best = best_of(cpu, share);
}

static void update_share(void* context, CpPiece piece) {
  const Round round = *(Round*)context;
  const CpCleanShare share = round.cpu->shares[piece.first];
  subtract(round, &share);
  add_to_model(&round.cpu->base.field, &share, round.peak);
  round.cpu->shares[piece.first].best = best_of(round.cpu, &share);
}

/// Does the work on each share, and returns the best pixel of all.
static CpCleanKey best_after(CpPieceWork* work, Round* round) {
  cp_share_work((size_t)round->n_shares, 1, work, round);
  CpCleanKey best = 0;
  for (int i = 0; i < round->n_shares; ++i) {
    best = MAX(best, round->cpu->shares[i].best);
  }
  return best;
}

void cp_clean_cpu_iterate(CpCleanWorkspace* workspace, CpCleanBatch* batch, CpCleanPeak* peaks) {
  const CpCleanCpu* const cpu = (CpCleanCpu*)workspace;
  const double start_s = cp_now_s();
  const double worth = 1 + cp_clean_iteration_work(&workspace->field) / THREAD_WORK;
  Round round = {cpu, .n_shares = (int)fmin(cpu->n_threads, worth),
                 .cutoff = workspace->is_cut ? cp_clean_magnitude(batch->floor) : 0};
  for (CpCleanKey best = best_after(start_share, &round); cp_clean_goes_on(batch, best);
       best = best_after(update_share, &round)) {
    peaks[batch->count++] = round.peak = cp_clean_key_peak(&workspace->field, best);
  }
  workspace->loop_s += cp_now_s() - start_s;
}
