// The notes and messages in the order of playing. Ties are joined here, as they depend on it.
#include "score/musicxml/unroll.h"

#include "base/grow.h"
#include "base/midi.h"

#include <math.h>
#include <stdlib.h>

enum {
  N_UNISONS = 3 // The voices of a part that can hold a tie on one pitch at once
};

/// A note that waits for the other end of its tie.
typedef struct {
  const CpVisit* visit; ///< NULL if there is none
  int64_t start, end;
  uint32_t note;
  uint8_t voice;
} Tie;

typedef struct {
  Tie ties[CP_MIDI_KEYS][N_UNISONS];
  size_t latest_note; ///< From 1
  int program;
  int goal; ///< Of its latest dynamic
} PartState;

typedef struct {
  CpScoreBuilder* builder;
  CpPartIndices* indices;
  PartState* states; ///< One for each of the builder's parts
  const CpVisit* visit;
} Unroller;

/// How well a note at `start` fits as the end of a tie, or 0. A missing stop is forgiven between
/// neighbours on the page, but after a jump the note must show the tie. With both ends marked, it
/// may bridge a gap, as when a broken chord is tied into a held one.
static int fit_of(const Unroller* unroller, const Tie* tie, const CpSheetNote* note,
                  int64_t start) {
  const CpVisit* visit = unroller->visit;
  if (!tie->visit || start <= tie->start) {
    return 0;
  }
  const bool is_near =
      tie->visit == visit || (tie->visit + 1 == visit && tie->visit->segment + 1 == visit->segment);
  const bool stops = cp_has_pass(note->tie_stops, visit->pass);
  const bool is_same_voice = tie->voice == note->voice;
  if (llabs(start - tie->end) <= CP_ROUNDING) {
    return stops || (is_near && is_same_voice && !note->tie_stops) ? 2 + is_same_voice : 0;
  }
  return stops && is_near;
}

static Tie* find_tie(const Unroller* unroller, Tie* ties, const CpSheetNote* note, int64_t start) {
  Tie* best = NULL;
  for (int i = 0, best_fit = 0; i < N_UNISONS; ++i) {
    const int fit = fit_of(unroller, &ties[i], note, start);
    best = fit > best_fit ? &ties[i] : best;
    best_fit = fit > best_fit ? fit : best_fit;
  }
  return best;
}

/// A free place, or else that of the tie which has waited longest.
static Tie* make_room(Tie* ties) {
  Tie* oldest = ties;
  for (int i = 1; i < N_UNISONS; ++i) {
    oldest = ties[i].end < oldest->end ? &ties[i] : oldest;
  }
  return oldest;
}

static void prolong(CpScoreBuilder* builder, const Tie* tie, const CpSheetNote* note) {
  CpNote* const held = &builder->notes[tie->note];
  CpNoteDetail* const detail = &builder->details[tie->note];
  const double delay = held->quarter - detail->written_quarter;
  detail->written_duration_quarters =
      cp_sheet_quarters(tie->end - (tie->start > 0 ? tie->start : 0));
  held->duration_quarters = fmax(detail->written_duration_quarters - delay, 0);
  detail->touch =
      (uint16_t)((detail->touch & ~(CP_TOUCH_SLURRED | CP_TOUCH_SLUR_END)) | note->touch);
  held->signs = (uint16_t)((held->signs | note->signs) & ~CP_NOTE_GRACE);
  if (!held->upper_semitones) {
    held->upper_semitones = note->upper_semitones;
    held->lower_semitones = note->lower_semitones;
  }
}

static CpStatus add_note(CpScoreBuilder* builder, const CpSheetItem* item, CpNote note,
                         CpError* error) {
  const CpNoteDetail detail = {note.quarter, note.duration_quarters, item->note.touch, item->staff};
  return cp_builder_add_detailed_note(builder, note, detail, error);
}

/// Puts a grace note on the beat, or its main note after it.
static void lean(CpNote* note, int64_t beat, int64_t length) {
  const bool is_grace = note->signs & CP_NOTE_GRACE;
  note->quarter = cp_sheet_quarters(beat + (is_grace ? 0 : length));
  note->duration_quarters =
      is_grace ? cp_sheet_quarters(length) : note->duration_quarters - cp_sheet_quarters(length);
}

/// Adds the repeated notes that a note's slashes stand for, from the stroke `first` on.
static CpStatus restrike(CpScoreBuilder* builder, const CpSheetItem* item, CpNote stroke,
                         int64_t start, int first, CpError* error) {
  const CpSheetNote* note = &item->note;
  CpStatus status = CP_OK;
  stroke.signs = CP_NOTE_RESTRUCK;
  stroke.upper_semitones = stroke.lower_semitones = 0;
  for (int i = first; i < note->n_strokes && status == CP_OK; ++i) {
    stroke.quarter = cp_sheet_quarters(start + note->length * i / note->n_strokes);
    stroke.duration_quarters = cp_sheet_quarters(note->length / note->n_strokes);
    status = add_note(builder, item, stroke, error);
  }
  return status;
}

