// The notes and messages along a route. Ties are joined here, as they depend on the way taken.
#include "score/musicxml/unroll.h"

#include "base/error.h"
#include "base/midi.h"

#include <stdlib.h>

enum {
  N_UNISONS = 3 // The voices of a part that can hold a tie on one pitch at once
};

/// A note that waits for the other end of its tie.
typedef struct {
  const CpStep* step; ///< NULL if there is none
  int64_t start, end;
  uint32_t note;
  uint8_t voice;
} Tie;

typedef struct {
  Tie ties[CP_MIDI_KEYS][N_UNISONS];
  size_t latest_note; ///< From 1
  int program;
} Player;

typedef struct {
  CpScoreBuilder* builder;
  CpRole* roles;
  Player* players; ///< One for each of the builder's parts
  const CpStep* step;
} Stage;

/// How well a note at `start` fits as the end of a tie, or 0. A missing stop is forgiven between
/// neighbours on the page, but after a jump the note must show the tie. With both ends marked, it
/// may bridge a gap, as when a broken chord is tied into a held one.
static int fit_of(const Stage* stage, const Tie* tie, const CpSheetNote* note, int64_t start) {
  const CpStep* step = stage->step;
  if (!tie->step || start <= tie->start) {
    return 0;
  }
  const bool is_near =
      tie->step == step || (tie->step + 1 == step && tie->step->span + 1 == step->span);
  const bool stops = cp_has_pass(note->tie_stops, step->pass);
  const bool is_same_voice = tie->voice == note->voice;
  if (llabs(start - tie->end) <= CP_ROUNDING) {
    return stops || (is_near && is_same_voice && !note->tie_stops) ? 2 + is_same_voice : 0;
  }
  return stops && is_near;
}

static Tie* find_tie(const Stage* stage, Tie* ties, const CpSheetNote* note, int64_t start) {
  Tie* best = NULL;
  for (int i = 0, best_fit = 0; i < N_UNISONS; ++i) {
    const int fit = fit_of(stage, &ties[i], note, start);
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

static void prolong(CpNote* held, const CpSheetNote* note, int64_t length) {
  held->duration_quarters = cp_sheet_quarters(length);
  held->signs = (uint16_t)((held->signs | note->signs) & ~CP_NOTE_GRACE);
  if (!held->upper_semitones) {
    held->upper_semitones = note->upper_semitones;
    held->lower_semitones = note->lower_semitones;
  }
}

/// Adds the repeated notes that a note's slashes stand for, from the stroke `first` on.
static CpStatus restrike(CpScoreBuilder* builder, const CpSheetNote* note, CpNote stroke,
                         int64_t start, int first, CpError* error) {
  CpStatus status = CP_OK;
  stroke.signs = CP_NOTE_RESTRUCK;
  stroke.upper_semitones = stroke.lower_semitones = 0;
  for (int i = first; i < note->n_strokes && status == CP_OK; ++i) {
    stroke.quarter = cp_sheet_quarters(start + note->length * i / note->n_strokes);
    stroke.duration_quarters = cp_sheet_quarters(note->length / note->n_strokes);
    status = cp_builder_add_note(builder, stroke, error);
  }
  return status;
}

static CpStatus sound(Stage* stage, const CpItem* item, int part, int pitch, CpError* error) {
  const CpSheetNote* note = &item->note;
  CpScoreBuilder* builder = stage->builder;
  Player* player = &stage->players[part];
  const int64_t start = cp_step_time(stage->step, item) - note->lead;
  Tie played = {stage->step, start, start + note->length, (uint32_t)builder->score.n_notes,
                note->voice};
  Tie* tie = find_tie(stage, player->ties[pitch], note, start);
  if (tie) {
    played.start = tie->start;
    played.note = tie->note;
    *tie = (Tie){0};
    prolong(&builder->notes[played.note], note, played.end - (played.start > 0 ? played.start : 0));
  } else {
    const CpNote struck = {cp_sheet_quarters(start > 0 ? start : 0),
                           cp_sheet_quarters(note->length),
                           pitch,
                           note->velocity,
                           part,
                           note->signs,
                           note->upper_semitones,
                           note->lower_semitones};
    const CpStatus status = cp_builder_add_note(builder, struck, error);
    if (status != CP_OK) {
      return status;
    }
    player->latest_note = builder->score.n_notes;
  }
  if (cp_has_pass(note->tie_starts, stage->step->pass)) {
    *make_room(player->ties[pitch]) = played;
  }
  return restrike(builder, note, builder->notes[played.note], start, tie ? 0 : 1, error);
}

static CpStatus send(const Stage* stage, const CpItem* item, CpPartMessage message,
                     CpError* error) {
  message.quarter = cp_sheet_quarters(cp_step_time(stage->step, item));
  return cp_builder_add_message(stage->builder, message, error);
}

static CpStatus play_note(Stage* stage, const CpItem* item, CpError* error) {
  const CpSheetNote* note = &item->note;
  const int part = stage->roles[item->part].parts[note->is_drum];
  CpStatus status = CP_OK;
  if (!note->is_drum && note->program != stage->players[part].program) {
    stage->players[part].program = (uint8_t)note->program;
    const CpPartMessage change = {.part = part, CP_MESSAGE_PROGRAM, {(uint8_t)note->program}};
    status = send(stage, item, change, error);
  }
  status = status ? status : sound(stage, item, part, note->pitch, error);
  return status || !note->doubling ? status
                                   : sound(stage, item, part, note->pitch + note->doubling, error);
}

static CpStatus play_item(Stage* stage, const CpItem* item, CpError* error) {
  const int* parts = stage->roles[item->part].parts;
  const int part = parts[parts[0] < 0];
  if (part < 0 || !cp_has_pass(item->passes, stage->step->pass)) {
    return CP_OK;
  }
  if (item->kind == CP_ITEM_CONTROLLER) {
    const CpPartMessage message = {
        .part = part, CP_MESSAGE_CONTROLLER, {item->controller[0], item->controller[1]}};
    return send(stage, item, message, error);
  }
  if (item->kind == CP_ITEM_PAUSE && stage->players[part].latest_note) {
    stage->builder->notes[stage->players[part].latest_note - 1].signs |= CP_NOTE_FERMATA;
  }
  return cp_item_is_note(item) ? play_note(stage, item, error) : CP_OK;
}

CpStatus cp_perform_parts(const CpSheet* sheet, const CpRoute* route, CpScoreBuilder* builder,
                          CpError* error) {
  Stage stage = {builder, calloc(sheet->n_parts + 1, sizeof(CpRole)),
                 .players = calloc(2 * sheet->n_parts + 1, sizeof(Player))};
  CpStatus status = stage.roles && stage.players ? cp_cast_parts(sheet, stage.roles, builder, error)
                                                 : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < builder->score.n_parts && status == CP_OK; ++i) {
    stage.players[i].program = builder->parts[i].program;
  }
  for (size_t i = 0; i < route->n_steps && status == CP_OK; ++i) {
    stage.step = &route->steps[i];
    const CpSpan* span = stage.step->span;
    for (size_t k = span->first_item; k < span->end_item && status == CP_OK; ++k) {
      status = play_item(&stage, &sheet->items[k], error);
    }
  }
  free(stage.roles);
  free(stage.players);
  return status;
}
