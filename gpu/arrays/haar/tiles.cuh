// The parts of an array that blocks work on.
//
// Each kind of tile gives, for each level of a pass: its cells `across` and `down`, the `row` of
// the cell with an index, the `pitch` of its sums in shared memory, and the most `rounds` that the
// threads need, each taking a cell a round. So many `blocks` share a multiprocessor; with more,
// they would run out of registers.
#ifndef COLLAPARTE_GPU_ARRAYS_HAAR_TILES_CUH
#define COLLAPARTE_GPU_ARRAYS_HAAR_TILES_CUH

#include "gpu/arrays/haar/pyramid.h"

enum {
  THREADS = 256
};

#define TILE_FORMULA __host__ __device__ __forceinline__

template <typename Tile> static size_t count_tiles(Tile tile, uint32_t width, uint32_t height) {
  return (size_t)howmany(width, tile.width) * howmany(height, tile.height);
}

/// Divides an index within a block by one multiplication. Their product must be below 2^31.
struct Divisor {
  uint32_t reciprocal;

  static Divisor of(uint32_t divisor) {
    return {howmany(1U << 31, divisor)};
  }
  __device__ __forceinline__ uint32_t into(uint32_t index) const {
    return __umulhi(2 * index, reciprocal);
  }
};

/// Its size is compiled in. A height of 1 is for arrays of one row.
template <uint32_t WIDTH, uint32_t HEIGHT, int DEPTH, int BLOCKS> struct FixedTile {
  static constexpr uint32_t width = WIDTH, height = HEIGHT;
  static constexpr int depth = DEPTH, blocks = BLOCKS;
  static constexpr bool is_fixed = true, is_line = HEIGHT == 1;

  static constexpr TILE_FORMULA uint32_t across(int level) {
    return WIDTH >> (level + 1);
  }
  static constexpr TILE_FORMULA uint32_t down(int level) {
    return is_line ? 1 : HEIGHT >> (level + 1);
  }
  static constexpr TILE_FORMULA uint32_t row(int level, uint32_t index) {
    return index / across(level);
  }
  static constexpr TILE_FORMULA uint32_t pitch(int level) {
    return across(level);
  }
  static constexpr TILE_FORMULA int rounds(int level) {
    return howmany(across(level) * down(level), THREADS);
  }
  static constexpr TILE_FORMULA int most_sums(int level) {
    return across(level) * down(level);
  }
};

/// Its size is chosen to divide a thin array with little left over. Each side is a multiple of
/// 2^depth, but for one that may be the array's own, so each level at least halves the cells.
template <int CELLS, int DEPTH, int BLOCKS> struct FittedTile {
  static constexpr int depth = DEPTH, blocks = BLOCKS;
  static constexpr bool is_fixed = false, is_line = false;

  uint32_t width, height;

  FittedTile(uint32_t array_width, uint32_t array_height)
      : width(longest_beside(GRAIN)), height(GRAIN) {
    const auto consider = [&](uint32_t other_width, uint32_t other_height) {
      const struct { uint32_t width, height; } other = {other_width, other_height};
      if (other.height > 0 && other.width >= MIN(array_width, MIN_WIDTH) &&
          count_tiles(other, array_width, array_height) <
              count_tiles(*this, array_width, array_height)) {
        width = other.width, height = other.height;
      }
    };
    for (uint32_t pieces = 1; pieces <= MAX_PIECES; ++pieces) {
      consider(cut(array_width, pieces), longest_beside(cut(array_width, pieces)));
      consider(longest_beside(cut(array_height, pieces)), cut(array_height, pieces));
    }
    for (int level = 0; level < depth; ++level) {
      levels[level] = {cp_haar_side(width, level + 1), cp_haar_side(height, level + 1),
                       Divisor::of(cp_haar_side(width, level + 1))};
    }
  }

  TILE_FORMULA uint32_t across(int level) const {
    return levels[level].across;
  }
  TILE_FORMULA uint32_t down(int level) const {
    return levels[level].down;
  }
  __device__ __forceinline__ uint32_t row(int level, uint32_t index) const {
    return levels[level].divisor.into(index);
  }
  TILE_FORMULA uint32_t pitch(int level) const { // Even, so that sums can be moved in pairs
    return (across(level) + 1) & ~1U;
  }
  static constexpr TILE_FORMULA int rounds(int level) {
    return howmany(CELLS >> level, THREADS);
  }
  static constexpr TILE_FORMULA int most_sums(int level) {
    return 2 * CELLS >> level;
  }

private:
  static constexpr uint32_t GRAIN = 1 << depth;
  static constexpr uint32_t MIN_WIDTH = 128; ///< Shorter rows would waste memory's sectors
  static constexpr uint32_t MAX_PIECES = 4;  ///< Into which the short side is cut

  struct {
    uint32_t across, down;
    Divisor divisor; ///< By `across`
  } levels[depth];

  static uint32_t cut(uint32_t side, uint32_t pieces) {
    return pieces == 1 ? side : howmany(side, pieces * GRAIN) * GRAIN;
  }
  static uint32_t longest_beside(uint32_t side) {
    return CELLS / cp_haar_side(side, 1) * 2 / GRAIN * GRAIN;
  }
};

#endif
