// ReMAS's files, and the analysis that they lay down, written apart from the product's own.
#ifndef COLLAPARTE_BENCH_SPEED_REMAS_FILES_H
#define COLLAPARTE_BENCH_SPEED_REMAS_FILES_H

#include "collaparte/score.h"

#include <stdint.h>

enum {
  CP_CASE_RATE = 44100,
  CP_CASE_HOP = 570,
  CP_CASE_WINDOW = 5700,
  CP_CASE_BANDS = 114,
};

typedef struct {
  size_t n_bases, n_states;
  double (*bases)[CP_CASE_BANDS];
  int64_t *starts, *ends; ///< Each state's first and last frame
  int64_t* state_bases;
  int64_t* anchors; ///< 0 or 1
} CpCaseData;

/// Allocates the arrays, as zeros.
CpCaseData cp_case_data(size_t n_bases, size_t n_states);
void cp_case_data_clear(CpCaseData* data);

/// The power in each band of one window of samples.
void cp_case_band_powers(const float* samples, double powers[CP_CASE_BANDS]);

/// The score that the product reads from the data's files. Free it with cp_score_free().
CpScore* cp_case_load(const CpCaseData* data);

#endif
