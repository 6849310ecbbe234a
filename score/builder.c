#include "score/builder.h"

#include "base/grow.h"
#include "score/remas/file.h"

#include <math.h>

CpScoreBuilder* cp_builder_new(void) {
  CpScoreBuilder* builder = calloc(1, sizeof *builder);
  if (!builder) {
    return NULL;
  }
  const CpTempo tempo = {.bpm = CP_DEFAULT_BPM};
  const CpMeter meter = {.beats = 4, .beat_type = 4};
  if (CP_APPEND(builder->tempos, builder->score.n_tempos, tempo, NULL) != CP_OK ||
      CP_APPEND(builder->meters, builder->n_meters, meter, NULL) != CP_OK) {
    cp_score_free(&builder->score);
    return NULL;
  }
  return builder;
}

void cp_score_free(CpScore* score) {
  CpScoreBuilder* builder = (CpScoreBuilder*)score;
  if (!builder) {
    return;
  }
  for (size_t i = 0; i < score->n_parts; ++i) {
    free((char*)builder->parts[i].name);
  }
  for (size_t i = 0; i < score->n_markers; ++i) {
    free((char*)builder->markers[i].text);
  }
  cp_remas_file_free((CpRemasFile*)score->remas);
  free(builder->title);
  cp_remarks_clear(&builder->remarks);
  free(builder->path);
  free(builder->notes);
  free(builder->details);
  free(builder->directions);
  free(builder->dynamics);
  free(builder->movements);
  free(builder->messages);
  free(builder->shortcuts);
  free(builder->parts);
  free(builder->bars);
  free(builder->tempos);
  free(builder->markers);
  free(builder->meters);
  free(builder);
}

CpStatus cp_builder_set_title(CpScoreBuilder* builder, CpRawText title, CpError* error) {
  free(builder->title);
  builder->title = cp_text_new(title);
  return builder->title ? CP_OK : CP_OUT_OF_MEMORY(error);
}

CpStatus cp_builder_add_note(CpScoreBuilder* builder, CpNote note, CpError* error) {
  if (builder->score.n_notes == CP_MAX_NOTES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d notes", CP_MAX_NOTES);
  }
  return CP_APPEND(builder->notes, builder->score.n_notes, note, error);
}

CpStatus cp_builder_add_detailed_note(CpScoreBuilder* builder, CpNote note, CpNoteDetail detail,
                                      CpError* error) {
  size_t count = builder->score.n_notes;
  const CpStatus status = CP_APPEND(builder->details, count, detail, error);
  return status ? status : cp_builder_add_note(builder, note, error);
}

CpStatus cp_builder_add_part(CpScoreBuilder* builder, CpRawText name, CpPart part, CpError* error) {
  char* text = cp_text_new(name);
  part.name = text;
  if (!text || CP_APPEND(builder->parts, builder->score.n_parts, part, error) != CP_OK) {
    free(text);
    return CP_OUT_OF_MEMORY(error);
  }
  return CP_OK;
}

CpStatus cp_builder_add_message(CpScoreBuilder* builder, CpPartMessage message, CpError* error) {
  return CP_APPEND(builder->messages, builder->score.n_messages, message, error);
}

CpStatus cp_builder_add_marker(CpScoreBuilder* builder, double quarter, const char* text,
                               CpError* error) {
  if (builder->score.n_markers == CP_MAX_MARKERS) {
    return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d markers", CP_MAX_MARKERS);
  }
  char* line = strdup(text);
  const CpMarker marker = {quarter, line};
  if (!line || CP_APPEND(builder->markers, builder->score.n_markers, marker, error) != CP_OK) {
    free(line);
    return CP_OUT_OF_MEMORY(error);
  }
  return CP_OK;
}

CpStatus cp_builder_add_tempo(CpScoreBuilder* builder, double quarter, double bpm, CpError* error) {
  CpTempo* last = &builder->tempos[builder->score.n_tempos - 1];
  if (quarter == last->quarter) {
    last->bpm = bpm;
    return CP_OK;
  }
  const CpTempo tempo = {quarter, last->seconds + (quarter - last->quarter) * 60 / last->bpm, bpm};
  return CP_APPEND(builder->tempos, builder->score.n_tempos, tempo, error);
}

