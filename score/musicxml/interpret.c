// What holds from one place on the page onwards, applied in the page's order.
#include "base/error.h"
#include "score/builder.h"
#include "score/musicxml/sheet.h"

#include <math.h>
#include <stdlib.h>

enum {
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
  Staff staves[CP_MAX_STAVES];
  int program;
  const CpSheetItem*
      trills[CP_VOICES]; ///< The latest under a line, which takes one note of a chord
  int64_t slur_ends[CP_VOICES], trill_ends[CP_VOICES]; ///< A tick after the last note's start
} Part;

typedef struct {
  const CpSheetItem* latest;
  double before; ///< The tempo that led up to the latest's time
  double first;  ///< That of the movement, or 0
  bool is_past_first;
  double of_words[CP_TEMPO_WORDS]; ///< The number that has stood beside each, or 0
  const CpSheetItem* word;         ///< The latest
} Tempo;

static bool coincide(const CpSheetItem* a, const CpSheetItem* b) {
  return a && a->measure == b->measure && a->at == b->at;
}

static void change_staves(Part* part, const CpSheetItem* item) {
  for (int i = 0; i < CP_MAX_STAVES; ++i) {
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

/// `way` is 1 for the upper neighbour and -1 for the lower.
static uint8_t semitones_to(const Staff* staff, const CpSheetNote* note, int way, int alter) {
  const int degree = note->degree + way;
  if (alter == CP_UNSTATED) {
    alter = degree < 0 ? 0 : staff->alters[degree];
  }
  const int semitones = way * (cp_pitch_of(degree, alter) - cp_pitch_of(note->degree, note->alter));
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
  const int pitch =
      cp_pitch_of(note->degree, note->alter) + note->overtone_semitones + staff->semitones;
  note->pitch = (uint8_t)pitch;
  note->doubling = (int8_t)staff->doubling;
  return is_pitch(pitch) && is_pitch(pitch + staff->doubling);
}

static CpStatus complete_note(const CpSheet* sheet, Part* part, CpSheetItem* item, CpError* error) {
  CpSheetNote* note = &item->note;
  const int64_t next_tick = cp_item_time(sheet, item) + 1;
  if (!(note->signs & CP_NOTE_GRACE)) {
    const int64_t slur_end = part->slur_ends[note->voice];
    note->touch |= next_tick < slur_end    ? CP_TOUCH_SLURRED
                   : next_tick == slur_end ? CP_TOUCH_SLUR_END
                                           : 0;
    const CpSheetItem* const trilled = part->trills[note->voice];
    if (next_tick <= part->trill_ends[note->voice] && !coincide(trilled, item)) {
      note->signs |= CP_NOTE_TRILL;
      part->trills[note->voice] = item;
    }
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

static void open_line(const CpSheet* sheet, Part* part, const CpSheetItem* item) {
  const bool is_slur = item->kind == CP_ITEM_SLUR;
  int64_t* const end = &(is_slur ? part->slur_ends : part->trill_ends)[item->line.voice];
  const int64_t own = cp_line_end(sheet, item) + 1;
  if (own > cp_item_time(sheet, item) + 1 && own > *end) {
    *end = own;
  }
  if (!is_slur) { // Its first note has its own sign
    part->trills[item->line.voice] = item;
  }
}

/// A word gives way to a number in its bar, and means that number from then on.
static void complete_word(const CpSheet* sheet, Tempo* tempo, CpSheetItem* item) {
  const bool is_primo = item->word.index == CP_TEMPO_PRIMO;
  const double known = is_primo ? tempo->first : tempo->of_words[item->word.index];
  item->value = known > 0 ? known : item->value;
  tempo->word = is_primo ? NULL : item;
  if (sheet->measures[item->measure].has_tempo) {
    item->kind = CP_ITEM_UNPLAYED;
  } else if (item->value <= 0) {
    item->kind = CP_ITEM_DIRECTION;
    item->direction = (CpDirection){.kind = CP_TEMPO_MARK};
  }
}

/// Every part may print the same ratio, which counts once.
static void complete_tempo(const CpSheet* sheet, Tempo* tempo, CpSheetItem* item) {
  if (item->kind == CP_ITEM_TEMPO_WORD) {
    complete_word(sheet, tempo, item);
  }
  if (!cp_item_is_tempo(item)) {
    return;
  }
  if (tempo->latest && !coincide(tempo->latest, item)) {
    tempo->before = tempo->latest->value;
    tempo->is_past_first = tempo->first > 0;
  }
  const double bpm = item->value * (item->kind == CP_ITEM_TEMPO_RATIO ? tempo->before : 1);
  item->value = fmin(fmax(bpm, MIN_BPM), MAX_BPM);
  if (item->kind != CP_ITEM_TEMPO_WORD && coincide(tempo->word, item)) {
    tempo->of_words[tempo->word->word.index] = item->value;
  }
  tempo->first = tempo->is_past_first ? tempo->first : item->value;
  tempo->latest = item;
}

CpStatus cp_sheet_interpret(CpSheet* sheet, CpError* error) {
  Part* parts = calloc(sheet->n_parts + 1, sizeof *parts);
  if (!parts) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < sheet->n_parts; ++i) {
    parts[i].program = sheet->parts[i].program;
  }
  Tempo tempo = {.before = CP_DEFAULT_BPM};
  CpStatus status = CP_OK;
  for (size_t i = 0; i < sheet->n_items && status == CP_OK; ++i) {
    CpSheetItem* item = &sheet->items[i];
    Part* part = &parts[item->part];
    if (i && item->measure != item[-1].measure &&
        sheet->measures[item->measure].section == CP_SECTION_MOVEMENT) {
      tempo = (Tempo){.latest = tempo.latest, .before = tempo.before};
    }
    if (cp_item_is_note(item)) {
      status = complete_note(sheet, part, item, error);
    } else if (item->kind == CP_ITEM_KEY || item->kind == CP_ITEM_TRANSPOSITION) {
      change_staves(part, item);
    } else if (item->kind == CP_ITEM_PROGRAM) {
      part->program = (int)item->value;
    } else if (item->kind == CP_ITEM_SLUR || item->kind == CP_ITEM_TRILL_LINE) {
      open_line(sheet, part, item);
    } else if (cp_item_is_tempo(item)) {
      complete_tempo(sheet, &tempo, item);
    }
  }
  free(parts);
  return status;
}
