// The report on a take: one HTML file with the score, the sound and how it went.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_REPORT_REPORT_H
#define COLLAPARTE_OFFLINE_EXPORTS_REPORT_REPORT_H

#include "collaparte/aligner.h"
#include "offline/exports/time_map.h"

#include <stdio.h>

enum {
  CP_MAX_REPORT_MINUTES = 60 ///< The sound is kept in memory, and then in the page
};

typedef struct CpTakeReport CpTakeReport;

/// `expected_s` is the take's length, or 0. Free it even after a failure.
CpStatus cp_take_report_new(const char* audio_path, int sample_rate, double expected_s,
                            CpTakeReport** report, CpError* error);
void cp_take_report_free(CpTakeReport* report);

/// These take all the samples, and an observer's features at every hop.
CpStatus cp_take_report_add_sound(CpTakeReport* report, const float* samples, size_t n_frames,
                                  CpError* error);
CpStatus cp_take_report_add_features(CpTakeReport* report, const float* features, CpError* error);

/// Refuses a take in which none of the score was found. A failed write shows in ferror().
CpStatus cp_take_report_write(const CpTakeReport* report, const CpTimeMap* time_map,
                              const CpAligner* aligner, FILE* stream, CpError* error);

#endif
