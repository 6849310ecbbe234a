#include "score/remarks.h"

#include "base/grow.h"
#include "score/list.h"

#include <math.h>

static const char* const TEXTS[CP_N_REMARKS] = {
    [CP_REMARK_CUES] = "Left out: cue notes",
    [CP_REMARK_SILENT] = "Left out: notes that are set to be silent",
    [CP_REMARK_SLASHES] = "Left out: slashes, which have no pitch",
    [CP_REMARK_SECOND_STAFF] = "Left out: tablature or an ossia that doubles another staff",
    [CP_REMARK_RESTS] = "Left out: rests that overfill the bar",
    [CP_REMARK_REPEAT_SIGN_LOST] = "Left out: a bar or beat repeat sign with nothing to repeat",
    [CP_REMARK_JUMP_LOST] = "Left out: a D.S. with no segno",
    [CP_REMARK_BARS_LOST] = "Left out: music that no repeat or jump leads to",
    [CP_REMARK_TEMPO_LOST] = "Left out: a tempo that is no number",
    [CP_REMARK_EXTRA_TRACK] =
        "Left out: a track past those that the header states, which is not music",
    [CP_REMARK_SMALL_NOTES] = "Guessed: small notes that MuseScore marked as cues are played",
    [CP_REMARK_REPEAT_SIGN] = "Guessed: bar or beat repeat signs stand for the notes before them",
    [CP_REMARK_HARMONICS] = "Guessed: the pitch of harmonics, from where the string is touched",
    [CP_REMARK_DIAMONDS] = "Guessed: diamond-shaped notes sound as written",
    [CP_REMARK_LONG_BAR] = "Guessed: the bar is longer than its meter, as its notes are",
    [CP_REMARK_SHORT_REST] = "Guessed: a multi-bar rest ends early, as there are notes",
    [CP_REMARK_TIMES] = "Guessed: words tell how often a repeat is played",
    [CP_REMARK_JUMP_MOVED] = "Guessed: a D.C. or D.S. in words belongs at the end",
    [CP_REMARK_JUMP_UNMOVED] = "Guessed: a D.C. or D.S. in words is taken at a plain bar line",
    [CP_REMARK_JUMP_MENTIONED] = "Guessed: words only mention a later D.C. or D.S.",
    [CP_REMARK_FINE] = "Guessed: a D.C. or D.S. with no Fine ends",
    [CP_REMARK_CODA] = "Guessed: a coda with no sign starts",
    [CP_REMARK_TEMPO_WORD] = "Guessed: a tempo from a word",
    [CP_REMARK_TEMPO_UNIT] = "Guessed: a metronome mark with no note counts beats of the meter",
    [CP_REMARK_SWING] = "Guessed: swing of two to one starts",
    [CP_REMARK_APPOGGIATURAS] = "Guessed: grace notes with no slash are played on the beat",
    [CP_REMARK_NOTE_OFF] = "Guessed: the length of notes that have no note-off",
    [CP_REMARK_ENCODING] = "Guessed: text that is not UTF-8 is in Windows-1252",
};

void cp_remarks_add(CpRemarks* remarks, CpRemark kind, double place) {
  typeof(&remarks->kinds[0]) own = &remarks->kinds[kind];
  own->is_made = true;
  if (!isnan(place) && (!own->n_places || own->places[own->n_places - 1] != place)) {
    remarks->lacks_memory |= CP_APPEND(own->places, own->n_places, place, NULL) != CP_OK;
  }
}

static char* new_line(const CpRemarks* remarks, CpRemark kind, const CpScore* score) {
  const double* const places = remarks->kinds[kind].places;
  const size_t count = remarks->kinds[kind].n_places;
  int* const bars = calloc(count + 1, sizeof *bars);
  if (!bars) {
    return NULL;
  }
  for (size_t i = 0; i < count; ++i) {
    bars[i] = remarks->counts_quarters ? cp_score_place(score, places[i]).bar : (int)places[i];
  }
  CpList list = {0};
  cp_list_add_numbers(&list, bars, count);
  const char* const where = !count ? "" : bars[0] == bars[count - 1] ? ", in bar " : ", in bars ";
  free(bars);
  char* line = NULL;
  return asprintf(&line, "%s%s%s", TEXTS[kind], where, list.text) < 0 ? NULL : line;
}

CpStatus cp_remarks_publish(CpRemarks* remarks, CpScore* score, CpError* error) {
  for (int kind = 0; kind < CP_N_REMARKS; ++kind) {
    if (remarks->kinds[kind].is_made) {
      char* const line = new_line(remarks, (CpRemark)kind, score);
      remarks->lines[score->n_remarks++] = line;
      remarks->lacks_memory |= !line;
    }
  }
  score->remarks = (const char* const*)remarks->lines;
  return remarks->lacks_memory ? CP_OUT_OF_MEMORY(error) : CP_OK;
}

void cp_remarks_clear(CpRemarks* remarks) {
  for (int kind = 0; kind < CP_N_REMARKS; ++kind) {
    free(remarks->kinds[kind].places);
    free(remarks->lines[kind]);
  }
}
