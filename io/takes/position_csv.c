#include "io/takes/position_csv.h"

#include "io/csv.h"
#include "io/takes/position.h"

void cp_position_csv_header(FILE* csv, const CpRepertoire* repertoire) {
  fprintf(csv, CP_POSITION_CSV_COLUMNS "%s%s\n", repertoire->scores[0]->remas ? ",frame" : "",
          repertoire->names ? ",piece" : "");
}

static void put_extras(FILE* csv, const CpRepertoire* repertoire, const CpPosition* row) {
  if (repertoire->scores[0]->remas) {
    fputc(',', csv);
    if (!isnan(row->frame)) {
      fprintf(csv, "%.0f", row->frame);
    }
  }
  if (repertoire->names) {
    fputc(',', csv);
    cp_csv_put_path(csv, isnan(row->piece) ? "" : repertoire->names[(size_t)row->piece]);
  }
}

static void put_place(FILE* csv, double quarter, CpPlace place) {
  // Rounded down, or the end of a bar of four would read as its fifth beat.
  const double beat = floor(place.beat * 1e3 + 1e-6) / 1e3;
  fprintf(csv, "%.4f,%d,%.3f,", quarter, place.bar, beat);
}

void cp_position_csv_place(FILE* csv, const CpScore* score, double quarter) {
  put_place(csv, quarter, cp_score_place(score, quarter));
}

void cp_position_csv_row(FILE* csv, const CpRepertoire* repertoire, double seconds,
                         const CpEstimate* estimate, const CpPhase* phase) {
  const CpPosition row = cp_position(repertoire, seconds, estimate, phase);
  fprintf(csv, "%.4f,", row.seconds);
  if (isnan(row.quarter)) {
    fputs(",,,", csv);
  } else {
    put_place(csv, row.quarter, (CpPlace){(int)row.bar, row.beat});
  }
  fprintf(csv, "%.2f,%.3f,%s,", row.bpm, row.confidence, cp_state_name(row.state));
  if (!isnan(row.clock)) {
    fprintf(csv, "%.4f", row.clock);
  }
  put_extras(csv, repertoire, &row);
  fputc('\n', csv);
}
