// What the conductor is told: estimates of the player, and commands.
#include "collaparte/conductor.h"

#include "base/error.h"
#include "base/quarters.h"
#include "conduct/conductor_state.h"
#include "conduct/course.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// How long the follower may take to act on a change of place.
static const double STALE_S = 0.5;
// A soloist who is less early than this is joined on their first note.
static const double DUE_S = 1.0;
// The confidence that a leap needs. More takes fewer wrong ones, and joins a jump later.
static const double SURE_OF_LEAP = 0.8;
// After a run this long, a leap is more often a slip than a jump.
static const double LONG_RUN_S = 20;
// What sounds for longer than this is not the soloist's fermata.
static const double LONGEST_FERMATA_S = 10;
// The phase goes this far toward a tick that is held back, and then creeps on by so much more.
static const double STALLED_SHARE = 0.5;
static const double CREEP_SHARE = 0.2;

CpStatus cp_conductor_new_repertoire(const CpScore* const* scores, size_t n_scores,
                                     const CpConductorOptions* options, CpConductor** conductor,
                                     CpError* error) {
  if (n_scores == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no score to conduct");
  }
  if (options->sample_rate < CP_MIN_SAMPLE_RATE || options->sample_rate > CP_MAX_SAMPLE_RATE) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the sample rate must be from %d to %d Hz, not %d",
                   CP_MIN_SAMPLE_RATE, CP_MAX_SAMPLE_RATE, options->sample_rate);
  }
  if (!(options->smoothness >= 0 && options->smoothness <= 1)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the smoothness must be from 0 to 1, not %g",
                   options->smoothness);
  }
  *conductor = malloc(sizeof **conductor);
  if (!*conductor) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the conductor");
  }
  **conductor = (CpConductor){.scores = scores,
                              .n_scores = n_scores,
                              .score = scores[0],
                              .sample_rate = options->sample_rate,
                              .control = cp_control(options->smoothness),
                              .player = {.score = scores[0], .performed = scores[0]}};
  return CP_OK;
}

CpStatus cp_conductor_new(const CpScore* score, const CpConductorOptions* options,
                          CpConductor** conductor, CpError* error) {
  const CpStatus status = cp_conductor_new_repertoire(&score, 1, options, conductor, error);
  if (status == CP_OK) {
    (*conductor)->scores = &(*conductor)->score;
  }
  return status;
}

void cp_conductor_free(CpConductor* conductor) {
  if (conductor) {
    free(conductor->rehearsals);
    free(conductor);
  }
}

CpStatus cp_conductor_expect(CpConductor* conductor, size_t piece, const CpRehearsals* rehearsals,
                             CpError* error) {
  CpConductor* const self = conductor;
  if (piece >= self->n_scores) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no piece %zu to have rehearsed", piece);
  }
  if (!self->rehearsals && !(self->rehearsals = calloc(self->n_scores, sizeof(CpRehearsals*)))) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the rehearsals");
  }
  self->rehearsals[piece] = rehearsals;
  self->player.rehearsals = self->rehearsals[self->piece];
  return CP_OK;
}

void cp_conductor_accompany(CpConductor* conductor, const CpScore* const* wholes) {
  conductor->wholes = wholes;
}

void cp_conductor_set_lead(CpConductor* conductor, double lead_s) {
  conductor->lead_s = lead_s;
}

/// How far the phase has come from one point to the next tick.
static double tick_share(const CpConductor* self) {
  const double frames = fmax((double)self->now - self->from_frame, 0);
  const double share = frames / (self->tick_frame - self->from_frame);
  return self->stalled ? fmin(share, STALLED_SHARE + CREEP_SHARE * frames /
                                                         (self->stall_frame - self->from_frame))
                       : share;
}

CpPhase cp_conductor_phase(const CpConductor* conductor) {
  CpPhase phase = {.started = conductor->started,
                   .rolling = conductor->transport == ROLLING,
                   .quarter = conductor->from_quarter,
                   .bpm = conductor->started ? 60 / (CP_TICKS_PER_QUARTER * conductor->tick_s) : 0};
  if (conductor->transport != STOPPED) {
    const double span = cp_clock_quarter(conductor->score, conductor->tick) - phase.quarter;
    phase.quarter += tick_share(conductor) * span;
  }
  return phase;
}

