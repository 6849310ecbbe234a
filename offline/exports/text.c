#include "offline/exports/text.h"

#include "io/csv.h"
#include "io/takes/position_csv.h"

#include <math.h>

void cp_export_onsets(FILE* csv, const CpTimeMap* time_map, CpFollower* follower,
                      const CpAligner* aligner) {
  char* const* const names = time_map->repertoire->names;
  fprintf(csv, "seconds,quarter,bar,beat,duration,pitch,part,event,confidence,dated_by%s\n",
          names ? ",piece" : "");
  for (const CpPlayedSpan* span = time_map->spans; span < time_map->spans + time_map->count;
       ++span) {
    const CpScore* const score = time_map->repertoire->scores[span->piece];
    const CpNote* const end = score->notes + cp_score_find_note(score, span->end_quarter);
    for (const CpNote* note = score->notes + cp_score_find_note(score, span->quarter); note < end;
         ++note) {
      const double placed_s = cp_time_map_seconds(time_map, span, note->quarter);
      const double own_s =
          aligner ? cp_aligner_note_seconds(aligner, span->piece, note, placed_s) : NAN;
      fprintf(csv, "%.4f,", isnan(own_s) ? placed_s : fmax(own_s, 0));
      cp_position_csv_place(csv, score, note->quarter);
      fprintf(csv, "%.4f,%d,%d,%zu,%.3f,%s", note->duration_quarters, note->pitch, note->part + 1,
              cp_follower_event_at(follower, span->piece, note->quarter), span->confidence,
              isnan(own_s) ? "position" : "attack");
      if (names) {
        fputc(',', csv);
        cp_csv_put_path(csv, names[span->piece]);
      }
      fputc('\n', csv);
    }
  }
}

typedef struct {
  FILE* stream;
  char* const* names;
  bool has_beats;
} Labels;

static void put_label(void* context, const CpBeat* beat) {
  const Labels* const labels = context;
  if (!(labels->has_beats ? beat->is_whole : beat->starts_bar)) {
    return;
  }
  fprintf(labels->stream, "%.6f\t%.6f\t%d", beat->seconds, beat->seconds, beat->bar);
  if (labels->has_beats) {
    fprintf(labels->stream, ":%d", beat->beat);
  }
  if (labels->names) {
    fprintf(labels->stream, " %s", labels->names[beat->piece]);
  }
  fputc('\n', labels->stream);
}

void cp_export_bars(FILE* stream, const CpTimeMap* time_map) {
  cp_time_map_beats(time_map, put_label, &(Labels){stream, time_map->repertoire->names, false});
}

void cp_export_beats(FILE* stream, const CpTimeMap* time_map) {
  cp_time_map_beats(time_map, put_label, &(Labels){stream, time_map->repertoire->names, true});
}
