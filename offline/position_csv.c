#include "offline/position_csv.h"

#include <math.h>

void cp_position_csv_header(FILE* csv) {
  fputs("seconds,quarter,bar,beat,bpm,confidence,state,clock\n", csv);
}

void cp_position_csv_row(FILE* csv, const CpScore* score, double seconds,
                         const CpEstimate* estimate, const CpPhase* phase) {
  fprintf(csv, "%.4f,", seconds);
  if (estimate->state == CP_WAITING) {
    fputs(",,,", csv);
  } else {
    const CpPlace place = cp_score_place(score, estimate->quarter);
    // Rounded down, or the end of a bar of four would read as its fifth beat.
    const double beat = floor(place.beat * 1e3 + 1e-6) / 1e3;
    fprintf(csv, "%.4f,%d,%.3f,", estimate->quarter, place.bar, beat);
  }
  fprintf(csv, "%.2f,%.3f,%s,", estimate->bpm, estimate->confidence,
          cp_state_name(estimate->state));
  if (phase->started) {
    fprintf(csv, "%.4f", phase->quarter);
  }
  fputc('\n', csv);
}
