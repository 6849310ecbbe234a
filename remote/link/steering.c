#include "remote/link/steering.h"

#include <math.h>

// The time in which the tempo would make up a lag. Shorter is tighter; longer, calmer.
static const double CATCH_UP_S = 0.25;
static const double MAX_BEND = 0.1;
// Each change goes to every peer, so the tempo is kept until it is off by this share.
static const double TEMPO_STEP = 0.001;
// A greater lag, as when an older session is found and joined, is jumped once it has lasted a beat.
static const double MAX_LAG_S = 0.25;

static void place(CpLinkSteering* self, const CpEvent* event, double bpm) {
  const CpScore* const score = self->repertoire->scores[event->clock.piece];
  const CpBar* const bar = cp_score_bar_at(score, event->clock.quarter);
  self->is_playing = true;
  self->quantum = 4.0 * bar->beats / bar->beat_type;
  self->bar_quarter = bar->quarter - bar->missing_quarters;
  self->n_strayed = 0;
  self->link->force(self->peer, event->time_s, self->quantum,
                    (CpLinkState){event->clock.quarter - self->bar_quarter, bpm, true});
}

static void follow_tick(CpLinkSteering* self, const CpEvent* event) {
  const CpClockEvent* const tick = &event->clock;
  const double bpm = 60 * self->sample_rate * (tick->next_quarter - tick->quarter) /
                     (tick->next_frame - tick->exact_frame);
  if (!(bpm > 0 && isfinite(bpm))) {
    return;
  }
  if (!self->is_playing || self->n_strayed == CP_TICKS_PER_QUARTER) {
    place(self, event, bpm);
    return;
  }
  const CpLinkState state = self->link->read(self->peer, event->time_s, self->quantum);
  const double lag_s =
      remainder(tick->quarter - self->bar_quarter - state.beat, self->quantum) * 60 / bpm;
  self->n_strayed = fabs(lag_s) > MAX_LAG_S ? self->n_strayed + 1 : 0;
  const double bent_bpm = bpm * (1 + fmin(fmax(lag_s / CATCH_UP_S, -MAX_BEND), MAX_BEND));
  if (fabs(bent_bpm - state.bpm) > TEMPO_STEP * bpm) {
    self->link->bend(self->peer, event->time_s, bent_bpm);
  }
}

void cp_link_steer(CpLinkSteering* steering, const CpEvent* event) {
  if (event->clock.kind == CP_CLOCK_TICK) {
    follow_tick(steering, event);
  } else if (event->clock.kind == CP_CLOCK_STOP && steering->is_playing) {
    CpLinkState state = steering->link->read(steering->peer, event->time_s, steering->quantum);
    state.is_playing = steering->is_playing = false;
    steering->link->force(steering->peer, event->time_s, steering->quantum, state);
  }
}