static void halt(CpConductor* self) {
  self->from_quarter = cp_conductor_phase(self).quarter;
  self->stop_due |= self->transport == ROLLING;
  self->transport = STOPPED;
  self->beat_due = self->stalled = false;
  self->count.left = 0;
}

/// Halts the clock and the accompaniment.
static void break_off(CpConductor* self) {
  halt(self);
  self->run += 1;
  self->news_due = true;
  self->is_under_way = self->interlude.has_ended_piece = false;
  self->held_chord = (CpHeldChord){0};
  self->repeat = (CpRepeat){0};
}

static void forget_player(CpConductor* self) {
  self->player =
      (CpSoloist){self->score, self->performed ? self->performed[self->piece] : self->score,
                  .rehearsals = self->rehearsals ? self->rehearsals[self->piece] : NULL};
  self->loudness = (CpLoudness){0};
}

/// Nothing that was learned of the player carries over to other music.
static void change_piece(CpConductor* self, size_t piece) {
  break_off(self);
  self->piece = piece;
  self->score = self->scores[piece];
  forget_player(self);
  self->started = self->at_end = self->was_heard = self->was_started = false;
  self->start_quarter = 0;
  self->tick = 0;
}

static bool is_entry_due(const CpConductor* self) {
  const double entry_s = cp_score_seconds(self->score, self->interlude.entry_quarter);
  const double clock_s = cp_score_seconds(self->score, cp_clock_quarter(self->score, self->tick));
  return (entry_s - clock_s) * self->interlude.line.stretch < DUE_S;
}

/// A tick that waited for the soloist goes as soon as it is due.
static void end_stall(CpConductor* self) {
  if (self->stalled) {
    self->stalled = false;
    self->tick_frame = fmax((double)self->now, self->tick_frame);
  }
}

static void end_interlude(CpConductor* self) {
  self->interlude.on = false;
  end_stall(self);
  if (self->transport == CUED) {
    halt(self);
  }
  cp_pulse_drop_line(&self->player.pulse);
}

static bool is_leap(const CpConductor* self, const CpEstimate* estimate) {
  const CpEstimate* const last = &self->player.estimate;
  if (estimate->piece != self->piece) {
    return true;
  }
  if (self->was_heard) {
    return cp_is_leap(self->score, estimate, last->onset_quarter, last->next_quarter);
  }
  const double entry = cp_interlude(self->score, self->start_quarter, 0, 1).entry_quarter;
  return cp_is_leap(self->score, estimate, entry, self->awaited_quarter);
}

/// A leap is believed once the follower is sure of it. After a long run it must also outlast the
/// clock's coasting.
static bool is_doubtful_leap(const CpConductor* self, const CpEstimate* estimate) {
  if (!is_leap(self, estimate)) {
    return false;
  }
  return estimate->confidence < SURE_OF_LEAP ||
         (self->transport == ROLLING && now_s(self) - self->cued_s > LONG_RUN_S);
}

static bool is_believed(const CpConductor* self, const CpEstimate* estimate) {
  return estimate->state == CP_WAITING ||
         (estimate->state != CP_SEARCHING && !is_doubtful_leap(self, estimate) &&
          !(self->was_heard && cp_loudness_is_faint(&self->loudness, estimate)));
}

/// The follower has taken back a start, so the clock waits for it again.
static void wait_again(CpConductor* self) {
  break_off(self);
  forget_player(self);
  self->interlude.on = self->playing = self->was_heard = self->started = false;
}

/// Whether the soloist has come in, and is to be believed.
static bool hear_in_interlude(CpConductor* self, const CpEstimate* estimate, double seconds) {
  const bool is_due = estimate->piece == self->piece && is_entry_due(self);
  const double sounding = self->findings.size > 0 ? self->findings.sounding : 1;
  if (cp_interlude_hear(&self->interlude, estimate, sounding, seconds, is_due)) {
    end_interlude(self);
    return true;
  }
  const double held_quarter = self->held_chord.end_quarter;
  if (self->performed && held_quarter > 0 && !self->interlude.is_fermata &&
      held_quarter < whole_score(self)->end_quarter) {
    const bool is_too_long = self->player.note.real_s < seconds - LONGEST_FERMATA_S;
    cp_interlude_hold(&self->interlude, cp_score_seconds(self->score, held_quarter), now_s(self),
                      is_too_long ? seconds : cp_loudness_release_s(&self->loudness));
  }
  return false;
}

