// CLEAN from files to files.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_CLEAN_H
#define COLLAPARTE_OFFLINE_ARRAYS_CLEAN_H

#include "collaparte/clean.h"

#include <stdbool.h>

typedef struct {
  const char* dirty_path;
  const char* psf_path;
  const char* mask_path; ///< May be NULL
  const char* prefix;
  const char* shape;                 ///< Of a raw dirty image and mask, or NULL
  const char* psf_shape;             ///< NULL takes `shape` if that fits, or else a square
  void (*on_note)(const char* text); ///< As in CpArrayHints
  CpCleanOptions options;            ///< The run fills in the sizes

  CpCleanInfo info; ///< Set by the run, as is the result
  CpCleanResult result;
} CpCleanJob;

/// Writes PREFIX-model, -residual and -restored, in the format of the dirty image. A run that
/// diverges or finds no room is a failure, and writes nothing.
CpStatus cp_clean_job_run(CpCleanJob* job, CpError* error);

/// Whether the PSF's peak is so far from 1 that the dirty image cannot be in Jy/beam.
bool cp_clean_job_rescales(const CpCleanJob* job);

#endif
