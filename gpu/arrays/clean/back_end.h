// The interface of CLEAN's back ends. Calls queue work in order; after a failure they do nothing,
// and wait() reports it.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_BACK_END_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_BACK_END_H

#include "gpu/arrays/clean/formulas.h"

CP_BEGIN_DECLS

typedef enum {
  CP_GRID_IMAGE, ///< For smoothing. It wraps only within the border where no component fits
  CP_GRID_WIDE,  ///< For the whole PSF and the beam, which must not wrap
  CP_GRID_CROSS,
  CP_N_GRIDS,
} CpCleanGridName;

/// The size of a transform. How its spectrum is laid out is the back end's affair.
typedef struct {
  int width, height; ///< Multiples of 16
} CpCleanGrid;

static inline size_t cp_clean_spectrum_floats(CpCleanGrid grid) {
  return (size_t)(grid.width + 16) * (size_t)grid.height;
}

/// The pixels that one iteration changes, at most.
static inline double cp_clean_iteration_work(const CpCleanField* field) {
  return (double)field->n_scales * MIN(field->cross_width, field->width) *
         MIN(field->cross_height, field->height);
}

/// Each back end's own state starts with one of these.
typedef struct {
  CpCleanField field;
  CpCleanGrid grids[CP_N_GRIDS];
  bool is_cut; ///< By a patch. The loop is then only a guide, and need not be exact in other ways
  float* scratch[2]; ///< Each holds any spectrum
  void* stream;
  double loop_s; ///< scan() and iterate() add to it
} CpCleanWorkspace;

typedef struct {
  /// Copies at once, before any workspace exists.
  CpStatus (*fetch)(int index, void* to, const void* from, size_t bytes, CpError* error);

  /// Makes a copy of `sizes`, and `bytes` of memory that the workspace owns.
  CpStatus (*open)(int index, const CpCleanWorkspace* sizes, size_t bytes,
                   CpCleanWorkspace** workspace, void** memory, CpError* error);
  void (*close)(CpCleanWorkspace* workspace);
  CpStatus (*wait)(CpCleanWorkspace* workspace, CpError* error);

  /// Copies every `stride`th float. Either side may be host memory.
  void (*copy)(CpCleanWorkspace* workspace, float* to, const float* from, size_t count,
               size_t stride);
  void (*fill)(CpCleanWorkspace* workspace, float* to, int byte, size_t count);
  bool (*any)(CpCleanWorkspace* workspace, const CpCleanSource* source);

  void (*transform)(CpCleanWorkspace* workspace, CpCleanGridName grid, const CpCleanSource* source,
                    float* spectrum);
  /// Transforms the product of up to three spectra back. With none, only the sink's base counts.
  void (*convolve)(CpCleanWorkspace* workspace, CpCleanGridName grid, const float* const spectra[3],
                   const CpCleanSink* sink);

  /// Finds the peak of every tile. It must follow any outside change to the planes.
  void (*scan)(CpCleanWorkspace* workspace);
  /// Runs the loop, adds its components to the model, and lists them in host memory.
  void (*iterate)(CpCleanWorkspace* workspace, CpCleanBatch* batch, CpCleanPeak* peaks);
} CpCleanBackEnd;

extern const CpCleanBackEnd cp_cpu_clean;

CP_END_DECLS

#endif
