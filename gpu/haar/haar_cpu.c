// The Haar pyramid on the CPU. A thread takes a tile through all the steps of a pass, and the sums
// between steps stay in its cache.
#include "collaparte/cores.h"
#include "gpu/haar/back_ends.h"

enum {
  DEPTH = 5,
  TILE_HEIGHT = 1 << DEPTH,
  TILE_WIDTH = 2048,
  TILE_CELLS = TILE_WIDTH * TILE_HEIGHT / 4,
  NARROW_TILE_SAMPLES = 8192, ///< A narrow array's tiles are taller, up to this size
  MIN_STRIP_WIDTH = 16, ///< Narrower rows are too short for vectors, and are walked by columns
  /// Below this many samples, waking the other cores costs more than it saves.
  MIN_PARALLEL_SAMPLES = 1000000,
  PIECE_SAMPLES = 1 << 15, ///< That a core takes at a time, at least
};

/// Rows of floats.
typedef struct {
  float* data;
  size_t pitch;
} Plane;

/// A row of cells: its samples, and its coefficients by quarter. Where the array's last row has no
/// partner, `bottom`, `c` and `d` are spare memory, or copies.
typedef struct {
  float *top, *bottom;
  float *a, *b, *c, *d;
  size_t width; ///< In samples
  float scale;
} Strip;

CP_FORMULA void split_strip(Strip s) {
  const size_t pairs = s.width / 2;
#pragma omp simd
  for (size_t i = 0; i < pairs; ++i) {
    const CpHaarCell cell = cp_haar_mix(
        (CpHaarCell){s.top[2 * i], s.top[2 * i + 1], s.bottom[2 * i], s.bottom[2 * i + 1]},
        s.scale);
    s.a[i] = cell.a;
    s.b[i] = cell.b;
    s.c[i] = cell.c;
    s.d[i] = cell.d;
  }
}

CP_FORMULA void merge_strip(Strip s) {
  const size_t pairs = s.width / 2;
#pragma omp simd
  for (size_t i = 0; i < pairs; ++i) {
    const CpHaarCell cell = cp_haar_mix((CpHaarCell){s.a[i], s.b[i], s.c[i], s.d[i]}, s.scale);
    s.top[2 * i] = cell.a;
    s.top[2 * i + 1] = cell.b;
    s.bottom[2 * i] = cell.c;
    s.bottom[2 * i + 1] = cell.d;
  }
}

/// The distances from a strip to the next.
typedef struct {
  size_t samples, sums, details;
} Pitches;

/// Column `i` of cells, through `count` strips. The last of an odd width has no right half.
CP_FORMULA void take_column(Strip s, Pitches down, size_t count, size_t i, bool has_right,
                            bool inverse) {
  for (size_t row = 0; row < count; ++row) {
    float* const top = s.top + row * down.samples + 2 * i;
    float* const bottom = s.bottom + row * down.samples + 2 * i;
    const size_t sum = row * down.sums + i;
    const size_t at = row * down.details + i;
    if (inverse) {
      const CpHaarCell cell = cp_haar_mix(
          (CpHaarCell){s.a[sum], has_right ? s.b[at] : 0, s.c[at], has_right ? s.d[at] : 0},
          s.scale);
      top[has_right] = cell.b, bottom[has_right] = cell.d;
      top[0] = cell.a, bottom[0] = cell.c;
    } else {
      const CpHaarCell cell =
          cp_haar_mix((CpHaarCell){top[0], top[has_right], bottom[0], bottom[has_right]}, s.scale);
      s.a[sum] = cell.a, s.c[at] = cell.c;
      if (has_right) {
        s.b[at] = cell.b, s.d[at] = cell.d;
      }
    }
  }
}

CP_FORMULA void take_strips(Strip s, Pitches down, size_t count, bool inverse) {
  const bool is_narrow = s.width < MIN_STRIP_WIDTH;
  for (size_t i = 0; is_narrow && i < s.width / 2; ++i) {
    take_column(s, down, count, i, true, inverse);
  }
  Strip next = s;
  for (size_t row = 0; !is_narrow && row < count; ++row) {
    if (inverse) {
      merge_strip(next);
    } else {
      split_strip(next);
    }
    next.top += down.samples, next.bottom += down.samples, next.a += down.sums;
    next.b += down.details, next.c += down.details, next.d += down.details;
  }
  if (s.width % 2) {
    take_column(s, down, count, s.width / 2, false, inverse);
  }
}

/// A thread's own memory.
typedef struct {
  float even_sums[TILE_CELLS], odd_sums[TILE_CELLS / 4]; ///< By level
  float spare[TILE_WIDTH];
} Cache;

static const float ZEROS[TILE_WIDTH / 2];

typedef struct {
  const CpHaarPass* pass;
  Cache* cache;
  uint32_t x, y; ///< Of its first sample
  uint32_t width, height;
} Tile;

