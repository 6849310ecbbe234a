// The notes of a performance: their lengths and accents, rolled chords, ornaments and tremolos.
#include "base/error.h"
#include "score/performance/performance.h"

#include <math.h>
#include <stdlib.h>

enum {
  ACCENT = 14, // Added to a velocity
  MARCATO = 22,
  TENUTO = 4,
};

// Shares of a note's length
static const double STACCATISSIMO = 0.3, STACCATO = 0.5, PORTATO = 0.75, DETACHED = 0.85;
/// A slurred note overlaps the next, and a detached one leaves a gap of at most the longer time.
static const double OVERLAP_S = 0.02, GAP_S = 0.12;
static const double BREATH_S = 0.25;
static const double ROLL_STEP_S = 0.04;
static const double ORNAMENT_STEP_S = 1.0 / 12;
/// The velocity of an ornament's later notes, as a share of its first's.
static const double LIGHTER = 0.88;

typedef struct {
  CpScoreBuilder* builder;
  size_t n_spare; ///< How many more notes than the written ones may be added
  CpError* error;
} Output;

/// The notes of one part that are rolled together, lowest first.
typedef struct {
  int count, rank;
  double shortest_quarters;
} Roll;

static double length_of(const CpNote* note, unsigned touch, double quarters_per_s) {
  const double length = note->duration_quarters;
  if (touch & CP_TOUCH_BREATH) {
    return fmax(length - BREATH_S * quarters_per_s, length * STACCATO);
  }
  if (note->signs & CP_NOTE_FERMATA) {
    return length;
  }
  if (touch & CP_TOUCH_STACCATISSIMO) {
    return length * STACCATISSIMO;
  }
  if (touch & CP_TOUCH_STACCATO) {
    return length *
           (touch & (CP_TOUCH_TENUTO | CP_TOUCH_SLURRED | CP_TOUCH_SLUR_END) ? PORTATO : STACCATO);
  }
  if (touch & CP_TOUCH_SLURRED) {
    return length + fmin(OVERLAP_S * quarters_per_s, length * (1 - DETACHED));
  }
  const bool is_detached =
      touch & (CP_TOUCH_SLUR_END | CP_TOUCH_MARCATO) && !(touch & CP_TOUCH_TENUTO);
  return is_detached ? fmax(length * DETACHED, length - GAP_S * quarters_per_s) : length;
}

/// Plays `count` notes `step` apart, at `semitones` from the note's pitch in turn, with the last
/// held to its end. An INT8_MIN is a rest. The first comes after the note itself, if `delay` > 0.
static CpStatus play_figure(Output* out, CpNote note, const int semitones[4], double count,
                            double delay, double step) {
  if (count > (double)out->n_spare) {
    return cp_builder_add_note(out->builder, note, out->error);
  }
  out->n_spare -= (size_t)count;
  CpStatus status = CP_OK;
  for (int i = delay > 0 ? -1 : 0, n_played = 0; i < (int)count && status == CP_OK; ++i) {
    const bool is_last = i + 1 == (int)count;
    const double start = i < 0 ? 0 : delay + i * step;
    const CpNote stroke = {
        .quarter = note.quarter + start,
        .duration_quarters = i < 0     ? delay
                             : is_last ? note.duration_quarters - start
                                       : step,
        .pitch = note.pitch + (i < 0 ? 0 : semitones[i % 4]),
        .velocity = n_played ? (int)ceil(note.velocity * LIGHTER) : note.velocity,
        .part = note.part,
        .signs = (n_played ? CP_NOTE_RESTRUCK : 0) | (is_last ? note.signs & CP_NOTE_FERMATA : 0),
    };
    if (stroke.pitch >= 0 && stroke.pitch <= INT8_MAX) {
      status = cp_builder_add_note(out->builder, stroke, out->error);
      ++n_played;
    }
  }
  return status;
}

