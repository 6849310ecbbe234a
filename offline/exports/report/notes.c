#include "offline/exports/report/notes.h"

#include "base/grow.h"
#include "base/quarters.h"

#include <math.h>
#include <sys/param.h>

enum {
  DRIFT_NOTES = 8, // On each side
};

static const double SAME_NOTE_CENTS = 55; // And the player's mean distance from the drift
static const double MELODY_SHARE = 0.7;   // Of notes that sound alone
// The steady part of a note, in shares of its length: after any scoop, and before any slide.
static const double STEADY_FROM = 0.25;
static const double STEADY_TO = 0.85;

bool cp_take_has_note(const CpTake* take, const CpNote* note) {
  const CpFindings* const found = &take->findings;
  const CpNoteDetail* const details = take->solo->details;
  return (found->part < 0 || note->part == found->part) &&
         (!found->staff || !details || details[note - take->solo->notes].staff == found->staff);
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

double cp_report_median(double* values, size_t count) {
  qsort(values, count, sizeof *values, compare);
  return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

static double end_seconds(const CpTimeMap* time_map, const CpPlayedSpan* span, const CpNote* note) {
  const double end = note->quarter + note->duration_quarters;
  while (span + 1 < time_map->spans + time_map->count && !span[1].is_first &&
         span->end_quarter < end - CP_SAME_QUARTER) {
    ++span;
  }
  return cp_time_map_seconds(time_map, span, fmin(end, span->end_quarter));
}

/// Whether two notes, in order, sound together for a good part of the shorter.
static bool overlap(const CpTakeNote* a, const CpTakeNote* b) {
  return a->end_s - b->seconds > fmin(a->end_s - a->seconds, b->end_s - b->seconds) / 2;
}

static bool is_alone(const CpTakeNotes* notes, size_t i) {
  const CpTakeNote* const note = &notes->items[i];
  return !(i > 0 && overlap(note - 1, note)) && !(i + 1 < notes->count && overlap(note, note + 1));
}

static void measure_cents(const CpTake* take, CpTakeNotes* notes) {
  for (size_t i = 0; i < notes->count; ++i) {
    CpTakeNote* const note = &notes->items[i];
    const double pitch = note->note->pitch + take->findings.semitones;
    const double length_s = note->end_s - note->seconds;
    note->is_alone = is_alone(notes, i);
    if (note->is_alone && !(note->note->signs & ~CP_NOTE_FERMATA)) {
      note->cents = 100 * (cp_take_sound_pitch(take->sound, pitch + take->findings.cents / 100,
                                               note->seconds + STEADY_FROM * length_s,
                                               note->seconds + STEADY_TO * length_s) -
                           pitch);
    }
  }
  for (size_t i = 0; i < notes->count; ++i) {
    double around[2 * DRIFT_NOTES + 1];
    size_t count = 0;
    for (size_t j = i - MIN(i, DRIFT_NOTES); j <= i + DRIFT_NOTES && j < notes->count; ++j) {
      around[count] = notes->items[j].cents;
      count += isnan(around[count]) ? 0 : 1;
    }
    notes->items[i].drift_cents = count > DRIFT_NOTES / 2 ? cp_report_median(around, count) : NAN;
  }
}

/// A singer whose notes scatter widely must be further off, before it is another note that they
/// meant.
static void find_at_pitch(CpTakeNotes* notes) {
  double sum = 0;
  double count = 0;
  for (const CpTakeNote* note = notes->items; note < notes->items + notes->count; ++note) {
    const double off_cents = fabs(note->cents - note->drift_cents);
    sum += off_cents < SAME_NOTE_CENTS ? off_cents : 0;
    count += off_cents < SAME_NOTE_CENTS;
  }
  const double limit = fmin(SAME_NOTE_CENTS + sum / fmax(count, 1), 100);
  for (CpTakeNote* note = notes->items; note < notes->items + notes->count; ++note) {
    note->is_at_pitch = fabs(note->cents - note->drift_cents) < limit;
  }
}

CpStatus cp_take_notes_list(const CpTake* take, CpTakeNotes* notes, CpError* error) {
  const CpTimeMap* const map = take->time_map;
  const CpScore* const solo = take->solo;
  CpStatus status = CP_OK;
  for (const CpPlayedSpan* span = map->spans; span < map->spans + map->count; ++span) {
    const CpNote* const end = solo->notes + cp_score_find_note(solo, span->end_quarter);
    for (const CpNote* note = solo->notes + cp_score_find_note(solo, span->quarter);
         note < end && status == CP_OK; ++note) {
      if (span->piece == take->piece && cp_take_has_note(take, note)) {
        const CpTakeNote due = {note,
                                span,
                                cp_time_map_seconds(map, span, note->quarter),
                                end_seconds(map, span, note),
                                .cents = NAN,
                                .drift_cents = NAN};
        status = CP_APPEND(notes->items, notes->count, due, error);
      }
    }
  }
  double n_alone = 0;
  for (size_t i = 0; i < notes->count; ++i) {
    n_alone += is_alone(notes, i);
  }
  if (n_alone > MELODY_SHARE * (double)notes->count) {
    measure_cents(take, notes);
    find_at_pitch(notes);
  }
  return status;
}
