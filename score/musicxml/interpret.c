// What holds from one place on the page onwards, applied in the page's order.
#include "base/error.h"
#include "score/builder.h"
#include "score/musicxml/sheet.h"

#include <math.h>
#include <stdlib.h>

enum {
  MEZZO_FORTE = 76,
  NEIGHBOUR_SIGNS = CP_NOTE_TRILL | CP_NOTE_TURN | CP_NOTE_UPPER_MORDENT | CP_NOTE_LOWER_MORDENT,
  N_DEGREES = CP_OCTAVES * CP_STEPS + 1, // And the highest note's upper neighbour
  MAX_NEIGHBOUR_SEMITONES = 3,
};

static const double MIN_BPM = 1, MAX_BPM = 10000;

typedef struct {
  int8_t key[CP_STEPS];
  int semitones, doubling;
  int measure;              ///< Where `alters` were seen
  int8_t alters[N_DEGREES]; ///< By the key and the accidentals so far
} Staff;

typedef struct {
  Staff staves[CP_STAVES];
  int program;
  uint8_t velocity;
  const CpSheetItem* accent;
} Part;

typedef struct {
  const CpSheetItem* latest;
  double before; ///< The tempo that led up to the latest's time
} Tempo;

static bool coincide(const CpSheetItem* a, const CpSheetItem* b) {
  return a && a->measure == b->measure && a->at == b->at;
}

static void change_staves(Part* part, const CpSheetItem* item) {
  for (int i = 0; i < CP_STAVES; ++i) {
    Staff* staff = &part->staves[i];
    if (item->staff && item->staff != i + 1) {
      continue;
    }
    if (item->kind == CP_ITEM_KEY) {
      memcpy(staff->key, item->key, sizeof staff->key);
      staff->measure = -1;
    } else {
      staff->semitones = item->transposition.semitones;
      staff->doubling = item->transposition.doubling;
    }
  }
}

static int pitch_of(int degree, int alter) {
  static const int semitones[CP_STEPS] = {0, 2, 4, 5, 7, 9, 11};
  const int from_lowest_octave = degree + CP_STEPS; // MIDI starts an octave below C0
  return 12 * (from_lowest_octave / CP_STEPS) + semitones[from_lowest_octave % CP_STEPS] + alter;
}

/// `way` is 1 for the upper neighbour and -1 for the lower.
static uint8_t semitones_to(const Staff* staff, const CpSheetNote* note, int way, int alter) {
  const int degree = note->degree + way;
  if (alter == CP_UNSTATED) {
    alter = degree < 0 ? 0 : staff->alters[degree];
  }
  const int semitones = way * (pitch_of(degree, alter) - pitch_of(note->degree, note->alter));
  return (uint8_t)fmin(fmax(semitones, 1), MAX_NEIGHBOUR_SEMITONES);
}

static bool is_pitch(int pitch) {
  return pitch >= 0 && pitch <= INT8_MAX;
}

/// Tells whether MIDI has the pitch.
static bool give_pitch(Staff* staff, int measure, CpSheetNote* note) {
  if (staff->measure != measure) {
    staff->measure = measure;
    for (int degree = 0; degree < N_DEGREES; ++degree) {
      staff->alters[degree] = staff->key[degree % CP_STEPS];
    }
  }
  if (!note->tie_stops) { // A tie carries an accidental over the bar line for its own note alone
    staff->alters[note->degree] = note->alter;
  }
  if (note->signs & NEIGHBOUR_SIGNS) {
    note->upper_semitones = semitones_to(staff, note, 1, note->upper_alter);
    note->lower_semitones = semitones_to(staff, note, -1, note->lower_alter);
  }
  const int pitch = pitch_of(note->degree, note->alter) + staff->semitones;
  note->pitch = (uint8_t)pitch;
  note->doubling = (int8_t)staff->doubling;
  return is_pitch(pitch) && is_pitch(pitch + staff->doubling);
}

static CpStatus complete_note(const CpSheet* sheet, Part* part, CpSheetItem* item, CpError* error) {
  CpSheetNote* note = &item->note;
  if (!note->velocity) {
    const bool is_accented = coincide(part->accent, item) && !(note->signs & CP_NOTE_GRACE);
    note->velocity = (uint8_t)(is_accented ? part->accent->value : part->velocity);
  }
  if (note->program == CP_UNSTATED) {
    note->program = (int8_t)part->program;
  }
  if (!note->is_drum && !give_pitch(&part->staves[item->staff - 1], item->measure, note)) {
    return CP_FAIL(error, CP_ERR_FORMAT, "bar %d has a note that sounds outside C-1 to G9",
                   sheet->measures[item->measure].number);
  }
  return CP_OK;
}

/// Every part may print the same ratio, which counts once.
static void complete_tempo(Tempo* tempo, CpSheetItem* item) {
  if (tempo->latest && !coincide(tempo->latest, item)) {
    tempo->before = tempo->latest->value;
  }
  const double bpm = item->value * (item->kind == CP_ITEM_TEMPO_RATIO ? tempo->before : 1);
  item->value = fmin(fmax(bpm, MIN_BPM), MAX_BPM);
  item->kind = CP_ITEM_TEMPO;
  tempo->latest = item;
}

CpStatus cp_sheet_interpret(CpSheet* sheet, CpError* error) {
  Part* parts = calloc(sheet->n_parts + 1, sizeof *parts);
  if (!parts) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < sheet->n_parts; ++i) {
    parts[i].program = sheet->parts[i].program;
    parts[i].velocity = MEZZO_FORTE;
  }
  Tempo tempo = {.before = CP_DEFAULT_BPM};
  CpStatus status = CP_OK;
  for (size_t i = 0; i < sheet->n_items && status == CP_OK; ++i) {
    CpSheetItem* item = &sheet->items[i];
    Part* part = &parts[item->part];
    if (cp_item_is_note(item)) {
      status = complete_note(sheet, part, item, error);
    } else if (item->kind == CP_ITEM_KEY || item->kind == CP_ITEM_TRANSPOSITION) {
      change_staves(part, item);
    } else if (item->kind == CP_ITEM_PROGRAM) {
      part->program = (int)item->value;
    } else if (item->kind == CP_ITEM_DYNAMIC) {
      part->velocity = (uint8_t)item->value;
    } else if (item->kind == CP_ITEM_ACCENT) {
      part->accent = item;
    } else if (item->kind == CP_ITEM_TEMPO_RATIO || item->kind == CP_ITEM_METRONOME ||
               item->kind == CP_ITEM_TEMPO) {
      complete_tempo(&tempo, item);
    }
  }
  free(parts);
  return status;
}
