#include "io/takes/position_csv.h"

#include "io/csv.h"

#include <math.h>

void cp_position_csv_header(FILE* csv, const CpRepertoire* repertoire) {
  fprintf(csv, CP_POSITION_CSV_COLUMNS "%s%s\n", repertoire->scores[0]->remas ? ",frame" : "",
          repertoire->names ? ",piece" : "");
}

static void put_extras(FILE* csv, const CpRepertoire* repertoire, const CpEstimate* estimate) {
  const bool has_started = estimate->state != CP_WAITING;
  if (repertoire->scores[0]->remas) {
    fputc(',', csv);
    if (has_started) {
      fprintf(csv, "%jd", (intmax_t)estimate->score_frame);
    }
  }
  if (repertoire->names) {
    fputc(',', csv);
    cp_csv_put_path(csv, has_started ? repertoire->names[estimate->piece] : "");
  }
}

void cp_position_csv_place(FILE* csv, const CpScore* score, double quarter) {
  const CpPlace place = cp_score_place(score, quarter);
  // Rounded down, or the end of a bar of four would read as its fifth beat.
  const double beat = floor(place.beat * 1e3 + 1e-6) / 1e3;
  fprintf(csv, "%.4f,%d,%.3f,", quarter, place.bar, beat);
}

void cp_position_csv_row(FILE* csv, const CpRepertoire* repertoire, double seconds,
                         const CpEstimate* estimate, const CpPhase* phase) {
  fprintf(csv, "%.4f,", seconds);
  if (estimate->state == CP_WAITING) {
    fputs(",,,", csv);
  } else {
    cp_position_csv_place(csv, repertoire->scores[estimate->piece], estimate->quarter);
  }
  fprintf(csv, "%.2f,%.3f,%s,", estimate->bpm, estimate->confidence,
          cp_state_name(estimate->state));
  if (phase->started) {
    fprintf(csv, "%.4f", phase->quarter);
  }
  put_extras(csv, repertoire, estimate);
  fputc('\n', csv);
}
