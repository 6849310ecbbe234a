#include "conduct/loudness.h"

#include "base/quarters.h"
#include "conduct/clock.h"

// A held note, even a piano's, fades more slowly than this. A fall that goes this far below such a
// fade, for this long, is its release. Smaller ends a chord sooner, and takes vibrato for an end.
static const double FADE_DB_PER_S = 10;
static const double RELEASE_DB = 12;
static const double RELEASE_S = 0.035;
// Where the microphone hears the accompaniment the level stays up, so the note's own pitch tells.
// It must have been clear this long after the attack, since one that is doubled cannot be heard.
static const double CLEAR = 0.6;
static const double CLEAR_AFTER_S = 0.3;
static const double GONE = 0.15;
static const double GONE_S = 0.1;
// A note this far below the one before it is faint. One that stays so for this long is just soft.
static const double FAINT_DB = 25;
static const double FAINT_S = 0.15;

// The shares that a note takes of the recent and the usual loudness.
static const double RECENT_UPTAKE = 0.35;
static const double USUAL_UPTAKE = 0.02;
// The accompaniment ignores a small departure from the usual, as between registers. It follows half
// of the rest, so that hearing itself cannot make it run away, and only so far.
static const double IGNORED_DB = 1;
static const double FOLLOWED_SHARE = 0.5;
static const double MAX_CHANGE_DB = 6;

static const double DB_PER_DECADE = 40; // Of velocity, as General MIDI synths have it

static void take_peak(CpLoudness* self) {
  const double level_db = self->peak_db - self->written_db;
  self->recent_db += fmax(RECENT_UPTAKE, 1.0 / self->n_notes) * (level_db - self->recent_db);
  self->usual_db += fmax(USUAL_UPTAKE, 1.0 / self->n_notes) * (level_db - self->usual_db);
}

static void begin_note(CpLoudness* self, const CpScore* solo, const CpEstimate* estimate) {
  if (self->n_notes > 0) {
    take_peak(self);
  }
  const size_t note = cp_score_find_note(solo, estimate->onset_quarter - CP_SAME_QUARTER);
  self->written_db = note < solo->n_notes ? DB_PER_DECADE * log10(solo->notes[note].velocity) : 0;
  self->onset_quarter = estimate->onset_quarter;
  self->before_db = self->n_notes > 0 ? self->peak_db : -INFINITY;
  self->peak_db = self->envelope_db = estimate->level_db;
  self->quiet_s = self->unheard_s = 0;
  self->was_sounding = false;
  self->n_notes += 1;
}

void cp_loudness_hear(CpLoudness* loudness, const CpScore* solo, const CpEstimate* estimate,
                      double sounding, double seconds) {
  CpLoudness* const self = loudness;
  const double hop_s = seconds - self->heard_s;
  self->heard_s = seconds;
  if (!isfinite(estimate->level_db)) {
    return;
  }
  if (estimate->state == CP_FOLLOWING &&
      (self->n_notes == 0 || estimate->onset_quarter != self->onset_quarter)) {
    begin_note(self, solo, estimate);
  }
  const bool is_quiet =
      estimate->state == CP_PAUSED || estimate->level_db < self->envelope_db - RELEASE_DB;
  self->quiet_s = is_quiet ? self->quiet_s + hop_s : 0;
  self->was_sounding |= sounding > CLEAR && estimate->onset_age_s > CLEAR_AFTER_S;
  self->unheard_s = self->was_sounding && sounding < GONE ? self->unheard_s + hop_s : 0;
  if (!is_quiet) {
    self->envelope_db = fmax(self->envelope_db - FADE_DB_PER_S * hop_s, estimate->level_db);
    self->peak_db = fmax(self->peak_db, estimate->level_db);
  }
}

bool cp_loudness_is_faint(const CpLoudness* loudness, const CpEstimate* estimate) {
  return estimate->onset_age_s < FAINT_S && loudness->peak_db < loudness->before_db - FAINT_DB;
}

double cp_loudness_release_s(const CpLoudness* loudness) {
  const double over_s = fmax(loudness->quiet_s - RELEASE_S, loudness->unheard_s - GONE_S);
  return over_s > 0 ? loudness->heard_s - over_s : INFINITY;
}

double cp_loudness_gain(const CpLoudness* loudness) {
  const double louder_db = loudness->recent_db - loudness->usual_db;
  const double followed_db = louder_db - cp_clock_clamp(louder_db, -IGNORED_DB, IGNORED_DB);
  return pow(10, cp_clock_clamp(FOLLOWED_SHARE * followed_db, -MAX_CHANGE_DB, MAX_CHANGE_DB) /
                     DB_PER_DECADE);
}
