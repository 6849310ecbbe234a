// The steps by which cp_clean_new() makes a plan, in their order.
#ifndef COLLAPARTE_GPU_ARRAYS_CLEAN_SETUP_H
#define COLLAPARTE_GPU_ARRAYS_CLEAN_SETUP_H

#include "gpu/arrays/clean/plan.h"

/// What is needed only while a plan is made.
typedef struct {
  CpCleanSource psf;  ///< In host memory, with a peak of 1
  int beam_x, beam_y; ///< The beam's reach
  CpCleanWorkspace sizes;
  float* upload;                             ///< Room for the PSF or the beam
  float* cross_spectra[CP_CLEAN_MAX_SCALES]; ///< Of the shapes; NULL for a point
} CpCleanSetup;

static inline size_t cp_clean_area(int width, int height) {
  return (size_t)width * (size_t)height;
}

static inline size_t cp_clean_beam_area(const CpCleanSetup* setup) {
  return cp_clean_area(2 * setup->beam_x + 1, 2 * setup->beam_y + 1);
}

CpStatus cp_clean_check(const CpCleanOptions* options, CpError* error);

/// Needs the plan's beam.
void cp_clean_choose_scales(CpClean* plan);
void cp_clean_choose_patch(CpClean* plan, const CpCleanSource* psf);

/// Finds the setup's sizes, and the depth of a cycle.
CpStatus cp_clean_measure(CpClean* plan, CpCleanSetup* setup, CpError* error);

/// Shares out one block of memory, and returns its size in bytes. NULL only finds the size.
size_t cp_clean_lay_out(CpClean* plan, CpCleanSetup* setup, CpCleanWorkspace* workspace,
                        void* memory);

/// Fills the workspace's spectra and cross terms, and leaves out the scales that the PSF hides.
CpStatus cp_clean_make_terms(CpClean* plan, CpCleanSetup* setup, CpError* error);

#endif