/// The opening grows note by note from the expected start, while the follower is sure of each.
static void extend_opening(CpConductor* self, const CpEstimate* estimate) {
  const bool goes_on = self->was_heard ? estimate->onset_quarter == self->opening_next &&
                                             estimate->confidence > SURE_OF_LEAP
                                       : !is_leap(self, estimate);
  if (goes_on || !self->was_heard) {
    self->opening_quarter = goes_on ? estimate->onset_quarter : -INFINITY;
    self->opening_next = goes_on ? estimate->next_quarter : NAN;
  }
}

static void hear_player(CpConductor* self, const CpEstimate* estimate, double seconds) {
  const CpEstimate believed = self->was_heard
                                  ? cp_doubt_repeat(&self->repeat, &self->player, estimate, seconds)
                                  : *estimate;
  const bool is_new =
      !self->was_heard || believed.onset_quarter != self->player.estimate.onset_quarter;
  if (is_new) {
    self->is_unproven =
        self->was_heard && cp_conductor_course(self).strike_s + self->lead_s < seconds;
  }
  extend_opening(self, &believed);
  cp_soloist_hear(&self->player, &believed, seconds);
  if (is_new) {
    end_stall(self);
    self->held_chord = cp_held_chord(&self->player, whole_score(self));
    self->interlude.has_ended_piece = false;
  }
  self->has_proofs |= self->findings.sounding > CP_CLEARLY_SOUNDING;
  self->is_unproven &= self->findings.sounding < CP_CLEARLY_SOUNDING;
  self->believed = self->findings;
  self->was_heard = self->is_under_way = true;
}

void cp_conductor_hear_findings(CpConductor* conductor, const CpFindings* findings) {
  memcpy(&conductor->findings, findings, MIN(findings->size, sizeof *findings));
}

double cp_conductor_sure_quarter(const CpConductor* conductor) {
  return conductor->believed.is_provisional && conductor->was_heard && !conductor->was_started
             ? conductor->opening_quarter
             : INFINITY;
}

static void take_estimate(CpConductor* self, const CpEstimate* estimate, double seconds) {
  self->news_due = true;
  self->news_s = now_s(self);
  if (estimate->state == CP_WAITING && estimate->piece == self->piece) {
    self->stale_until_s = 0;
    self->awaited_quarter = estimate->onset_quarter;
    self->believed = self->findings;
    if (self->was_heard && !self->was_started) {
      wait_again(self);
    }
  }
  if (estimate->piece == self->piece) {
    cp_loudness_hear(&self->loudness, self->score, estimate, self->findings.sounding, seconds);
  }
  if (estimate->piece >= self->n_scores || seconds < self->stale_until_s ||
      !(self->interlude.on ? hear_in_interlude(self, estimate, seconds)
                           : is_believed(self, estimate))) {
    return; // It is no news, so the clock coasts through a short doubt
  }
  if (estimate->piece != self->piece) {
    change_piece(self, estimate->piece);
  }
  if (estimate->state == CP_FINISHED && self->transport == ROLLING) {
    return; // A clock that is a little behind still sends its last ticks
  }
  self->playing = estimate->state == CP_FOLLOWING;
  if (self->playing) {
    hear_player(self, estimate, seconds);
  }
}

/// Whether a follower that is searching has found the soloist where the accompaniment waits. It is
/// slow to say so after a passage in which our own notes hid theirs.
static bool is_found_here(const CpConductor* self, const CpEstimate* estimate) {
  if (estimate->state != CP_SEARCHING || !self->wholes || !self->was_heard ||
      is_leap(self, estimate)) {
    return false;
  }
  return estimate->confidence > SURE_OF_LEAP ||
         (estimate->onset_quarter == self->player.estimate.next_quarter &&
          self->findings.sounding > CP_CLEARLY_SOUNDING);
}

