// The binary files that a ReMAS parameter file names. They have no headers.
#ifndef COLLAPARTE_SCORE_REMAS_DATA_H
#define COLLAPARTE_SCORE_REMAS_DATA_H

#include "base/remas_model.h"
#include "collaparte/status.h"

/// In the parameter file's order.
typedef enum {
  CP_PATH_WINDOW,
  CP_PATH_AUDIO,
  CP_PATH_BASES,
  CP_PATH_LAST_BINS,
  CP_PATH_FIRST_BINS,
  CP_PATH_STATE_ENDS,
  CP_PATH_STATE_STARTS,
  CP_PATH_STATE_BASES,
  CP_PATH_ANCHORS,
  CP_REMAS_PATHS,
} CpRemasPath;

/// Reads and checks the arrays of a model whose counts are set. Clear the model even on failure.
CpStatus cp_remas_data_read(char* const paths[CP_REMAS_PATHS], CpRemasModel* model, CpError* error);

#endif
