#include "score/draft.h"

#include "base/grow.h"
#include "score/remas_file.h"

#include <math.h>

CpDraft* cp_draft_new(void) {
  CpDraft* draft = calloc(1, sizeof *draft);
  if (!draft) {
    return NULL;
  }
  const CpTempo tempo = {.bpm = CP_DEFAULT_BPM};
  const CpMeter meter = {.beats = 4, .beat_type = 4};
  if (CP_APPEND(draft->tempos, draft->score.n_tempos, tempo, NULL) != CP_OK ||
      CP_APPEND(draft->meters, draft->n_meters, meter, NULL) != CP_OK) {
    cp_score_free(&draft->score);
    return NULL;
  }
  return draft;
}

void cp_score_free(CpScore* score) {
  CpDraft* draft = (CpDraft*)score;
  if (!draft) {
    return;
  }
  for (size_t i = 0; i < score->n_parts; ++i) {
    free((char*)draft->parts[i].name);
  }
  for (size_t i = 0; i < score->n_markers; ++i) {
    free((char*)draft->markers[i].text);
  }
  cp_remas_file_free((CpRemasFile*)score->remas);
  free(draft->title);
  free(draft->notes);
  free(draft->messages);
  free(draft->shortcuts);
  free(draft->parts);
  free(draft->bars);
  free(draft->tempos);
  free(draft->markers);
  free(draft->meters);
  free(draft);
}

CpStatus cp_draft_set_title(CpDraft* draft, CpRawText title, CpError* error) {
  free(draft->title);
  draft->title = cp_text_new(title);
  return draft->title ? CP_OK : CP_OUT_OF_MEMORY(error);
}

CpStatus cp_draft_add_note(CpDraft* draft, CpNote note, CpError* error) {
  if (draft->score.n_notes == CP_MAX_NOTES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d notes", CP_MAX_NOTES);
  }
  return CP_APPEND(draft->notes, draft->score.n_notes, note, error);
}

CpStatus cp_draft_add_part(CpDraft* draft, CpRawText name, CpPart part, CpError* error) {
  char* text = cp_text_new(name);
  part.name = text;
  if (!text || CP_APPEND(draft->parts, draft->score.n_parts, part, error) != CP_OK) {
    free(text);
    return CP_OUT_OF_MEMORY(error);
  }
  return CP_OK;
}

CpStatus cp_draft_add_message(CpDraft* draft, CpPartMessage message, CpError* error) {
  return CP_APPEND(draft->messages, draft->score.n_messages, message, error);
}

CpStatus cp_draft_add_marker(CpDraft* draft, double quarter, const char* text, CpError* error) {
  if (draft->score.n_markers == CP_MAX_MARKERS) {
    return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d markers", CP_MAX_MARKERS);
  }
  char* line = strdup(text);
  const CpMarker marker = {quarter, line};
  if (!line || CP_APPEND(draft->markers, draft->score.n_markers, marker, error) != CP_OK) {
    free(line);
    return CP_OUT_OF_MEMORY(error);
  }
  return CP_OK;
}

CpStatus cp_draft_add_tempo(CpDraft* draft, double quarter, double bpm, CpError* error) {
  draft->score.has_tempo = true;
  CpTempo* last = &draft->tempos[draft->score.n_tempos - 1];
  if (quarter == last->quarter) {
    last->bpm = bpm;
    return CP_OK;
  }
  const CpTempo tempo = {quarter, last->seconds + (quarter - last->quarter) * 60 / last->bpm, bpm};
  return CP_APPEND(draft->tempos, draft->score.n_tempos, tempo, error);
}

CpStatus cp_draft_add_meter(CpDraft* draft, CpMeter meter, CpError* error) {
  // One that is replaced at once lasts no time, and so gets no bar.
  return CP_APPEND(draft->meters, draft->n_meters, meter, error);
}

static int compare_notes(const void* first, const void* second, void* all_parts) {
  const CpNote* a = first;
  const CpNote* b = second;
  const CpPart* parts = all_parts;
  if (parts[a->part].is_drums != parts[b->part].is_drums) {
    return parts[a->part].is_drums ? 1 : -1;
  }
  if (a->quarter != b->quarter) {
    return a->quarter < b->quarter ? -1 : 1;
  }
  return a->pitch != b->pitch ? a->pitch - b->pitch : a->part - b->part;
}

static void sort_notes(CpDraft* draft) {
  CpScore* score = &draft->score;
  if (score->n_notes) {
    qsort_r(draft->notes, score->n_notes, sizeof *draft->notes, compare_notes, draft->parts);
  }
  while (score->n_notes && draft->parts[draft->notes[score->n_notes - 1].part].is_drums) {
    --score->n_notes;
    ++score->n_drum_notes;
  }
}

CpStatus cp_draft_finish(CpDraft* draft, CpError* error) {
  CpScore* score = &draft->score;
  double last_onset = 0;
  sort_notes(draft);
  if (score->n_notes) {
    last_onset = draft->notes[score->n_notes - 1].quarter;
  } else if (!score->remas) {
    return CP_FAIL(error, CP_ERR_FORMAT, "no pitched notes to follow (drums do not count)");
  }
  for (size_t i = 0; i < score->n_notes; ++i) {
    const CpNote* note = &draft->notes[i];
    score->end_quarter = fmax(score->end_quarter, note->quarter + note->duration_quarters);
  }
  if (score->end_quarter > CP_MAX_QUARTERS) {
    return CP_FAIL(error, CP_ERR_LIMIT, "longer than the limit of %d quarter notes",
                   CP_MAX_QUARTERS);
  }

  // A bar line where the last note ends opens no bar, unless a note of no length stands on it.
  const double last_quarter =
      fmax(score->end_quarter - CP_SAME_QUARTER, last_onset + CP_SAME_QUARTER);
  const CpStatus status = score->n_bars
                              ? CP_OK
                              : cp_bars_lay_out(draft->meters, draft->n_meters, last_quarter,
                                                &draft->bars, &score->n_bars, error);
  cp_draft_publish(draft);
  return status;
}

void cp_draft_publish(CpDraft* draft) {
  CpScore* score = &draft->score;
  score->title = draft->title ? draft->title : "";
  score->notes = draft->notes;
  score->drum_notes = score->n_drum_notes ? draft->notes + score->n_notes : NULL;
  score->messages = draft->messages;
  score->parts = draft->parts;
  score->bars = draft->bars;
  score->tempos = draft->tempos;
  score->markers = draft->markers;
  score->shortcuts = draft->shortcuts;
}
