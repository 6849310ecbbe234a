// The CPU's ways from real frames to their bins. FFTW's transform of reals serves the sizes at
// which it is quick, and each of the others has a file.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TRANSFORM_CPU_H
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TRANSFORM_CPU_H

#include "gpu/fft_cpu.h"

enum {
  CP_MAX_QUICK_FACTOR = 31, ///< Any prime above this is large
};

/// Threads may share one. Set its size and pitch, and leave the rest zero.
typedef struct {
  size_t size;
  size_t pitch; ///< Of a group's frames, in floats: whole cache lines, with room for the bins
  CpComplex* table;
  fftwf_plan plans[2];
} CpTransform;

/// A thread's memory. Both start on a cache line.
typedef struct {
  float* frames;
  CpComplex* work;
} CpScratch;

typedef struct {
  size_t group_frames; ///< That it transforms at once
  /// The complex numbers that it needs in its table and as work memory.
  size_t (*table_points)(size_t size);
  size_t (*work_points)(size_t size);
  /// Fills the table and makes the plans. It may spoil the scratch.
  void (*prepare)(CpTransform* transform, CpScratch scratch);
  /// Returns each frame's `size / 2 + 1` bins, but perhaps not their phases. They lie in either
  /// array, as far apart as the frames.
  const float* (*run)(const CpTransform* transform, CpScratch scratch);
} CpTransformWay;

extern const CpTransformWay cp_abreast_way; ///< For a size with no large factor
extern const CpTransformWay cp_chirp_way;   ///< For any size
extern const CpTransformWay cp_parts_way;   ///< For a multiple of 128

const CpTransformWay* cp_transform_way(size_t size);

#endif
