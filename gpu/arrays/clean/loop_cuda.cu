// Every tile belongs to one block for good, so no pixel passes between blocks and nothing needs a
// fence. In an iteration a block updates and rescans those of its tiles that the cross terms touch,
// a warp to a tile. Then it offers its best pixel in one word, and reads the others' words.
#include "gpu/arrays/clean/loop_cuda.cuh"

enum {
  TILE_WIDTH = CP_WARP,
  TILE_HEIGHT = CP_CLEAN_ROWS_STEP,
  WARPS = 16,
  THREADS = WARPS * CP_WARP,
  SHARED_KEYS = 4096, ///< A block with more tiles leaves their keys in device memory
};

typedef struct {
  int scale, x, y;
} Tile;

static __device__ __forceinline__ CpCleanKey warp_best(CpCleanKey key) {
#if __CUDA_ARCH__ >= 800
  const unsigned high = __reduce_max_sync(~0U, (unsigned)(key >> 32));
  return (CpCleanKey)high << 32 | __reduce_max_sync(~0U, key >> 32 == high ? (unsigned)key : 0);
#else
  for (int distance = CP_WARP / 2; distance > 0; distance /= 2) {
    key = max(key, __shfl_xor_sync(~0U, key, distance));
  }
  return key;
#endif
}

/// Tiles are dealt by this number, modulo the blocks. It runs without a gap through any window of
/// span_x by span_y tiles in all planes, so every iteration is shared out evenly.
static __device__ __forceinline__ unsigned deal(const CpCleanTiling& tiling, Tile tile) {
  return tile.x + tiling.span_x * (tile.y + tiling.span_y * tile.scale);
}

/// Among its block's keys. In a strip of span_x columns, a block has one tile in every n_blocks.
static __device__ __forceinline__ int key_index(const CpCleanTiling& tiling, Tile tile) {
  const unsigned strip = (unsigned)tile.x / tiling.span_x;
  const unsigned place = tile.x + tiling.span_x * (tile.y - strip);
  return (tile.scale * tiling.strips + strip) * tiling.strip_keys + place / tiling.n_blocks;
}

/// The index of this lane's first pixel. It has a column of the tile.
static __device__ __forceinline__ int column_start(const CpCleanField& field, Tile tile) {
  return (tile.scale * field.rows + tile.y * TILE_HEIGHT) * field.pitch + tile.x * TILE_WIDTH +
         threadIdx.x % CP_WARP;
}

static __device__ __forceinline__ CpCleanKey tile_best(const float (&column)[TILE_HEIGHT],
                                                       int start, int pitch) {
  float magnitude = -1;
#pragma unroll
  for (int i = 0; i < TILE_HEIGHT; ++i) {
    magnitude = fmaxf(magnitude, fabsf(column[i]));
  }
  float best = NAN;
  int row = 0;
#pragma unroll
  for (int i = TILE_HEIGHT - 1; i >= 0; --i) {
    if (fabsf(column[i]) == magnitude) {
      best = column[i], row = i;
    }
  }
  return warp_best(cp_clean_key(best, start + row * pitch));
}

static __global__ void scan_tiles(const __grid_constant__ CpCleanField field,
                                  const __grid_constant__ CpCleanTiling tiling) {
  const Tile tile = {(int)blockIdx.z, (int)(blockIdx.x * WARPS + threadIdx.x / CP_WARP),
                     (int)blockIdx.y};
  if (tile.x >= tiling.across) {
    return;
  }
  const int start = column_start(field, tile);
  float column[TILE_HEIGHT];
#pragma unroll
  for (int i = 0; i < TILE_HEIGHT; ++i) {
    column[i] = field.planes[start + i * field.pitch];
  }
  const CpCleanKey best = tile_best(column, start, field.pitch);
  if (threadIdx.x % CP_WARP == 0) {
    tiling.keys[deal(tiling, tile) % tiling.n_blocks * tiling.n_keys + key_index(tiling, tile)] =
        best;
  }
}

static __device__ __forceinline__ void update_tile(const CpCleanField& field, CpCleanPeak peak,
                                                   Tile tile, CpCleanKey* key) {
  const int lane = threadIdx.x % CP_WARP;
  const int u = tile.x * TILE_WIDTH + lane - (peak.x - field.cross_x);
  const int v = tile.y * TILE_HEIGHT - (peak.y - field.cross_y);
  if (u - lane <= -TILE_WIDTH || u - lane >= field.cross_width || v <= -TILE_HEIGHT ||
      v >= field.cross_height) {
    return;
  }
  const unsigned height = (unsigned)u < (unsigned)field.cross_width ? field.cross_height : 0;
  const float* const cross =
      cp_clean_cross(&field, peak.scale, tile.scale) + (ptrdiff_t)v * field.cross_width + u;
  const int start = column_start(field, tile);
  float* const pixels = field.planes + start;
  float column[TILE_HEIGHT];
  float terms[TILE_HEIGHT];
#pragma unroll
  for (int i = 0; i < TILE_HEIGHT; ++i) {
    column[i] = pixels[i * field.pitch];
    terms[i] = (unsigned)(v + i) < height ? __ldg(cross + i * field.cross_width) : 0;
  }
  const float amount = peak.value * field.steps[peak.scale][tile.scale];
#pragma unroll
  for (int i = 0; i < TILE_HEIGHT; ++i) {
    column[i] -= amount * terms[i];
    pixels[i * field.pitch] = column[i];
  }
  const CpCleanKey best = tile_best(column, start, field.pitch);
  if (lane == 0) {
    *key = best;
  }
}