/// `step` is the time of one note of an ornament, if there is room.
static CpStatus play_ornament(Output* out, CpNote note, unsigned touch, double step) {
  const double length = note.duration_quarters;
  const int up = note.upper_semitones;
  const int down = -note.lower_semitones;
  const bool is_reversed = touch & CP_TOUCH_REVERSED;
  if (note.signs & CP_NOTE_TRILL) { // It starts and ends on its own note
    const double count = fmax(2 * round((length / step - 1) / 2) + 1, 3);
    return play_figure(out, note, (int[]){0, up, 0, up}, count, 0, length / count);
  }
  if (note.signs & CP_NOTE_TREMOLO) {
    const double count = fmax(2 * round(length / step / 2), 2);
    const int first = touch & CP_TOUCH_ALTERNATES && is_reversed ? INT8_MIN : 0;
    const int second = touch & CP_TOUCH_ALTERNATES && !is_reversed ? INT8_MIN : 0;
    return play_figure(out, note, (int[]){first, second, first, second}, count, 0, length / count);
  }
  if (note.signs & CP_NOTE_TURN) {
    const bool is_delayed = touch & CP_TOUCH_DELAYED;
    step = fmin(step, length / (is_delayed ? 6 : 4));
    return play_figure(out, note, (int[]){is_reversed ? down : up, 0, is_reversed ? up : down, 0},
                       4, is_delayed ? length - 4 * step : 0, step);
  }
  const int neighbour = note.signs & CP_NOTE_UPPER_MORDENT ? up : down;
  return play_figure(out, note, (int[]){0, neighbour, 0, 0}, 3, 0, fmin(step, length / 4));
}

static CpStatus play_note(Output* out, const CpScore* score, CpNote note, unsigned touch,
                          Roll* roll) {
  const double quarters_per_s = cp_score_bpm(score, note.quarter) / 60;
  const int accent = touch & CP_TOUCH_MARCATO  ? MARCATO
                     : touch & CP_TOUCH_ACCENT ? ACCENT
                     : touch & CP_TOUCH_TENUTO ? TENUTO
                                               : 0;
  note.velocity = (int)fmin(note.velocity + accent, INT8_MAX);
  note.duration_quarters = length_of(&note, touch, quarters_per_s);
  if (note.signs & CP_NOTE_ROLLED) {
    const int rank = touch & CP_TOUCH_REVERSED ? roll->count - ++roll->rank : roll->rank++;
    const double delay =
        rank * fmin(ROLL_STEP_S * quarters_per_s, roll->shortest_quarters / 2 / roll->count);
    note.quarter += delay;
    note.duration_quarters = fmax(note.duration_quarters - delay, note.duration_quarters / 2);
  }
  const unsigned ornaments = CP_NOTE_TRILL | CP_NOTE_TREMOLO | CP_NOTE_TURN |
                             CP_NOTE_UPPER_MORDENT | CP_NOTE_LOWER_MORDENT;
  return note.signs & ornaments && !(note.signs & CP_NOTE_GRACE) && note.duration_quarters > 0
             ? play_ornament(out, note, touch, ORNAMENT_STEP_S * quarters_per_s)
             : cp_builder_add_note(out->builder, note, out->error);
}

/// `details` may be NULL, and `rolls` has one for each part.
static CpStatus play_notes(Output* out, const CpScore* score, const CpNote* notes, size_t count,
                           const CpNoteDetail* details, Roll* rolls) {
  CpStatus status = CP_OK;
  for (size_t first = 0, end = 0; first < count && status == CP_OK; first = end) {
    for (; end < count && notes[end].quarter == notes[first].quarter; ++end) {
      Roll* const roll = &rolls[notes[end].part];
      if (notes[end].signs & CP_NOTE_ROLLED) {
        roll->shortest_quarters =
            fmin(roll->count++ ? roll->shortest_quarters : INFINITY, notes[end].duration_quarters);
      }
    }
    for (size_t i = first; i < end && status == CP_OK; ++i) {
      Roll* const roll = &rolls[notes[i].part];
      status = details ? play_note(out, score, notes[i], details[i].touch, roll)
                       : cp_builder_add_note(out->builder, notes[i], out->error);
    }
    for (size_t i = first; i < end; ++i) {
      rolls[notes[i].part] = (Roll){0};
    }
  }
  return status;
}

CpStatus cp_perform_notes(const CpScore* score, CpScoreBuilder* builder, CpError* error) {
  Roll* const rolls = calloc(score->n_parts + 1, sizeof *rolls);
  if (!rolls) {
    return CP_OUT_OF_MEMORY(error);
  }
  Output out = {builder, CP_MAX_NOTES - score->n_notes - score->n_drum_notes, error};
  const CpNoteDetail* const drum_details = score->details ? score->details + score->n_notes : NULL;
  CpStatus status = play_notes(&out, score, score->notes, score->n_notes, score->details, rolls);
  status =
      status ? status
             : play_notes(&out, score, score->drum_notes, score->n_drum_notes, drum_details, rolls);
  free(rolls);
  return status;
}
