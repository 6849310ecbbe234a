// The CPU back end's state, and the parts of it that have files of their own.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_BACK_END_CPU_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_BACK_END_CPU_H

#include "base/memory.h"
#include "gpu/arrays/clean/back_end.h"
#include "gpu/fft_cpu.h"

enum {
  CP_CLEAN_STRIP = 8, ///< Columns transformed together: a cache line of each row
  CP_CLEAN_TILE = 64, ///< Pixels of a row whose peak the loop keeps
};

/// Padded, so that a strip's columns do not compete for one set of the cache.
static inline ptrdiff_t cp_strip_pitch(CpCleanGrid grid) {
  return grid.height + CP_CLEAN_STRIP;
}

typedef struct {
  fftwf_plan row, row_back, column, column_back;
} CpCleanTransforms;

/// The rows `first`, `first + step`, and so on, counted through all the planes.
typedef struct {
  _Alignas(CP_CACHE_LINE) CpCleanKey best;
  int first, step, count;
  int32_t* peaks;
} CpCleanShare;

typedef struct {
  CpCleanWorkspace base;
  void* memory;
  int n_threads;

  CpCleanTransforms transforms[CP_N_GRIDS];
  float* lines;       ///< For each thread, room for a row or for a strip and a column
  size_t line_floats; ///< Of one thread

  // Row r of the planes belongs to share r % shares, and stays in the cache of that one's core.
  int32_t* tile_peaks; ///< Magnitudes, of each tile
  int32_t* row_peaks;  ///< The largest of those, share after share
  int tiles_pitch;
  CpCleanShare* shares;
} CpCleanCpu;

void cp_clean_cpu_transform(CpCleanWorkspace* workspace, CpCleanGridName name,
                            const CpCleanSource* source, float* spectrum);
void cp_clean_cpu_convolve(CpCleanWorkspace* workspace, CpCleanGridName name,
                           const float* const spectra[3], const CpCleanSink* sink);
void cp_clean_cpu_scan(CpCleanWorkspace* workspace);
void cp_clean_cpu_iterate(CpCleanWorkspace* workspace, CpCleanBatch* batch, CpCleanPeak* peaks);

#endif
