// Multi-scale CLEAN (Cornwell 2008): finds a model such that dirty = model * PSF + residual.
// Images are float32, row after row. A pixel that is not finite is a blank.
#ifndef COLLAPARTE_CLEAN_H
#define COLLAPARTE_CLEAN_H

#include "collaparte/array.h"

CP_BEGIN_DECLS

enum {
  CP_CLEAN_MAX_SCALES = 12,
  CP_CLEAN_MAX_RADIUS = 400,
  CP_CLEAN_MAX_SIDE = 32768,
  CP_CLEAN_AUTO_PATCH = -1, ///< Chosen with the scales; the whole PSF if those are given
};

typedef struct CpClean CpClean;

typedef struct {
  size_t width, height;
  /// Of any size, with its peak anywhere and of any value, or wrapped round its first pixel as an
  /// inverse FFT leaves it. It is copied.
  const float* psf;
  size_t psf_width, psf_height;

  double scales[CP_CLEAN_MAX_SCALES]; ///< Radii in pixels; 0 is a point
  int n_scales;                       ///< 0 chooses them from the beam
  double bias;                        ///< From 0 to below 1: how much small scales are favoured
  double gain;                        ///< Above 0, up to 1
  int patch; ///< The side of the cross terms inside the loop; 0 takes the whole PSF

  int iterations;   ///< At most
  double threshold; ///< In the units of the dirty image
  double sigmas;    ///< Also stops at this many times the residual's noise; 0 does not

  CpDevice device; ///< With CP_DEVICE_AUTO, all pointers must be to host memory
  CpOnProgress on_progress;
} CpCleanOptions;

/// An elliptical Gaussian of peak 1, fitted to the main lobe of the PSF.
typedef struct {
  double major, minor; ///< Full widths at half maximum, in pixels
  double angle;        ///< Of the major axis, in radians from the x axis towards the y axis
} CpCleanBeam;

/// What a plan has settled on.
typedef struct {
  CpDevice device;
  CpCleanBeam beam;
  double psf_peak;
  double scales[CP_CLEAN_MAX_SCALES]; ///< Less any that the PSF hardly responds to
  int n_scales;
} CpCleanInfo;

typedef struct {
  const float* dirty;
  const float* mask; ///< Components lie wholly where it is neither 0 nor blank. May be NULL
  float* model;      ///< Flux per pixel
  float* residual;   ///< In the units of the dirty image
  float* restored;   ///< model * beam + residual / the PSF's peak: flux per beam. May be NULL
} CpCleanImages;

typedef enum {
  CP_CLEAN_THRESHOLD, ///< Or nothing but rounding is left
  CP_CLEAN_NOISE,
  CP_CLEAN_ITERATIONS,
  CP_CLEAN_DIVERGED,
  CP_CLEAN_NO_ROOM, ///< The mask, blanks and edges leave no place for a component
} CpCleanEnd;

typedef struct {
  CpCleanEnd end;
  int iterations;
  int cycles;                          ///< Times that the residual was made with the whole PSF
  int components[CP_CLEAN_MAX_SCALES]; ///< For each scale of CpCleanInfo
  double flux;                         ///< The sum of the model
  double loop_s; ///< Spent on searching and subtracting; on a GPU, between events
} CpCleanResult;

/// All but the sizes and the PSF. The scales, the patch and the threshold follow from the data.
CP_API CpCleanOptions cp_clean_defaults(void);

/// Fits the beam and makes the cross terms. A PSF on the device must be complete by now.
CP_API CpStatus cp_clean_new(const CpCleanOptions* options, CpClean** plan, CpError* error);
CP_API void cp_clean_free(CpClean* plan);
CP_API const CpCleanInfo* cp_clean_info(const CpClean* plan);

/// Works on `stream`, a cudaStream_t or NULL, and returns when the images are complete.
CP_API CpStatus cp_clean_run(CpClean* plan, const CpCleanImages* images, void* stream,
                             CpCleanResult* result, CpError* error);

CP_END_DECLS

#endif
