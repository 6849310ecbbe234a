// The CPU back end's state, and the parts of it that have files of their own.
#ifndef COLLAPARTE_GPU_CLEAN_ENGINE_CPU_H
#define COLLAPARTE_GPU_CLEAN_ENGINE_CPU_H

#include "gpu/clean/engine.h"
#include "gpu/fft_cpu.h"

enum {
  CP_CLEAN_STRIP = 8 ///< Columns transformed together: a cache line of each row
};

typedef struct {
  fftwf_plan row, row_back, column, column_back;
} CpCleanTransforms;

typedef struct {
  CpCleanEngine base;
  void* memory;
  int n_threads;

  CpCleanTransforms transforms[CP_N_GRIDS];
  float* lines;       ///< For each thread, room for a row or for a strip and a column
  size_t line_floats; ///< Of one thread

  // Row r of the planes belongs to thread r % threads, and stays in its cache.
  int32_t* tile_peaks; ///< Magnitudes, for each CP_CLEAN_PITCH_STEP pixels of a row
  int32_t* row_peaks;  ///< The largest of those, thread after thread
  int tiles_pitch;
  _Atomic CpCleanKey (*offers)[8]; ///< Each thread's best, on a cache line of its own
} CpCleanCpu;

void cp_clean_cpu_transform(CpCleanEngine* engine, CpCleanGridName name,
                            const CpCleanSource* source, float* spectrum);
void cp_clean_cpu_convolve(CpCleanEngine* engine, CpCleanGridName name,
                           const float* const spectra[3], const CpCleanSink* sink);
void cp_clean_cpu_scan(CpCleanEngine* engine);
void cp_clean_cpu_iterate(CpCleanEngine* engine, CpCleanStretch* stretch, CpCleanPeak* peaks);

#endif