static __device__ __forceinline__ void subtract(const CpCleanField& field,
                                                const CpCleanTiling& tiling, CpCleanPeak peak,
                                                CpCleanKey* keys) {
  const Tile corner = {
      0, min(max(peak.x - field.cross_x, 0) / TILE_WIDTH, tiling.across - tiling.span_x),
      min(max(peak.y - field.cross_y, 0) / TILE_HEIGHT, tiling.down - tiling.span_y)};
  const unsigned blocks = tiling.n_blocks;
  const unsigned count = tiling.span_x * tiling.span_y * field.n_scales;
  const unsigned first = blocks - 1 - (deal(tiling, corner) + blocks - 1 - blockIdx.x) % blocks;
  for (unsigned i = first + threadIdx.x / CP_WARP * blocks; i < count; i += WARPS * blocks) {
    const unsigned row = i / tiling.span_x;
    const Tile tile = {(int)(row / tiling.span_y), (int)(corner.x + i % tiling.span_x),
                       (int)(corner.y + row % tiling.span_y)};
    update_tile(field, peak, tile, &keys[key_index(tiling, tile)]);
  }
}

/// Blocks offer their best keys in two places by turns, and put this in the spare bit to tell an
/// offer from that of two turns before. None can be further ahead, and the places start as zeros.
static __device__ __forceinline__ CpCleanKey turn_mark(int turn) {
  return turn % 4 < 2;
}

/// One warp offers its block's best, and waits for the best of all.
static __device__ __forceinline__ CpCleanKey meet(const CpCleanTiling& tiling, CpCleanKey own,
                                                  int turn) {
  volatile CpCleanKey(*const offers)[CP_CLEAN_MAX_BLOCKS] = tiling.board->offers[turn % 2];
  const CpCleanKey mark = turn_mark(turn);
  if (threadIdx.x < CP_CLEAN_COPIES) {
    offers[threadIdx.x][blockIdx.x] = own | mark;
  }
  for (;;) {
    CpCleanKey seen[CP_CLEAN_MAX_BLOCKS / CP_WARP];
#pragma unroll
    for (int i = 0; i < CP_CLEAN_MAX_BLOCKS / CP_WARP; ++i) {
      const int block = i * CP_WARP + threadIdx.x;
      seen[i] = block < tiling.n_blocks ? offers[blockIdx.x % CP_CLEAN_COPIES][block] : mark;
    }
    CpCleanKey best = 0;
    bool are_fresh = true;
#pragma unroll
    for (const CpCleanKey offer : seen) {
      are_fresh &= (offer & 1) == mark;
      best = max(best, offer);
    }
    if (__all_sync(~0U, are_fresh)) {
      return warp_best(best);
    }
  }
}

static __device__ __forceinline__ CpCleanKey best_of_all(const CpCleanTiling& tiling,
                                                         const CpCleanKey* keys, int turn) {
  __shared__ CpCleanKey of_warps[WARPS];
  __shared__ CpCleanKey of_all;
  __syncthreads();
  CpCleanKey best = 0;
  for (int i = threadIdx.x; i < tiling.n_keys; i += THREADS) {
    best = max(best, keys[i]);
  }
  best = warp_best(best);
  if (threadIdx.x % CP_WARP == 0) {
    of_warps[threadIdx.x / CP_WARP] = best;
  }
  __syncthreads();
  if (threadIdx.x < CP_WARP) {
    best = meet(tiling, warp_best(of_warps[threadIdx.x % WARPS]), turn);
    if (threadIdx.x == 0) {
      of_all = best;
    }
  }
  __syncthreads();
  return of_all;
}

static __device__ void copy_keys(CpCleanKey* to, const CpCleanKey* from, int count) {
  for (int i = threadIdx.x; i < count && to != from; i += THREADS) {
    to[i] = from[i];
  }
}

