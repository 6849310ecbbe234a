#include "conduct/rehearsals.h"

#include "base/error.h"
#include "base/search.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// Places that are closer than this are one, whatever rounding or a file did to them.
static const double SAME_ONSET_QUARTERS = 0.002;
// A note counts once the follower has been this sure of it.
static const double SURE = 0.5;
// A longer pause is a stop and no breath. So is a much longer wait, even if the note sounds on.
static const double BREATH_S = 1.2;
static const double LONGEST_HOLD_S = 5;
// The follower corrects itself by this much music. A larger move is the player's restart.
static const double SLIP_S = 1.0;
// A pace outside these, in seconds a quarter, was misheard.
static const double MIN_PACE = 0.03;
static const double MAX_PACE = 100;

enum {
  FALTERING_NOTES = 2, // Those before a restart, which say little of how the piece should go
  TEMPO_NOTES = 25,    // Those that give the tempo at a place
};

/// A note that a take has reached.
typedef struct {
  size_t onset;
  double seconds;    ///< When it was played
  double next;       ///< The quarter of the note after it
  double due_s;      ///< How long it would last at the going tempo
  double confidence; ///< The highest so far
  double astray_s;   ///< For how long the follower has been paused or searching
} Note;

struct CpRehearsals {
  const CpScore* solo;

  // The take under way.
  double* paces; ///< For each onset; 0 where it was not timed
  Note note, before;
  size_t n_in_run; ///< Notes since it began or was restarted
  double heard_s;

  size_t n_onsets;
  CpRehearsedOnset onsets[];
};

CpStatus cp_rehearsals_new(const CpScore* solo, CpRehearsals** rehearsals, CpError* error) {
  if (solo->n_notes == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "rehearsals need a score with notes");
  }
  CpRehearsals* const self = calloc(1, sizeof *self + solo->n_notes * sizeof *self->onsets);
  if (!self || !(self->paces = calloc(solo->n_notes, sizeof *self->paces))) {
    free(self);
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the rehearsals");
  }
  self->solo = solo;
  CpRehearsedOnset* onset = NULL;
  for (const CpNote* note = solo->notes; note < solo->notes + solo->n_notes; ++note) {
    if (!onset || note->quarter > onset->quarter + 2 * SAME_ONSET_QUARTERS) {
      onset = &self->onsets[self->n_onsets++];
      onset->quarter = note->quarter;
    }
    onset->pitch = MAX(onset->pitch, note->pitch);
  }
  *rehearsals = self;
  return CP_OK;
}

CpStatus cp_rehearsals_copy(const CpRehearsals* rehearsals, CpRehearsals** copy, CpError* error) {
  const CpStatus status = cp_rehearsals_new(rehearsals->solo, copy, error);
  if (status == CP_OK) {
    double* const paces = (*copy)->paces;
    memcpy(*copy, rehearsals, sizeof **copy + rehearsals->n_onsets * sizeof *rehearsals->onsets);
    (*copy)->paces = memcpy(paces, rehearsals->paces, rehearsals->n_onsets * sizeof *paces);
  }
  return status;
}

void cp_rehearsals_free(CpRehearsals* rehearsals) {
  if (rehearsals) {
    free(rehearsals->paces);
    free(rehearsals);
  }
}

CpRehearsedOnset* cp_rehearsals_onsets(CpRehearsals* rehearsals, size_t* count) {
  *count = rehearsals->n_onsets;
  return rehearsals->onsets;
}

/// The index of the last onset up to a place, or 0.
static size_t find_onset(const CpRehearsals* rehearsals, double quarter) {
  const size_t after = CP_FIRST_ABOVE(rehearsals->onsets, rehearsals->n_onsets, quarter,
                                      quarter + SAME_ONSET_QUARTERS);
  return after > 0 ? after - 1 : 0;
}

static CpLearnt learnt_of(const CpRehearsedOnset* onset) {
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < onset->n_paces; ++i) {
    const double logarithm = log(onset->paces[i]);
    sum += logarithm;
    squares += logarithm * logarithm;
  }
  const double count = onset->n_paces;
  return (CpLearnt){count > 0 ? exp(sum / count) : 0,
                    count > 1 ? sqrt(fmax(squares - sum * sum / count, 0) / (count - 1)) : 0};
}

CpLearnt cp_rehearsals_recall(const CpRehearsals* rehearsals, double quarter) {
  return rehearsals ? learnt_of(&rehearsals->onsets[find_onset(rehearsals, quarter)])
                    : (CpLearnt){0};
}

// The median, since holds and breaths are no part of the tempo.
double cp_rehearsals_stretch(const CpRehearsals* rehearsals, const CpScore* performed,
                             double quarter) {
  double sorted[TEMPO_NOTES] = {1};
  size_t count = 0;
  const size_t first = rehearsals ? find_onset(rehearsals, quarter) : 0;
  const size_t end = rehearsals ? MIN(first + TEMPO_NOTES, rehearsals->n_onsets) : 0;
  for (size_t i = first; i < end; ++i) {
    const CpRehearsedOnset* const onset = &rehearsals->onsets[i];
    if (onset->n_paces > 0) {
      const double stretch = learnt_of(onset).pace * cp_score_bpm(performed, onset->quarter) / 60;
      size_t at = count++;
      for (; at > 0 && sorted[at - 1] > stretch; --at) {
        sorted[at] = sorted[at - 1];
      }
      sorted[at] = stretch;
    }
  }
  return sorted[count / 2];
}

