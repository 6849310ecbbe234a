// The conductor's transport: when to join the player, and when to let go.
//
// It decides only when an estimate arrives or a tick falls due, so the events do not depend on
// how the driver slices time.
#include "collaparte/conductor.h"

#include "base/error.h"
#include "follow/clock.h"
#include "follow/conductor_control.h"

#include <math.h>
#include <stdlib.h>

// How long the clock runs on with no news of the player.
static const double COAST_S = 1.0;
// A larger error is a jump. Smaller means more breaks; larger, longer stretches out of step.
static const double JUMP_S = 0.55;
// How far the clock runs past an overdue note before it stops for it, in seconds of music.
static const double OVERRUN_S = 0.5;
// The clock joins on a note that was played up to this long ago, and catches up.
static const double CATCH_UP_S = 0.25;
// Receivers need time to act on Song Position, and between Start or Continue and the first tick.
static const double LOCATE_S = 0.01;
static const double ARM_S = 0.001;

typedef enum {
  STOPPED,
  CUED, ///< Start or Continue is about to be sent
  ROLLING,
} Transport;

struct CpConductor {
  const CpScore* const* scores;
  size_t n_scores;
  size_t piece;
  const CpScore* score; ///< Of that piece
  double sample_rate;
  double lead_s;
  CpControl control;

  CpPlayer player;
  bool playing; ///< The player has not paused or finished since they were last heard
  bool started;
  bool at_end;   ///< The clock stopped because the score ran out
  bool finished; ///< By cp_conductor_finish()

  Transport transport;
  uint64_t now;
  bool beat_due; ///< The tick just sent was on a beat
  bool stop_due; ///< The piece changed while the receivers were playing

  // The phase runs straight from one point to the next tick. Frames keep their fractions, so that
  // rounding does not add up.
  double from_quarter, from_frame;
  int64_t tick;
  double tick_frame;
  double tick_s; ///< The interval that ends there
};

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
                              .player = {.score = scores[0]}};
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
  free(conductor);
}

void cp_conductor_set_lead(CpConductor* conductor, double lead_s) {
  conductor->lead_s = lead_s;
}

/// Nothing that was learned of the player carries over to other music.
static void change_piece(CpConductor* self, size_t piece) {
  self->piece = piece;
  self->score = self->scores[piece];
  self->player = (CpPlayer){.score = self->score};
  self->stop_due |= self->transport == ROLLING;
  self->transport = STOPPED;
  self->started = self->at_end = self->beat_due = false;
  self->tick = 0;
}

void cp_conductor_hear(CpConductor* conductor, const CpEstimate* estimate) {
  if (estimate->state == CP_SEARCHING || estimate->piece >= conductor->n_scores) {
    return; // It is no news, so the clock coasts through a short doubt
  }
  if (estimate->piece != conductor->piece) {
    change_piece(conductor, estimate->piece);
  }
  if (estimate->state == CP_FINISHED && conductor->transport == ROLLING) {
    return; // A clock that is a little behind still sends its last ticks
  }
  conductor->playing = estimate->state == CP_FOLLOWING;
  if (conductor->playing) {
    cp_player_hear(&conductor->player, estimate, (double)estimate->frame / conductor->sample_rate);
  }
}

void cp_conductor_finish(CpConductor* conductor) {
  conductor->finished = true;
}

CpPhase cp_conductor_phase(const CpConductor* conductor) {
  CpPhase phase = {.started = conductor->started,
                   .rolling = conductor->transport == ROLLING,
                   .quarter = conductor->from_quarter,
                   .bpm = conductor->started ? 60 / (CP_TICKS_PER_QUARTER * conductor->tick_s) : 0};
  if (conductor->transport != STOPPED) {
    const double part = ((double)conductor->now - conductor->from_frame) /
                        (conductor->tick_frame - conductor->from_frame);
    const double span = cp_clock_quarter(conductor->score, conductor->tick) - phase.quarter;
    phase.quarter += fmax(part, 0) * span;
  }
  return phase;
}

static double now_s(const CpConductor* self) {
  return (double)self->now / self->sample_rate;
}

static double written_s(const CpConductor* self, int64_t tick) {
  return cp_score_seconds(self->score, cp_clock_quarter(self->score, tick));
}

/// The player as the clock should meet them, which is early by its lead.
static CpForecast aim_now(const CpConductor* self) {
  CpForecast aim = cp_player_forecast(&self->player);
  aim.next.real_s -= self->lead_s;
  return aim;
}

static bool has_player(const CpConductor* self) {
  return self->playing && !self->finished && now_s(self) - self->player.heard_s < COAST_S;
}

static bool emit(const CpConductor* self, CpClockEventKind kind, CpClockEvent* event) {
  *event = cp_clock_event(self->score, kind, self->tick, self->now);
  event->piece = self->piece;
  return true;
}

/// Moves on to `due` if that is before `frame`.
static bool reach(CpConductor* self, double due, uint64_t frame) {
  if (due >= (double)frame) {
    return false;
  }
  self->now = (uint64_t)fmax(due, (double)self->now);
  return true;
}

/// Where the player is expected at a time.
static double aim_quarter(const CpConductor* self, const CpForecast* aim, double seconds) {
  return cp_score_quarter(self->score,
                          aim->next.written_s + (seconds - aim->next.real_s) / aim->stretch);
}