static __global__ void __launch_bounds__(THREADS, 1)
    loop(const __grid_constant__ CpCleanField field, const __grid_constant__ CpCleanTiling tiling,
         CpCleanBatch batch) {
  __shared__ CpCleanKey shared_keys[SHARED_KEYS];
  CpCleanKey* const home = tiling.keys + blockIdx.x * tiling.n_keys;
  CpCleanKey* const keys = tiling.n_keys <= SHARED_KEYS ? shared_keys : home;
  const bool is_recorder = blockIdx.x == 0 && threadIdx.x == THREADS - 1;
  copy_keys(keys, home, tiling.n_keys);
  for (;; ++batch.count) {
    const CpCleanKey best = best_of_all(tiling, keys, batch.count);
    if (!cp_clean_goes_on(&batch, best)) {
      break;
    }
    const CpCleanPeak peak = cp_clean_key_peak(&field, best);
    subtract(field, tiling, peak, keys);
    if (is_recorder) {
      tiling.board->peaks[batch.count] = peak;
    }
  }
  copy_keys(home, keys, tiling.n_keys);
  if (is_recorder) {
    tiling.board->batch = batch;
  }
}

/// A warp adds to its tile the components that reach it. Their order is kept, and so the rounding.
static __global__ void add_to_model(const __grid_constant__ CpCleanField field,
                                    const CpCleanBoard* board) {
  const int lane = threadIdx.x % CP_WARP;
  const int left = (blockIdx.x * WARPS + threadIdx.x / CP_WARP) * TILE_WIDTH;
  const int top = blockIdx.y * TILE_HEIGHT;
  const int count = board->batch.count;
  float sums[TILE_HEIGHT] = {0};
  for (int first = 0; first < count; first += CP_WARP) {
    const CpCleanPeak own = board->peaks[min(first + lane, count - 1)];
    const int reach = field.reaches[own.scale];
    const bool is_near = first + lane < count && own.x + reach >= left &&
                         own.x - reach < left + TILE_WIDTH && own.y + reach >= top &&
                         own.y - reach < top + TILE_HEIGHT;
    for (unsigned near = __ballot_sync(~0U, is_near); near; near &= near - 1) {
      const CpCleanPeak peak = board->peaks[first + __ffs(near) - 1];
#pragma unroll
      for (int i = 0; i < TILE_HEIGHT; ++i) {
        sums[i] += cp_clean_component(&field, peak, left + lane, top + i);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < TILE_HEIGHT; ++i) {
    if (sums[i] != 0) { // Components lie inside the image
      field.model[(ptrdiff_t)(top + i) * field.width + left + lane] += sums[i];
    }
  }
}

CpCleanTiling cp_clean_tiling(const CpCleanField* field, int n_multiprocessors) {
  CpCleanTiling tiling = {};
  tiling.n_blocks = min(n_multiprocessors, (int)CP_CLEAN_MAX_BLOCKS);
  tiling.across = howmany(field->width, TILE_WIDTH);
  tiling.down = howmany(field->height, TILE_HEIGHT);
  tiling.span_x = min(howmany(field->cross_width - 1, TILE_WIDTH) + 1, tiling.across);
  tiling.span_y = min(howmany(field->cross_height - 1, TILE_HEIGHT) + 1, tiling.down);
  tiling.strips = howmany(tiling.across, tiling.span_x);
  tiling.strip_keys = howmany(tiling.span_x * tiling.down, tiling.n_blocks);
  tiling.n_keys = field->n_scales * tiling.strips * tiling.strip_keys;
  return tiling;
}

cudaError_t cp_clean_launch_scan(const CpCleanField* field, const CpCleanTiling* tiling,
                                 cudaStream_t stream) {
  const dim3 blocks(howmany(tiling->across, WARPS), tiling->down, field->n_scales);
  CP_CUDA_TRY(cudaMemsetAsync(tiling->keys, 0,
                              sizeof(CpCleanKey) * tiling->n_blocks * tiling->n_keys, stream));
  scan_tiles<<<blocks, THREADS, 0, stream>>>(*field, *tiling);
  return cudaGetLastError();
}

cudaError_t cp_clean_launch_loop(const CpCleanField* field, const CpCleanTiling* tiling,
                                 const CpCleanBatch* batch, cudaStream_t stream) {
  CP_CUDA_TRY(cudaMemsetAsync(tiling->board->offers, 0, sizeof tiling->board->offers, stream));
  // Blocks wait for each other, and only a cooperative launch promises that all of them run.
  void* arguments[] = {(void*)field, (void*)tiling, (void*)batch};
  CP_CUDA_TRY(
      cudaLaunchCooperativeKernel((void*)loop, tiling->n_blocks, THREADS, arguments, 0, stream));
  if (batch->limit) {
    const dim3 blocks(howmany(tiling->across, WARPS), tiling->down);
    add_to_model<<<blocks, THREADS, 0, stream>>>(*field, tiling->board);
  }
  return cudaGetLastError();
}
