#include "jack_client/transport.h"

#include <jack/transport.h>
#include <math.h>

// The time in which the tempo would make up a lag. Shorter is tighter; longer, calmer.
static const double CATCH_UP_S = 0.1;
static const double MAX_HURRY = 0.25;
static const double MAX_DRAG = 0.75; // For while the phase stands and waits for an entry
// The tempo is kept until it is off by this share, since some clients slip at every change.
static const double TEMPO_STEP = 0.005;
// A greater lag, as after waiting for a slow client, is jumped.
static const double MAX_LAG_S = 0.5;

// Clients look a little ahead.
static const double END_QUARTERS = 1.0 / CP_TICKS_PER_QUARTER;

enum {
  DEPOSED_CYCLES = 8,
};

void cp_transport_attach(CpTransport* transport, jack_client_t* client) {
  transport->client = client;
  transport->unasked_cycles = 0;
  if (!transport->locate_due) {
    cp_transport_locate(transport, transport->due_piece, transport->quarter);
  }
}

void cp_transport_locate(CpTransport* transport, size_t piece, double quarter) {
  transport->locate_due = true;
  transport->due_piece = piece;
  transport->due_quarter = quarter;
}

static void hear_clock(CpTransport* transport, const CpClockEvent* event) {
  const bool starts = event->kind == CP_CLOCK_START || event->kind == CP_CLOCK_CONTINUE;
  if (starts || event->kind == CP_CLOCK_POSITION) {
    cp_transport_locate(transport, event->piece, event->quarter);
  }
  transport->start_due = starts || (transport->start_due && event->kind != CP_CLOCK_STOP);
}

static void read_events(CpTransport* self) {
  for (const CpEvent* event = NULL; (event = cp_subscription_next(self->events));) {
    if (event->kind == CP_EVENT_CLOCK) {
      hear_clock(self, &event->clock);
    } else if (event->command.kind == CP_COMMAND_LOCATE) {
      cp_transport_locate(self, event->command.piece, event->command.quarter);
    }
  }
}

/// A plain locate would leave a cycle without bar and beat.
static void reposition(CpTransport* self, const CpPhase* phase) {
  const CpScore* const score = self->scores[self->due_piece];
  self->counter = (CpBarCounter){.score = score};
  self->quarter = self->due_quarter;
  self->bpm = phase->started ? phase->bpm : cp_score_bpm(score, self->quarter);
  jack_position_t position = {.frame = cp_bbt_frame(score, self->quarter, self->sample_rate),
                              .frame_rate = (jack_nframes_t)self->sample_rate};
  cp_bbt_describe(&self->counter, self->quarter, self->bpm, self->unit, &position);
  jack_transport_reposition(self->client, &position);
}

static void chase(CpTransport* self, const CpPhase* phase, double cycle_s) {
  const double quarters_per_s = phase->bpm / 60;
  const double aim = phase->quarter - self->delay_frames / self->sample_rate * quarters_per_s;
  if (fabs(aim - self->quarter) > MAX_LAG_S * quarters_per_s) {
    self->quarter = aim;
  }
  const double lag_s = (aim - self->quarter) / quarters_per_s;
  const double bend = fmin(fmax(lag_s / fmax(CATCH_UP_S, 2 * cycle_s), -MAX_DRAG), MAX_HURRY);
  const double bpm = phase->bpm * (1 + bend);
  if (fabs(bpm - self->bpm) > TEMPO_STEP * bpm) {
    self->bpm = bpm;
  }
}

static void roll(CpTransport* self, const CpPhase* phase, double cycle_s) {
  self->quarter += self->bpm / 60 * cycle_s;
  chase(self, phase, cycle_s);
  // Stop takes a cycle to act, in which a drum machine would play the downbeat after the end.
  if (self->quarter + self->bpm / 60 * cycle_s > self->counter.score->end_quarter - END_QUARTERS) {
    jack_transport_stop(self->client);
  }
  if (!self->is_deposed && ++self->unasked_cycles == DEPOSED_CYCLES) {
    self->is_deposed = true;
  }
}

void cp_transport_steer(CpTransport* transport, const CpPhase* phase, jack_nframes_t n_frames,
                        jack_nframes_t sample_rate) {
  CpTransport* const self = transport;
  if (!self->client) {
    return;
  }
  self->sample_rate = sample_rate;
  read_events(self);
  if (!self->was_asked) {
    return;
  }
  const jack_transport_state_t state = jack_transport_query(self->client, NULL);
  if (state == JackTransportStopped) {
    if (self->locate_due) {
      reposition(self, phase);
    }
    if (self->start_due) {
      jack_transport_start(self->client);
    }
    self->locate_due = self->start_due = false;
  } else if (!phase->rolling || self->locate_due) {
    jack_transport_stop(self->client); // Also if another client started it: there is no place to go
  } else if (state == JackTransportRolling) {
    roll(self, phase, n_frames / self->sample_rate);
  }
}

void cp_transport_publish(jack_transport_state_t state, jack_nframes_t n_frames,
                          jack_position_t* position, int is_new, void* data) {
  (void)state, (void)n_frames, (void)is_new;
  CpTransport* const self = data;
  self->was_asked = true;
  self->unasked_cycles = 0;
  if (self->counter.score) {
    cp_bbt_describe(&self->counter, self->quarter, self->bpm, self->unit, position);
  }
}
