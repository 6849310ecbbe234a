// The conductor's transport: when to join the player, and when to let go.
//
// It decides only when an estimate arrives or a tick falls due, so the events do not depend on
// how the driver slices time.
#include "conduct/conductor_state.h"
#include "conduct/course.h"

#include <sys/param.h>

// How long the clock runs on with no news of the player.
static const double COAST_S = 1.0;
// A larger error is a jump. Smaller means more breaks; larger, longer stretches out of step.
static const double JUMP_S = 0.7;
// How far the clock runs past an overdue note before it stops for it, in seconds of music.
static const double OVERRUN_S = 0.5;
// Less with an accompaniment, whose notes are heard, and may be taken for the soloist's.
static const double ACCOMPANIED_OVERRUN_S = 0.25;
// The clock joins on a note that was played up to this long ago, and catches up.
static const double CATCH_UP_S = 0.25;
// What falls together with the note that it joins on is still played up to this late.
static const double MISSED_S = 0.3;
// Receivers need time to act on Song Position, and between Start or Continue and the first tick.
static const double LOCATE_S = 0.01;
static const double ARM_S = 0.001;
// The longest gap between ticks while it waits for a note. Some receivers stop at 250 ms.
static const double STALL_S = 0.24;
// It waits for a note whose suspense is over this. Less is tighter, with more hitches and stops.
static const double SUSPENSE_S = 0.9;
// A note that has died away is less often held on, so its suspense counts with the square root of
// its amplitude, down to this.
static const double FADED_DB = 20;

static double written_s(const CpConductor* self, int64_t tick) {
  return cp_score_seconds(self->score, cp_clock_quarter(self->score, tick));
}

/// The player as the clock should meet them, which is early by its lead.
static CpForecast aim_now(const CpConductor* self) {
  if (self->interlude.on) {
    return self->interlude.line;
  }
  CpForecast aim = cp_soloist_forecast(&self->player);
  aim.next.real_s -= self->lead_s;
  return aim;
}

static int64_t end_tick(const CpConductor* self) {
  const CpScore* const whole = whole_score(self);
  const int64_t end = cp_clock_end_tick(whole);
  if (!self->wholes || whole->n_drum_notes == 0) {
    return end;
  }
  const CpNote* const drum = &whole->drum_notes[whole->n_drum_notes - 1];
  return MAX(end, cp_clock_tick_at(whole, drum->quarter + drum->duration_quarters) + 1);
}

/// Whether the next tick would reach the soloist's entry, which they have not played yet.
static bool is_at_entry(const CpConductor* self) {
  return self->interlude.on && isfinite(self->interlude.entry_quarter) &&
         self->tick >= cp_clock_tick_at(self->score, self->interlude.entry_quarter);
}

/// Whether there is a player to follow, or an interlude to play.
static bool may_roll(const CpConductor* self) {
  if (self->finished || self->held) {
    return false;
  }
  return self->interlude.on ? !is_at_entry(self)
                            : self->playing && now_s(self) - self->player.heard_s < COAST_S;
}

static bool emit(const CpConductor* self, CpClockEventKind kind, CpClockEvent* event) {
  *event = cp_clock_event(self->score, kind, self->tick, self->now);
  event->piece = self->piece;
  event->joined_quarter = self->joined_quarter;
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
  const double age_s = estimate->onset_age_s + now_s(self) - self->player.heard_s;
  if (fabs(onset - sixteenth * CP_TICKS_PER_SIXTEENTH) > 1 || age_s > CATCH_UP_S) {
    const double located = aim_quarter(self, aim, now_s(self) + LOCATE_S);
    sixteenth = ceil(cp_clock_ticks(self->score, located) / CP_TICKS_PER_SIXTEENTH);
  }
  return (int64_t)fmax(sixteenth, 0) * CP_TICKS_PER_SIXTEENTH;
}

/// Plans the first tick, no sooner than `wait_s` from now.
static void cue(CpConductor* self, int64_t tick, double wait_s, double stretch) {
  self->started = true;
  self->transport = CUED;
  self->cued_s = now_s(self);
  self->joined_quarter = self->from_quarter = cp_clock_quarter(self->score, tick);
  self->from_frame = (double)self->now;
  self->tick = tick;
  self->tick_frame =
      self->from_frame + fmax(wait_s, ARM_S + (tick > 0 ? LOCATE_S : 0)) * self->sample_rate;
  self->tick_s = (written_s(self, tick + 1) - written_s(self, tick)) * stretch;
  cp_control_start(&self->control);
  // Where the player has kept to their pulse, it was the clock that strayed.
  if (!cp_pulse_holds(&self->player.pulse, self->player.note)) {
    cp_pulse_drop_line(&self->player.pulse);
  }
}

static bool join_player(CpConductor* self) {
  if (!may_roll(self)) {
    return false;
  }
  const CpForecast aim = aim_now(self);
  const int64_t tick = joining_tick(self, &aim);
  const bool played_out = self->at_end && cp_soloist_is_on_last_note(&self->player);
  if (aim.overdue_s > 0 || played_out || tick >= end_tick(self)) {
    return false;
  }
  cue(self, tick, cp_forecast_seconds(&aim, written_s(self, tick)) - now_s(self), aim.stretch);
  self->from_quarter = fmin(aim_quarter(self, &aim, now_s(self)), self->from_quarter);
  if ((written_s(self, tick) - self->player.note.written_s) * aim.stretch < MISSED_S) {
    self->joined_quarter = fmin(self->player.estimate.onset_quarter, self->joined_quarter);
  }
  return true;
}