static CpStatus sound(Unroller* unroller, const CpSheetItem* item, int part, int pitch,
                      CpError* error) {
  const CpSheetNote* note = &item->note;
  CpScoreBuilder* builder = unroller->builder;
  PartState* state = &unroller->states[part];
  const int64_t start = cp_visit_time(unroller->visit, item) - note->lead;
  Tie played = {unroller->visit, start, start + note->length, (uint32_t)builder->score.n_notes,
                note->voice};
  Tie* tie = find_tie(unroller, state->ties[pitch], note, start);
  if (tie) {
    played.start = tie->start;
    played.note = tie->note;
    *tie = (Tie){0};
    prolong(builder, &played, note);
  } else {
    const CpNote struck = {cp_sheet_quarters(start > 0 ? start : 0),
                           cp_sheet_quarters(note->length),
                           pitch,
                           note->velocity,
                           part,
                           note->signs,
                           note->upper_semitones,
                           note->lower_semitones};
    const CpStatus status = add_note(builder, item, struck, error);
    if (status != CP_OK) {
      return status;
    }
    state->latest_note = builder->score.n_notes;
    if (note->appoggiatura && !note->n_strokes) {
      lean(&builder->notes[played.note], cp_visit_time(unroller->visit, item), note->appoggiatura);
    }
  }
  if (cp_has_pass(note->tie_starts, unroller->visit->pass)) {
    *make_room(state->ties[pitch]) = played;
  }
  return restrike(builder, item, builder->notes[played.note], start, tie ? 0 : 1, error);
}

static CpStatus send(const Unroller* unroller, const CpSheetItem* item, CpPartMessage message,
                     CpError* error) {
  message.quarter = cp_sheet_quarters(cp_visit_time(unroller->visit, item));
  return cp_builder_add_message(unroller->builder, message, error);
}

static CpStatus play_note(Unroller* unroller, const CpSheetItem* item, CpError* error) {
  const CpSheetNote* note = &item->note;
  const int part = unroller->indices[item->part].parts[note->is_drum];
  CpStatus status = CP_OK;
  if (!note->is_drum && note->program != unroller->states[part].program) {
    unroller->states[part].program = (uint8_t)note->program;
    const CpPartMessage change = {.part = part, CP_MESSAGE_PROGRAM, {(uint8_t)note->program}};
    status = send(unroller, item, change, error);
  }
  status = status ? status : sound(unroller, item, part, note->pitch, error);
  return status || !note->doubling
             ? status
             : sound(unroller, item, part, note->pitch + note->doubling, error);
}

/// A note brings one only where a jump has led past the marks.
static CpStatus add_dynamic(Unroller* unroller, const CpSheetItem* item, int part, CpError* error) {
  const bool is_mark = item->kind == CP_ITEM_DYNAMIC || item->kind == CP_ITEM_HAIRPIN;
  if (!is_mark && !(cp_item_is_note(item) && item->goal != unroller->states[part].goal)) {
    return CP_OK;
  }
  unroller->states[part].goal = item->goal;
  const double quarter = cp_sheet_quarters(cp_visit_time(unroller->visit, item));
  const CpDynamic dynamic = {quarter, quarter + item->goal_quarters, item->part, item->level,
                             item->goal};
  return CP_APPEND(unroller->builder->dynamics, unroller->builder->score.n_dynamics, dynamic,
                   error);
}

static CpStatus play_item(Unroller* unroller, const CpSheetItem* item, CpError* error) {
  const int* parts = unroller->indices[item->part].parts;
  const int part = parts[parts[0] < 0];
  if (part < 0 || !cp_has_pass(item->passes, unroller->visit->pass)) {
    return CP_OK;
  }
  if (item->kind == CP_ITEM_CONTROLLER) {
    const CpPartMessage message = {
        .part = part, CP_MESSAGE_CONTROLLER, {item->controller[0], item->controller[1]}};
    return send(unroller, item, message, error);
  }
  if (item->kind == CP_ITEM_PAUSE && unroller->states[part].latest_note) {
    unroller->builder->notes[unroller->states[part].latest_note - 1].signs |= CP_NOTE_FERMATA;
  }
  const CpStatus status = add_dynamic(unroller, item, part, error);
  return status == CP_OK && cp_item_is_note(item) ? play_note(unroller, item, error) : status;
}

CpStatus cp_unroll_parts(const CpSheet* sheet, const CpPlayingOrder* order, CpScoreBuilder* builder,
                         CpError* error) {
  Unroller unroller = {builder, calloc(sheet->n_parts + 1, sizeof(CpPartIndices)),
                       .states = calloc(2 * sheet->n_parts + 1, sizeof(PartState))};
  CpStatus status = unroller.indices && unroller.states
                        ? cp_add_parts(sheet, unroller.indices, builder, error)
                        : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < builder->score.n_parts && status == CP_OK; ++i) {
    unroller.states[i].program = builder->parts[i].program;
  }
  for (size_t i = 0; i < order->n_visits && status == CP_OK; ++i) {
    unroller.visit = &order->visits[i];
    const CpSegment* segment = unroller.visit->segment;
    for (size_t k = segment->first_item; k < segment->end_item && status == CP_OK; ++k) {
      status = play_item(&unroller, &sheet->items[k], error);
    }
  }
  free(unroller.indices);
  free(unroller.states);
  return status;
}