/// Where the tile lies after `steps` of its pass.
CP_FORMULA Plane plane_after(Tile tile, int steps) {
  const CpHaarPass* const pass = tile.pass;
  if (steps > 0 && steps < pass->steps) {
    return (Plane){steps % 2 ? tile.cache->even_sums : tile.cache->odd_sums,
                   cp_haar_side(tile.width, steps)};
  }
  const Plane all =
      steps ? (Plane){pass->coarse, pass->coarse_pitch} : (Plane){pass->fine, pass->width};
  return (Plane){all.data + (tile.y >> steps) * all.pitch + (tile.x >> steps), all.pitch};
}

CP_FORMULA size_t at_most(size_t count, size_t limit) {
  return count < limit ? count : limit;
}

CP_FORMULA void take_step(Tile tile, int level, bool inverse) {
  const CpHaarStep step = cp_haar_step(tile.pass, level, inverse);
  const Plane fine = plane_after(tile, level);
  const Plane coarse = plane_after(tile, level + 1);
  const size_t pitch = tile.pass->pitch;
  const size_t height = at_most(step.height - (tile.y >> level), tile.height >> level);
  const Pitches down = {2 * fine.pitch, coarse.pitch, pitch};
  float* const corner =
      tile.pass->coefficients + (tile.y >> (level + 1)) * pitch + (tile.x >> (level + 1));
  Strip strip = {.top = fine.data,
                 .a = coarse.data,
                 .b = corner + step.half_width,
                 .width = at_most(step.width - (tile.x >> level), TILE_WIDTH >> level),
                 .scale = step.scale};
  const size_t count = height / 2;
  if (count > 0) {
    strip.bottom = strip.top + fine.pitch;
    strip.c = corner + step.half_height * pitch;
    strip.d = strip.c + step.half_width;
    take_strips(strip, down, count, inverse);
  }
  if (height % 2) {
    strip.top += count * down.samples, strip.a += count * down.sums, strip.b += count * pitch;
    strip.bottom = inverse ? tile.cache->spare : strip.top;
    strip.c = strip.d = inverse ? (float*)ZEROS : tile.cache->spare;
    take_strips(strip, (Pitches){0}, 1, inverse);
  }
}

CP_VECTORISED static void transform_tile(Tile tile, bool inverse) {
  for (int level = 0; !inverse && level < tile.pass->steps; ++level) {
    take_step(tile, level, false);
  }
  for (int level = DEPTH - 1; inverse && level >= 0; --level) {
    if (level < tile.pass->steps) {
      take_step(tile, level, true);
    }
  }
}

typedef struct {
  const CpHaarPass* pass;
  uint32_t width, height; ///< Of a tile
  size_t columns;         ///< Of tiles
  bool inverse;
} Job;

static void transform_tiles(void* context, CpPiece tiles) {
  const Job* const job = context;
  _Alignas(64) Cache cache;
  for (size_t i = tiles.first; i < tiles.end; ++i) {
    const Tile tile = {job->pass,
                       &cache,
                       (uint32_t)(i % job->columns * TILE_WIDTH),
                       (uint32_t)(i / job->columns * job->height),
                       job->width,
                       job->height};
    transform_tile(tile, job->inverse);
  }
}

static void run_pass(const CpHaarPass* pass, bool inverse) {
  const uint32_t width = (uint32_t)at_most(pass->width, TILE_WIDTH);
  const uint32_t bands = NARROW_TILE_SAMPLES / TILE_HEIGHT / width;
  Job job = {pass, width, TILE_HEIGHT * (bands ? bands : 1), (pass->width - 1) / width + 1,
             inverse};
  const size_t n_tiles = job.columns * ((pass->height - 1) / job.height + 1);
  const size_t n_samples = (size_t)pass->width * pass->height;
  const size_t grain =
      n_samples < MIN_PARALLEL_SAMPLES ? n_tiles : PIECE_SAMPLES / (n_samples / n_tiles);
  cp_share_work(n_tiles, grain, transform_tiles, &job);
}

static int depth(uint32_t width, uint32_t height) {
  (void)width;
  (void)height;
  return DEPTH;
}

size_t cp_haar_cpu_scratch_floats(const CpHaarPyramid* pyramid) {
  return cp_haar_scratch_floats(pyramid, depth);
}

void cp_haar_cpu_run(const CpHaarPyramid* pyramid, const float* in, float* out, float* scratch) {
  CpHaarPass passes[CP_HAAR_MAX_PASSES];
  const int count = cp_haar_passes(pyramid, depth, in, out, scratch, passes);
  if (count == 0) { // A single sample
    *out = *in;
  }
  for (int i = 0; i < count; ++i) {
    run_pass(&passes[pyramid->inverse ? count - 1 - i : i], pyramid->inverse);
  }
}