/// Sets off on an interlude, or on a count-in that leads straight to the soloist's entry.
static bool set_off(CpConductor* self) {
  if (self->count.left <= 0 && !(may_roll(self) && self->tick < end_tick(self))) {
    return false;
  }
  CpForecast* const line = &self->interlude.line;
  cue(self, cp_clock_sixteenth(self->tick), cp_count_seconds(&self->count), line->stretch);
  line->next = (CpMoment){written_s(self, self->tick), self->tick_frame / self->sample_rate};
  self->interlude.from_quarter = self->from_quarter;
  self->interlude.length = 1;
  self->is_under_way = true;
  return true;
}

/// Whether the next tick is that of the player's next note, and that may well come far too late.
static bool is_in_suspense(const CpConductor* self) {
  const CpSoloist* const player = &self->player;
  if (self->interlude.on || cp_soloist_is_on_last_note(player) ||
      self->tick != cp_clock_tick_at(self->score, player->estimate.next_quarter)) {
    return false;
  }
  const double faded_db = fmin(self->loudness.peak_db - player->estimate.level_db, FADED_DB);
  return cp_soloist_suspense_s(player, self->lead_s) * pow(10, -faded_db / 40) >
         SUSPENSE_S * self->control.calm;
}

/// Holds the next tick back until its note is heard, for as long as receivers bear with that.
static void stall(CpConductor* self) {
  self->stalled = true;
  self->stall_frame = fmax(self->from_frame + STALL_S * self->sample_rate, self->tick_frame);
}

static bool count(CpConductor* self, CpClockEvent* event) {
  emit(self, CP_CLOCK_COUNT, event);
  event->beat = cp_count_beat(&self->count);
  self->count.left -= 1;
  return true;
}

/// Whether the player is out of reach of a tick.
static bool is_adrift(const CpConductor* self, const CpForecast* aim, CpMoment tick) {
  const double early_s = cp_forecast_seconds(aim, tick.written_s) - tick.real_s;
  const double overrun_s = (tick.written_s - aim->next.written_s) * aim->stretch - self->lead_s;
  if (aim->overdue_s > 0) {
    return overrun_s > (self->wholes ? ACCOMPANIED_OVERRUN_S : OVERRUN_S);
  }
  // A clock that has just joined is behind by its whole lead.
  return early_s > JUMP_S || -early_s > JUMP_S + fabs(self->lead_s);
}

static bool stop(CpConductor* self, CpClockEvent* event) {
  self->from_quarter = cp_conductor_phase(self).quarter;
  self->transport = STOPPED;
  self->stalled = false;
  return emit(self, CP_CLOCK_STOP, event);
}

/// Sends the tick that is due and plans the next, or sends Stop in its place.
static bool tick_or_stop(CpConductor* self, CpClockEvent* event) {
  const CpForecast aim = aim_now(self);
  const CpMoment tick = {written_s(self, self->tick), self->tick_frame / self->sample_rate};
  self->at_end = self->tick >= end_tick(self);
  if (self->at_end || self->stalled || !may_roll(self) ||
      (!self->interlude.on && is_adrift(self, &aim, tick))) {
    self->interlude.has_ended_piece = self->interlude.on && self->at_end;
    self->interlude.on &= !self->at_end;
    return stop(self, event);
  }
  emit(self, CP_CLOCK_TICK, event);
  self->beat_due = cp_clock_is_beat(self->score, self->tick);
  const double written_tick_s =
      cp_interlude_draw_out(&self->interlude, &self->player, whole_score(self), event->quarter,
                            written_s(self, self->tick + 1) - tick.written_s);
  self->tick_s = cp_control_steer(&self->control, &aim, tick, written_tick_s);
  self->from_quarter = cp_clock_quarter(self->score, self->tick);
  self->from_frame = self->tick_frame;
  self->tick += 1;
  self->tick_frame += self->tick_s * self->sample_rate;
  event->exact_frame = self->from_frame;
  event->next_quarter = cp_clock_quarter(self->score, self->tick);
  event->next_frame = self->tick_frame;
  if (!self->interlude.on) {
    self->interlude = cp_interlude_after(
        &self->player, whole_score(self), self->wholes != NULL,
        self->performed && isinf(cp_conductor_course(self).strike_s), tick, self->lead_s);
  }
  if (is_at_entry(self) || is_in_suspense(self)) {
    stall(self);
  }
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
  if (self->news_due && self->performed) {
    self->news_due = false;
    *event = (CpClockEvent){.kind = CP_CLOCK_NEWS, .frame = self->now, .piece = self->piece};
    return true;
  }
  if (self->beat_due) {
    self->beat_due = false;
    *event = cp_clock_event(self->score, CP_CLOCK_BEAT, self->tick - 1, self->now);
    event->piece = self->piece;
    return true;
  }
  if (self->transport == STOPPED && (self->interlude.on ? set_off(self) : join_player(self)) &&
      self->tick > 0) {
    return emit(self, CP_CLOCK_POSITION, event);
  }
  if (self->count.left > 0 &&
      reach(self, self->tick_frame - cp_count_seconds(&self->count) * self->sample_rate, frame)) {
    return count(self, event);
  }
  if (self->transport == CUED && reach(self, self->tick_frame - ARM_S * self->sample_rate, frame)) {
    if (may_roll(self)) {
      self->transport = ROLLING;
      return emit(self, self->tick > 0 ? CP_CLOCK_CONTINUE : CP_CLOCK_START, event);
    }
    self->transport = STOPPED;
  }
  if (self->transport == ROLLING && self->finished) {
    return stop(self, event);
  }
  if (self->transport == ROLLING &&
      reach(self, self->stalled ? self->stall_frame : self->tick_frame, frame)) {
    return tick_or_stop(self, event);
  }
  self->now = frame;
  return false;
}