CpStatus cp_builder_add_meter(CpScoreBuilder* builder, CpMeter meter, CpError* error) {
  // One that is replaced at once lasts no time, and so gets no bar.
  return CP_APPEND(builder->meters, builder->n_meters, meter, error);
}

static int compare_notes(const void* first, const void* second, void* context) {
  const CpScoreBuilder* builder = context;
  const CpNote* a = &builder->notes[*(const uint32_t*)first];
  const CpNote* b = &builder->notes[*(const uint32_t*)second];
  const CpPart* parts = builder->parts;
  if (parts[a->part].is_drums != parts[b->part].is_drums) {
    return parts[a->part].is_drums ? 1 : -1;
  }
  if (a->quarter != b->quarter) {
    return a->quarter < b->quarter ? -1 : 1;
  }
  return a->pitch != b->pitch ? a->pitch - b->pitch : a->part - b->part;
}

/// Moves item `order[i]` to place `i`. `spare` has room for all of them.
static void reorder(void* items, size_t item_bytes, const uint32_t* order, size_t count,
                    char* spare) {
  for (size_t i = 0; items && i < count; ++i) {
    memcpy(spare + i * item_bytes, (char*)items + order[i] * item_bytes, item_bytes);
  }
  if (items) {
    memcpy(items, spare, count * item_bytes);
  }
}

CpStatus cp_builder_sort_notes(CpScoreBuilder* builder, CpError* error) {
  CpScore* score = &builder->score;
  const size_t count = score->n_notes;
  _Static_assert(sizeof(CpNote) >= sizeof(CpNoteDetail), "Both go through one spare array");
  char* const spare = malloc(count * sizeof(CpNote) + 1);
  uint32_t* const order = spare ? calloc(count + 1, sizeof *order) : NULL;
  if (!order) {
    free(spare);
    return CP_OUT_OF_MEMORY(error);
  }
  for (uint32_t i = 0; i < count; ++i) {
    order[i] = i;
  }
  qsort_r(order, count, sizeof *order, compare_notes, builder);
  reorder(builder->notes, sizeof *builder->notes, order, count, spare);
  reorder(builder->details, sizeof *builder->details, order, count, spare);
  free(order);
  free(spare);
  while (score->n_notes && builder->parts[builder->notes[score->n_notes - 1].part].is_drums) {
    --score->n_notes;
    ++score->n_drum_notes;
  }
  return CP_OK;
}

CpStatus cp_builder_finish(CpScoreBuilder* builder, CpError* error) {
  CpScore* score = &builder->score;
  double last_onset = 0;
  if (cp_builder_sort_notes(builder, error) != CP_OK) {
    return CP_ERR_MEMORY;
  }
  if (score->n_notes) {
    last_onset = builder->notes[score->n_notes - 1].quarter;
  } else if (!score->remas) {
    return CP_FAIL(error, CP_ERR_FORMAT, "no pitched notes to follow (drums do not count)");
  }
  for (size_t i = 0; i < score->n_notes; ++i) {
    const CpNote* note = &builder->notes[i];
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
                              : cp_bars_lay_out(builder->meters, builder->n_meters, last_quarter,
                                                &builder->bars, &score->n_bars, error);
  cp_builder_publish(builder);
  return status ? status : cp_remarks_publish(&builder->remarks, score, error);
}

void cp_builder_publish(CpScoreBuilder* builder) {
  CpScore* score = &builder->score;
  score->title = builder->title ? builder->title : "";
  score->path = builder->path ? builder->path : "";
  score->notes = builder->notes;
  score->details = builder->details;
  score->directions = builder->directions;
  score->dynamics = builder->dynamics;
  score->movements = builder->movements;
  score->drum_notes = score->n_drum_notes ? builder->notes + score->n_notes : NULL;
  score->messages = builder->messages;
  score->parts = builder->parts;
  score->bars = builder->bars;
  score->tempos = builder->tempos;
  score->markers = builder->markers;
  score->shortcuts = builder->shortcuts;
}