void cp_conductor_hear(CpConductor* conductor, const CpEstimate* estimate) {
  CpConductor* const self = conductor;
  const double seconds = (double)estimate->frame / self->sample_rate;
  CpEstimate taken = *estimate;
  taken.state = is_found_here(self, estimate) ? CP_FOLLOWING : taken.state;
  take_estimate(self, &taken, seconds);
  if (self->was_heard) {
    cp_attacks_hear(&self->attacks, &self->player, estimate->level_db, self->loudness.peak_db,
                    seconds);
  }
}

void cp_conductor_set_lead_in(CpConductor* conductor, int bars) {
  conductor->lead_in_bars = bars;
}

static double lead_in_quarter(const CpConductor* self) {
  const CpBar* const bar = cp_score_bar_at(self->score, self->start_quarter);
  const CpBar* const first = bar - MIN(self->lead_in_bars, bar - self->score->bars);
  return self->lead_in_bars > 0 ? fmin(first->quarter, self->start_quarter) : self->start_quarter;
}

double cp_conductor_own_tempo(const CpConductor* conductor) {
  const CpSoloist* const player = &conductor->player;
  return 1 / (player->stretch > 0 ? cp_soloist_going_stretch(player)
                                  : cp_rehearsals_stretch(player->rehearsals, player->performed,
                                                          conductor->start_quarter));
}

void cp_conductor_change_tempo(CpConductor* conductor, double scale) {
  CpConductor* const self = conductor;
  if (!self->interlude.on || self->interlude.is_fermata || !(scale > 0)) {
    return;
  }
  CpForecast* const line = &self->interlude.line;
  const double written_bpm = cp_score_bpm(self->player.performed, self->from_quarter);
  const double factor = written_bpm / cp_clock_playable(scale * written_bpm) / line->stretch;
  line->stretch *= factor;
  line->next.real_s += (factor - 1) * (line->next.real_s - now_s(self));
  self->count.beat_s *= factor;
  if (self->transport == CUED) {
    self->tick_frame += (factor - 1) * (self->tick_frame - (double)self->now);
    self->tick_s *= factor;
  }
  self->news_due = true;
}

void cp_conductor_start(CpConductor* conductor, int count_in_bars, double bpm) {
  CpConductor* const self = conductor;
  if (self->transport == ROLLING || self->finished) {
    return;
  }
  break_off(self);
  self->held = self->playing = self->at_end = self->was_heard = false;
  self->was_started = true;
  const double from_quarter = lead_in_quarter(self);
  self->tick = cp_clock_sixteenth(cp_clock_tick_at(self->score, from_quarter));
  const double written_bpm = cp_score_bpm(self->player.performed, self->start_quarter);
  const double played_bpm =
      cp_clock_playable(bpm > 0 ? bpm : written_bpm * cp_conductor_own_tempo(self));
  self->interlude =
      cp_interlude(self->score, self->start_quarter, now_s(self), written_bpm / played_bpm);
  self->interlude.from_quarter = from_quarter;
  self->count = cp_count(self->score, cp_clock_quarter(self->score, self->tick),
                         MIN(count_in_bars, CP_MAX_COUNT_IN_BARS), played_bpm);
}

void cp_conductor_hold(CpConductor* conductor) {
  break_off(conductor);
  conductor->held = true;
}

void cp_conductor_resume(CpConductor* conductor) {
  conductor->held = false;
  conductor->news_due = true;
}

void cp_conductor_locate(CpConductor* conductor, size_t piece, double quarter) {
  CpConductor* const self = conductor;
  if (piece >= self->n_scores) {
    return;
  }
  if (piece != self->piece) {
    change_piece(self, piece);
  }
  break_off(self);
  self->interlude.on = self->playing = self->at_end = self->was_heard = self->was_started = false;
  self->from_quarter = self->start_quarter = cp_clock_clamp(quarter, 0, CP_MAX_QUARTERS);
  self->stale_until_s = now_s(self) + STALE_S;
}

void cp_conductor_finish(CpConductor* conductor) {
  conductor->finished = conductor->news_due = true;
  conductor->count.left = 0;
}
