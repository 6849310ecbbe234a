// From a list of notes to a score.
#include "base/error.h"
#include "score/builder.h"

#include <math.h>

enum {
  MAX_BEATS = 255, // As in a MIDI file
  MAX_BEAT_TYPE = 128,
};

static CpStatus add_time(CpScoreBuilder* builder, const CpNoteList* list, CpError* error) {
  const CpMeter meter = {list->pickup_quarters, list->beats, list->beat_type};
  if (!isfinite(list->bpm) || list->bpm < 0 || (list->bpm > 0 && list->bpm < 1)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%g is no tempo", list->bpm);
  }
  if (meter.beats < 1 || meter.beats > MAX_BEATS || meter.beat_type < 1 ||
      meter.beat_type > MAX_BEAT_TYPE) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%d/%d is no meter", meter.beats, meter.beat_type);
  }
  if (!(meter.quarter >= 0 && meter.quarter < 4.0 * meter.beats / meter.beat_type)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a pickup of %g quarters does not fit a bar of %d/%d",
                   meter.quarter, meter.beats, meter.beat_type);
  }
  builder->score.has_tempo = list->bpm > 0;
  builder->tempos[0].bpm = list->bpm > 0 ? list->bpm : CP_DEFAULT_BPM;
  builder->meters[0] = (CpMeter){0, meter.beats, meter.beat_type};
  return meter.quarter > 0 ? cp_builder_add_meter(builder, meter, error) : CP_OK;
}

static CpStatus add_note(CpScoreBuilder* builder, const CpNote* note, CpError* error) {
  if (!(note->quarter >= 0 && note->duration_quarters >= 0) || note->pitch < 0 ||
      note->pitch > 127 || note->velocity < 1 || note->velocity > 127 || note->part < 0 ||
      note->part >= CP_MAX_PARTS) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "note %zu is out of range: onset %g and duration %g (from 0), pitch %d (0 to "
                   "127), velocity %d (1 to 127), part %d (0 to %d)",
                   builder->score.n_notes, note->quarter, note->duration_quarters, note->pitch,
                   note->velocity, note->part, CP_MAX_PARTS - 1);
  }
  CpStatus status = CP_OK;
  for (int i = (int)builder->score.n_parts; i <= note->part && status == CP_OK; ++i) {
    const CpPart part = {.channel = i % 16, .port = (uint8_t)(i / 16), .written_part = (uint16_t)i};
    status = cp_builder_add_part(builder, cp_raw_text(""), part, error);
  }
  const CpNote plain = {note->quarter, note->duration_quarters, note->pitch, note->velocity,
                        .part = note->part};
  return status ? status : cp_builder_add_note(builder, plain, error);
}

CpStatus cp_score_from_notes(const CpNoteList* list, CpScore** score, CpError* error) {
  *score = NULL;
  if (list->size != sizeof *list) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the list of notes has a wrong size");
  }
  CpScoreBuilder* const builder = cp_builder_new();
  if (!builder) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpStatus status = add_time(builder, list, error);
  for (size_t i = 0; i < list->n_notes && status == CP_OK; ++i) {
    status = add_note(builder, &list->notes[i], error);
  }
  status = status ? status : cp_builder_finish(builder, error);
  if (status == CP_OK) {
    *score = &builder->score;
  } else {
    cp_score_free(&builder->score);
  }
  return status;
}
