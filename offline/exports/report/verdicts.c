// A note is right if its pitch was struck when it was due. It is a mistake only if the network is
// sure that it was not, and has heard most of the notes around it: then it is wrong if a pitch
// nearby was struck that the score does not account for, and otherwise missed.
#include "offline/exports/report/notes.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
  AROUND_NOTES = 12,   // On each side
  MAX_KEY_SHIFT = 12,  // Between the network's pitches and those that sound, by a hint of tuning
  RIVAL_SEMITONES = 4, // A pitch further off is no slip
  NEAR_NOTES = 64,     // On each side, among which the same pitch is sought
};

// Probabilities. Between these two nothing is said; more UNHEARD finds more, and accuses more.
static const double HEARD = 0.5;
static const double UNHEARD = 0.07;
static const double RINGING = 0.25;         // A pitch that sounds may have been struck again softly
static const double LEAST_CONFIDENCE = 0.5; // Of the alignment
static const double LEAST_HEARD_SHARE = 0.6;

static const double SPREAD_S = 0.15; // How far a note may lie from its chord
static const double LOOSE_S = 0.3;   // And from its place, if it is loose or all the chord is wrong
static const double SAME_NOTE_CENTS = 60;
static const int LOOSE_SIGNS = CP_NOTE_ROLLED;
static const int FREE_SIGNS = ~(CP_NOTE_ROLLED | CP_NOTE_FERMATA); // Players differ on these

typedef struct {
  const CpTakeEvidence* evidence;
  CpTakeNote* notes;
  size_t count;
  int shift; ///< From the score's pitches to the network's
} Judge;

typedef struct {
  double from_s, to_s;
} Window;

/// The times around a note that are nearer to it than to any other note of a pitch.
static Window window_for(const Judge* judge, size_t index, int pitch, double reach_s) {
  const double due_s = judge->notes[index].seconds;
  Window window = {due_s - reach_s, due_s + reach_s};
  for (size_t i = index - MIN(index, NEAR_NOTES); i < MIN(index + NEAR_NOTES, judge->count); ++i) {
    const CpTakeNote* const other = &judge->notes[i];
    const double halfway_s = (other->seconds + due_s) / 2;
    if (other->note->pitch == pitch && other->seconds < due_s) {
      window.from_s = fmax(window.from_s, halfway_s);
    } else if (other->note->pitch == pitch && other->seconds > due_s) {
      window.to_s = fmin(window.to_s, halfway_s);
    }
  }
  return window;
}

static double struck(const Judge* judge, size_t index, int pitch, double reach_s) {
  const Window window = window_for(judge, index, pitch, reach_s);
  return cp_take_evidence_struck(judge->evidence, pitch + judge->shift, window.from_s, window.to_s);
}

static int find_shift(const Judge* judge, int semitones) {
  int best = semitones;
  double most = 0;
  for (int shift = semitones - MAX_KEY_SHIFT; shift <= semitones + MAX_KEY_SHIFT; ++shift) {
    double sum = 0;
    for (const CpTakeNote* note = judge->notes; note < judge->notes + judge->count; ++note) {
      sum += cp_take_evidence_sounding(judge->evidence, note->note->pitch + shift, note->seconds,
                                       note->end_s);
    }
    best = sum > most ? shift : best;
    most = fmax(most, sum);
  }
  return best;
}

static bool is_due_with(const Judge* judge, size_t index, int pitch) {
  bool is_due = false;
  for (size_t i = index - MIN(index, NEAR_NOTES); i < MIN(index + NEAR_NOTES, judge->count); ++i) {
    is_due |= judge->notes[i].note->pitch == pitch &&
              fabs(judge->notes[i].seconds - judge->notes[index].seconds) < SPREAD_S / 2;
  }
  return is_due;
}

/// How far above a note the pitch lies that was struck in its place, or 0.
static int find_rival(const Judge* judge, size_t index) {
  const int own = judge->notes[index].note->pitch;
  int rival = 0;
  double most = HEARD;
  for (int pitch = own - RIVAL_SEMITONES; pitch <= own + RIVAL_SEMITONES; ++pitch) {
    const double chance =
        is_due_with(judge, index, pitch) ? 0 : struck(judge, index, pitch, LOOSE_S);
    rival = chance > most ? pitch - own : rival;
    most = fmax(most, chance);
  }
  return rival;
}

static void judge_note(const Judge* judge, size_t index) {
  CpTakeNote* const note = &judge->notes[index];
  const int pitch = note->note->pitch;
  const double chance =
      struck(judge, index, pitch, note->note->signs & LOOSE_SIGNS ? 2 * LOOSE_S : LOOSE_S);
  const double off_cents = note->cents - note->drift_cents;
  if (chance > HEARD || fabs(off_cents) < SAME_NOTE_CENTS) {
    note->verdict = CP_NOTE_RIGHT;
  } else if (chance < UNHEARD && !(note->note->signs & FREE_SIGNS)) {
    const int rival = find_rival(judge, index);
    const bool rings = cp_take_evidence_sounding(judge->evidence, pitch + judge->shift,
                                                 note->seconds, note->end_s) > RINGING;
    note->semitones = rival;
    note->verdict = rival ? CP_NOTE_WRONG : rings ? CP_NOTE_UNSURE : CP_NOTE_MISSED;
  }
}

/// Where few notes were heard, it may be the alignment or the network that is wrong.
static bool is_among_heard(const Judge* judge, size_t index) {
  const size_t first = index - MIN(index, AROUND_NOTES);
  const size_t end = MIN(index + AROUND_NOTES + 1, judge->count);
  double n_heard = 0;
  for (size_t i = first; i < end; ++i) {
    n_heard += judge->notes[i].verdict == CP_NOTE_RIGHT;
  }
  return n_heard >= LEAST_HEARD_SHARE * (double)(end - first - 1) &&
         judge->notes[index].span->confidence >= LEAST_CONFIDENCE;
}

void cp_take_notes_judge(const CpTake* take, CpTakeNotes* notes) {
  Judge judge = {take->evidence, notes->items, .count = notes->count};
  judge.shift = find_shift(&judge, take->findings.semitones);
  for (size_t i = 0; i < judge.count; ++i) {
    judge_note(&judge, i);
  }
  for (size_t i = 0; i < judge.count; ++i) {
    CpTakeNote* const note = &judge.notes[i];
    if (note->verdict != CP_NOTE_RIGHT && !is_among_heard(&judge, i)) {
      note->verdict = CP_NOTE_UNSURE;
    }
    if (note->verdict != CP_NOTE_RIGHT || fabs(note->cents - note->drift_cents) > SAME_NOTE_CENTS) {
      note->cents = NAN; // It may be another note's
    }
  }
}