/// Where to join: on the note just heard if Song Position can name it, else on a coming sixteenth.
static int64_t joining_tick(const CpConductor* self, const CpForecast* aim) {
  const CpEstimate* const estimate = &self->player.estimate;
  const double onset = cp_clock_ticks(self->score, estimate->onset_quarter);
  double sixteenth = round(onset / CP_TICKS_PER_SIXTEENTH);
  if (fabs(onset - sixteenth * CP_TICKS_PER_SIXTEENTH) > 1 || estimate->onset_age_s > CATCH_UP_S) {
    const double located = aim_quarter(self, aim, now_s(self) + LOCATE_S);
    sixteenth = ceil(cp_clock_ticks(self->score, located) / CP_TICKS_PER_SIXTEENTH);
  }
  return (int64_t)fmax(sixteenth, 0) * CP_TICKS_PER_SIXTEENTH;
}

/// Plans the first tick, if there is a player to join.
static bool cue(CpConductor* self) {
  if (!has_player(self)) {
    return false;
  }
  const CpForecast aim = aim_now(self);
  const int64_t tick = joining_tick(self, &aim);
  const bool played_out = self->at_end && cp_player_is_on_last_note(&self->player);
  if (aim.overdue_s > 0 || played_out || tick >= cp_clock_end_tick(self->score)) {
    return false;
  }
  const double wait_s = fmax(cp_forecast_seconds(&aim, written_s(self, tick)) - now_s(self),
                             ARM_S + (tick > 0 ? LOCATE_S : 0));
  self->started = true;
  self->transport = CUED;
  self->from_quarter =
      fmin(aim_quarter(self, &aim, now_s(self)), cp_clock_quarter(self->score, tick));
  self->from_frame = (double)self->now;
  self->tick = tick;
  self->tick_frame = self->from_frame + wait_s * self->sample_rate;
  self->tick_s = (written_s(self, tick + 1) - written_s(self, tick)) * aim.stretch;
  cp_control_start(&self->control);
  cp_pulse_drop_line(&self->player.pulse);
  return true;
}

/// Whether the player is out of reach of a tick.
static bool is_adrift(const CpConductor* self, const CpForecast* aim, CpMoment tick) {
  const double early_s = cp_forecast_seconds(aim, tick.written_s) - tick.real_s;
  const double overrun_s = (tick.written_s - aim->next.written_s) * aim->stretch - self->lead_s;
  if (aim->overdue_s > 0) {
    return overrun_s > OVERRUN_S;
  }
  // A clock that has just joined is behind by its whole lead.
  return early_s > JUMP_S || -early_s > JUMP_S + fabs(self->lead_s);
}

static bool stop(CpConductor* self, CpClockEvent* event) {
  self->from_quarter = cp_conductor_phase(self).quarter;
  self->transport = STOPPED;
  return emit(self, CP_CLOCK_STOP, event);
}

/// Sends the tick that is due and plans the next, or sends Stop in its place.
static bool tick_or_stop(CpConductor* self, CpClockEvent* event) {
  const CpForecast aim = aim_now(self);
  const CpMoment tick = {written_s(self, self->tick), self->tick_frame / self->sample_rate};
  self->at_end = self->tick >= cp_clock_end_tick(self->score);
  if (self->at_end || !has_player(self) || is_adrift(self, &aim, tick)) {
    return stop(self, event);
  }
  emit(self, CP_CLOCK_TICK, event);
  self->beat_due = cp_clock_is_beat(self->score, self->tick);
  const double written_tick_s = written_s(self, self->tick + 1) - tick.written_s;
  self->tick_s = cp_control_steer(&self->control, &aim, tick, written_tick_s);
  self->from_quarter = cp_clock_quarter(self->score, self->tick);
  self->from_frame = self->tick_frame;
  self->tick += 1;
  self->tick_frame += self->tick_s * self->sample_rate;
  event->exact_frame = self->from_frame;
  event->next_quarter = cp_clock_quarter(self->score, self->tick);
  event->next_frame = self->tick_frame;
  return true;
}

bool cp_conductor_advance(CpConductor* conductor, uint64_t frame, CpClockEvent* event) {
  CpConductor* const self = conductor;
  if (frame <= self->now) {
    return false;
  }
  if (self->stop_due) {
    self->stop_due = false;
    return emit(self, CP_CLOCK_STOP, event);
  }
  if (self->beat_due) {
    self->beat_due = false;
    *event = cp_clock_event(self->score, CP_CLOCK_BEAT, self->tick - 1, self->now);
    event->piece = self->piece;
    return true;
  }
  if (self->transport == STOPPED && cue(self) && self->tick > 0) {
    return emit(self, CP_CLOCK_POSITION, event);
  }
  if (self->transport == CUED && reach(self, self->tick_frame - ARM_S * self->sample_rate, frame)) {
    if (has_player(self)) {
      self->transport = ROLLING;
      return emit(self, self->tick > 0 ? CP_CLOCK_CONTINUE : CP_CLOCK_START, event);
    }
    self->transport = STOPPED;
  }
  if (self->transport == ROLLING && self->finished) {
    return stop(self, event);
  }
  if (self->transport == ROLLING && reach(self, self->tick_frame, frame)) {
    return tick_or_stop(self, event);
  }
  self->now = frame;
  return false;
}
