// Remarks: what a reader left out or guessed, gathered by kind into one line each.
#ifndef COLLAPARTE_SCORE_REMARKS_H
#define COLLAPARTE_SCORE_REMARKS_H

#include "collaparte/score.h"

typedef enum {
  CP_REMARK_CUES,
  CP_REMARK_SILENT,
  CP_REMARK_SLASHES,
  CP_REMARK_SECOND_STAFF,
  CP_REMARK_RESTS,
  CP_REMARK_REPEAT_SIGN_LOST,
  CP_REMARK_JUMP_LOST,
  CP_REMARK_BARS_LOST,
  CP_REMARK_TEMPO_LOST,
  CP_REMARK_EXTRA_TRACK,
  CP_REMARK_SMALL_NOTES,
  CP_REMARK_REPEAT_SIGN,
  CP_REMARK_HARMONICS,
  CP_REMARK_DIAMONDS,
  CP_REMARK_LONG_BAR,
  CP_REMARK_SHORT_REST,
  CP_REMARK_TIMES,
  CP_REMARK_JUMP_MOVED,
  CP_REMARK_JUMP_UNMOVED,
  CP_REMARK_JUMP_MENTIONED,
  CP_REMARK_FINE,
  CP_REMARK_CODA,
  CP_REMARK_TEMPO_WORD,
  CP_REMARK_TEMPO_UNIT,
  CP_REMARK_SWING,
  CP_REMARK_APPOGGIATURAS,
  CP_REMARK_NOTE_OFF,
  CP_REMARK_ENCODING,
  CP_N_REMARKS,
} CpRemark;

/// Starts as zeros.
typedef struct {
  struct {
    double* places; ///< Printed bar numbers, or quarters
    size_t n_places;
    bool is_made;
  } kinds[CP_N_REMARKS];
  bool counts_quarters; ///< For a reader that does not know the bars yet
  bool lacks_memory;
  char* lines[CP_N_REMARKS];
} CpRemarks;

/// `place` is NAN for a remark on the whole file. A lack of memory shows when they are published.
void cp_remarks_add(CpRemarks* remarks, CpRemark kind, double place);

/// Words the remarks, and points a score that has its bars at them.
CpStatus cp_remarks_publish(CpRemarks* remarks, CpScore* score, CpError* error);

void cp_remarks_clear(CpRemarks* remarks);

#endif
