// The Haar pyramid on the CPU. A thread takes a tile through all the steps of a pass, and the sums
// between steps stay in its cache.
#include "collaparte/cores.h"
#include "gpu/arrays/haar/back_ends.h"
#include "gpu/arrays/haar/strips_cpu.h"

enum {
  DEPTH = 5,
  TILE_HEIGHT = 1 << DEPTH,
  TILE_WIDTH = 2048,
  TILE_CELLS = TILE_WIDTH * TILE_HEIGHT / 4,
  MAX_CACHED_SAMPLES = 5000000, ///< With its coefficients, in the cores' own caches
  /// Below this many samples, waking the other cores costs more than it saves.
  MIN_PARALLEL_SAMPLES = 1000000,
  PIECE_SAMPLES = 1 << 15, ///< That a core takes at a time, at least
};

/// Rows of floats.
typedef struct {
  float* data;
  size_t pitch;
} Plane;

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
  Residence residence;
} Tile;

/// Where the tile lies after `steps` of its pass.
CP_FORMULA Plane plane_after(Tile tile, int steps) {
  const CpHaarPass* const pass = tile.pass;
  if (steps > 0 && steps < pass->steps) {
    return (Plane){steps % 2 ? tile.cache->even_sums : tile.cache->odd_sums,
                   cp_haar_side(MIN(pass->width, TILE_WIDTH), steps)};
  }
  const Plane all =
      steps ? (Plane){pass->coarse, pass->coarse_pitch} : (Plane){pass->fine, pass->width};
  return (Plane){all.data + (tile.y >> steps) * all.pitch + (tile.x >> steps), all.pitch};
}

CP_FORMULA void take_step(Tile tile, int level, bool inverse) {
  const CpHaarStep step = cp_haar_step(tile.pass, level, inverse);
  const Plane fine = plane_after(tile, level);
  const Plane coarse = plane_after(tile, level + 1);
  const size_t pitch = tile.pass->pitch;
  const size_t height = MIN(step.height - (tile.y >> level), (uint32_t)TILE_HEIGHT >> level);
  const Pitches down = {2 * fine.pitch, coarse.pitch, pitch};
  float* const corner =
      tile.pass->coefficients + (tile.y >> (level + 1)) * pitch + (tile.x >> (level + 1));
  Strip strip = {.top = fine.data,
                 .a = coarse.data,
                 .b = corner + step.half_width,
                 .width = MIN(step.width - (tile.x >> level), (uint32_t)TILE_WIDTH >> level),
                 .scale = step.scale};
  const size_t count = height / 2;
  if (count > 0) {
    strip.bottom = strip.top + fine.pitch;
    strip.c = corner + step.half_height * pitch;
    strip.d = strip.c + step.half_width;
    take_strips(strip, down, count, tile.residence, inverse);
  }
  if (height % 2) {
    strip.top += count * down.samples, strip.a += count * down.sums, strip.b += count * pitch;
    strip.bottom = inverse ? tile.cache->spare : strip.top;
    strip.c = strip.d = inverse ? (float*)ZEROS : tile.cache->spare;
    take_strips(strip, (Pitches){0}, 1, AT_HAND, inverse);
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
  size_t columns; ///< Of tiles
  Residence residence;
  bool inverse;
} Job;

static void transform_tiles(void* context, CpPiece tiles) {
  const Job* const job = context;
  _Alignas(64) Cache cache;
  for (size_t i = tiles.first; i < tiles.end; ++i) {
    const Tile tile = {job->pass, &cache, (uint32_t)(i % job->columns * TILE_WIDTH),
                       (uint32_t)(i / job->columns * TILE_HEIGHT), job->residence};
    transform_tile(tile, job->inverse);
  }
}

static void run_pass(const CpHaarPass* pass, bool inverse) {
  const size_t n_samples = (size_t)pass->width * pass->height;
  Job job = {pass, howmany(pass->width, TILE_WIDTH),
             n_samples > MAX_CACHED_SAMPLES ? IN_MEMORY : IN_CACHES, inverse};
  const size_t n_tiles = job.columns * howmany(pass->height, TILE_HEIGHT);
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
