// The Haar pyramid on the CPU. A thread takes a tile through all the steps of a pass, and the sums
// between steps stay in its cache.
#include "gpu/haar/back_ends.h"

enum {
  DEPTH = 5,
  TILE_HEIGHT = 1 << DEPTH,
  TILE_WIDTH = 2048,
  TILE_CELLS = TILE_WIDTH * TILE_HEIGHT / 4,
  /// Below this many samples, waking the other cores costs more than it saves.
  MIN_PARALLEL_SAMPLES = 1000000,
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
  if (s.width % 2) {
    const float top = s.top[2 * pairs];
    const float bottom = s.bottom[2 * pairs];
    const CpHaarCell cell = cp_haar_mix((CpHaarCell){top, top, bottom, bottom}, s.scale);
    s.a[pairs] = cell.a;
    s.c[pairs] = cell.c;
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
  if (s.width % 2) {
    const CpHaarCell cell = cp_haar_mix((CpHaarCell){s.a[pairs], 0, s.c[pairs], 0}, s.scale);
    s.top[2 * pairs] = cell.a;
    s.bottom[2 * pairs] = cell.c;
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
} Tile;

/// Where the tile lies after `steps` of its pass.
CP_FORMULA Plane plane_after(Tile tile, int steps) {
  const CpHaarPass* const pass = tile.pass;
  if (steps > 0 && steps < pass->steps) {
    return (Plane){steps % 2 ? tile.cache->even_sums : tile.cache->odd_sums, TILE_WIDTH >> steps};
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
  const size_t height = at_most(step.height - (tile.y >> level), TILE_HEIGHT >> level);
  for (size_t row = 0; 2 * row < height; ++row) {
    float* const corner =
        tile.pass->coefficients + ((tile.y >> (level + 1)) + row) * pitch + (tile.x >> (level + 1));
    Strip strip = {.top = fine.data + 2 * row * fine.pitch,
                   .a = coarse.data + row * coarse.pitch,
                   .b = corner + step.half_width,
                   .width = at_most(step.width - (tile.x >> level), TILE_WIDTH >> level),
                   .scale = step.scale};
    if (2 * row + 1 < height) {
      strip.bottom = strip.top + fine.pitch;
      strip.c = corner + step.half_height * pitch;
      strip.d = strip.c + step.half_width;
    } else if (inverse) {
      strip.bottom = tile.cache->spare;
      strip.c = strip.d = (float*)ZEROS;
    } else {
      strip.bottom = strip.top;
      strip.c = strip.d = tile.cache->spare;
    }
    if (inverse) {
      merge_strip(strip);
    } else {
      split_strip(strip);
    }
  }
}

CP_VECTORISED static void transform_tile(Tile tile, bool inverse) {
  for (int i = 0; i < tile.pass->steps; ++i) {
    take_step(tile, inverse ? tile.pass->steps - 1 - i : i, inverse);
  }
}

static void run_pass(const CpHaarPass* pass, bool inverse) {
  const size_t columns = (pass->width - 1) / TILE_WIDTH + 1;
  const size_t n_tiles = columns * cp_haar_side(pass->height, DEPTH);
#pragma omp parallel if ((size_t)pass->width * pass->height >= MIN_PARALLEL_SAMPLES)
  {
    _Alignas(64) Cache cache;
#pragma omp for schedule(static) nowait
    for (size_t i = 0; i < n_tiles; ++i) {
      const Tile tile = {pass, &cache, (uint32_t)(i % columns * TILE_WIDTH),
                         (uint32_t)(i / columns * TILE_HEIGHT)};
      transform_tile(tile, inverse);
    }
  }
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