/// Times the wait that ended with the latest note, now that the time of that is final.
static void time_wait(CpRehearsals* self) {
  const Note* const from = &self->before;
  const Note* const to = &self->note;
  if (self->n_in_run < 2 || to->onset != find_onset(self, from->next)) {
    return;
  }
  const double wait_s = to->seconds - from->seconds;
  const double pace = wait_s / (from->next - self->onsets[from->onset].quarter);
  if (fmin(from->confidence, to->confidence) > SURE && from->astray_s < BREATH_S &&
      wait_s < from->due_s + LONGEST_HOLD_S && pace > MIN_PACE && pace < MAX_PACE) {
    for (size_t i = from->onset; i < to->onset; ++i) {
      self->paces[i] = pace;
    }
  }
}

static bool is_restart(const CpRehearsals* self, const CpEstimate* estimate) {
  const double onset_s = cp_score_seconds(self->solo, estimate->onset_quarter);
  const double from_s = cp_score_seconds(self->solo, self->onsets[self->note.onset].quarter);
  return onset_s > cp_score_seconds(self->solo, self->note.next) + SLIP_S ||
         (onset_s < from_s && (onset_s < from_s - SLIP_S || self->note.astray_s > 0));
}

static void move_on(CpRehearsals* self, const CpEstimate* estimate, size_t onset) {
  time_wait(self);
  if (self->n_in_run > 0 && is_restart(self, estimate)) {
    const size_t n_faltering = MIN(MIN(FALTERING_NOTES, self->n_in_run), self->note.onset);
    for (size_t i = 1; i <= n_faltering; ++i) {
      self->paces[self->note.onset - i] = 0;
    }
    self->n_in_run = 0;
  }
  self->n_in_run += 1;
  self->before = self->note;
  self->note =
      (Note){.onset = onset,
             .next = estimate->next_quarter,
             .due_s = (estimate->next_quarter - estimate->onset_quarter) * 60 / estimate->bpm};
}

void cp_rehearsals_hear(CpRehearsals* rehearsals, const CpEstimate* estimate, double seconds) {
  CpRehearsals* const self = rehearsals;
  const double hop_s = seconds - self->heard_s;
  self->heard_s = seconds;
  if (estimate->state != CP_FOLLOWING && estimate->state != CP_FINISHED) {
    self->note.astray_s += hop_s;
    return;
  }
  const size_t onset = find_onset(self, estimate->onset_quarter);
  if (self->n_in_run == 0 || onset != self->note.onset) {
    move_on(self, estimate, onset);
  }
  self->note.seconds = seconds - estimate->onset_age_s;
  self->note.confidence = fmax(self->note.confidence, estimate->confidence);
}

/// How much slower the take was than those before it, as a factor.
static double take_stretch(const CpRehearsals* self) {
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < self->n_onsets; ++i) {
    if (self->paces[i] > 0 && self->onsets[i].n_paces > 0) {
      sum += log(self->paces[i] / learnt_of(&self->onsets[i]).pace);
      count += 1;
    }
  }
  return exp(sum / fmax(count, 1));
}

/// Moves all that is known toward the take's tempo, by the share of it that the take played. So a
/// whole run sets the tempo, and slow work on a few bars hardly does. Returns the factor.
static double take_up_tempo(CpRehearsals* self, double stretch) {
  double n_known = 0;
  double n_played = 0;
  for (size_t i = 0; i < self->n_onsets; ++i) {
    n_known += self->paces[i] > 0 || self->onsets[i].n_paces > 0;
    n_played += self->paces[i] > 0;
  }
  const double factor = pow(stretch, n_played / fmax(n_known, 1));
  for (CpRehearsedOnset* at = self->onsets; at < self->onsets + self->n_onsets; ++at) {
    for (int i = 0; i < at->n_paces; ++i) {
      at->paces[i] *= factor;
    }
  }
  return factor;
}

size_t cp_rehearsals_end_take(CpRehearsals* rehearsals) {
  CpRehearsals* const self = rehearsals;
  time_wait(self);
  double stretch = take_stretch(self);
  stretch /= take_up_tempo(self, stretch);
  size_t n_timed = 0;
  for (size_t i = 0; i < self->n_onsets; ++i) {
    CpRehearsedOnset* const at = &self->onsets[i];
    if (self->paces[i] > 0) {
      if (at->n_paces == CP_REMEMBERED_TAKES) {
        memmove(at->paces, at->paces + 1, (size_t)--at->n_paces * sizeof *at->paces);
      }
      at->paces[at->n_paces++] = self->paces[i] / stretch;
      self->paces[i] = 0;
      n_timed += 1;
    }
  }
  self->n_in_run = 0;
  return n_timed;
}
