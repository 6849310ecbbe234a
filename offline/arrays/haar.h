// The Haar transform from one file to another.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_HAAR_H
#define COLLAPARTE_OFFLINE_ARRAYS_HAAR_H

#include "collaparte/haar.h"
#include "io/arrays/file.h"

typedef struct {
  const char* in_path;
  const char* out_path;
  CpArrayHints hints;
  bool is_text;          ///< Write Haar text, whatever the extension
  bool has_steps;        ///< If not, an inverse takes those that its input records
  CpHaarOptions options; ///< The run fills in the size, and the steps that it took
  CpOnProgress on_progress;
} CpHaarJob;

CpStatus cp_haar_job_run(CpHaarJob* job, CpError* error);

#endif
