#include "conduct/expectation.h"

#include "conduct/clock.h"

// What is left of a note's weight after each later one. More is steadier, and slower to adapt.
static const double STRETCH_MEMORY = 0.6;
static const double BLEND_MEMORY = 0.9;
static const double MISS_MEMORY = 0.75;
static const double HOLD_MEMORY = 0.97;
static const double HEARING_MEMORY = 0.9;

// The most that one note counts: in seconds toward the misses, and as a share toward the tempo.
static const double MAX_MISS_S = 0.06;
static const double MAX_STRETCH_STEP = 0.1;
static const double MAX_HEARING_S = 0.08;
// Until the misses say otherwise, today's playing alone is taken to miss by this much more.
static const double REHEARSED_ADVANTAGE_S = 0.03;

// A miss grows with the wait, from about this length on.
static const double SHORT_WAIT_S = 0.35;
// The doubt that is added where the rehearsals differ from today's playing, and from each other.
static const double DISAGREEMENT_SHARE = 0.25;
static const double SPREAD_SHARE = 0.4;
// A note this late was held or breathed before, and to strike without it costs like this miss.
static const double HOLD_S = 0.25;
static const double HOLD_COST_S = 0.3;
// An unrehearsed note may hide such a hold, so its doubt counts this many times.
static const double UNREHEARSED_DOUBT = 3;
// Waiting makes it late by a delay, which hardly matters while that is short, and soon matters
// much. So it bears a doubt as large as the delay at this length, and that grows with the delay's
// square.
static const double BOLD_DELAY_S = 0.05;
// With a doubt under this it never waits.
static const double STEADY_DOUBT_S = 0.045;
// It strikes late by this many times the doubt's square over that delay, since an early note will
// be heard in time, and a late one would be missed by more.
static const double CAUTION = 0.15;

static void average(CpAverage* self, double value, double memory) {
  self->weight = memory * self->weight + 1;
  self->mean += (value - self->mean) / self->weight;
}

static double squared(double value) {
  return value * value;
}

static double squared_miss(double miss_s) {
  return squared(fmin(fabs(miss_s), MAX_MISS_S));
}

/// The rehearsed wait at today's tempo.
static double rehearsed_s(const CpExpectation* self, CpWait wait) {
  return wait.rehearsed_s * exp(self->rehearsed_stretch.mean);
}

double cp_expect_seconds(const CpExpectation* expectation, CpWait wait) {
  if (wait.rehearsed_s == 0) {
    return wait.today_s;
  }
  const CpExpectation* const self = expectation;
  const double least_miss = 1e-6;
  const double today_miss =
      self->today_miss.mean + squared(REHEARSED_ADVANTAGE_S) / (1 + self->today_miss.weight);
  const double today_odds = (self->rehearsed_miss.mean + least_miss) / today_miss;
  return (rehearsed_s(self, wait) + today_odds * wait.today_s) / (1 + today_odds);
}

static double usual_size(double wait_s) {
  return 1 + squared(wait_s / SHORT_WAIT_S);
}

static void learn_rehearsed(CpExpectation* self, CpWait wait, double played_s) {
  CpAverage* const stretch = &self->rehearsed_stretch;
  double step = log(played_s / rehearsed_s(self, wait));
  if (stretch->weight > 0) {
    average(&self->today_miss, squared_miss(played_s - wait.today_s), BLEND_MEMORY);
    average(&self->rehearsed_miss, squared_miss(played_s - rehearsed_s(self, wait)), BLEND_MEMORY);
    step = cp_clock_clamp(step, -MAX_STRETCH_STEP, MAX_STRETCH_STEP);
  }
  average(stretch, stretch->mean + step, STRETCH_MEMORY);
}

void cp_expectation_learn(CpExpectation* expectation, CpWait wait, double played_s,
                          double hearing_s) {
  CpExpectation* const self = expectation;
  if (self->hearing_s.weight > 0) { // The first wait only gives the tempo
    const double expected_s = cp_expect_seconds(self, wait);
    const bool is_hold = played_s > expected_s + HOLD_S;
    const bool was_known = wait.rehearsed_s > 0 && rehearsed_s(self, wait) > wait.today_s + HOLD_S;
    average(&self->holds, is_hold && !was_known, HOLD_MEMORY);
    if (!was_known) {
      average(&self->miss, squared_miss(played_s - expected_s) / usual_size(expected_s),
              MISS_MEMORY);
    }
  }
  if (wait.rehearsed_s > 0 && played_s > 0) {
    learn_rehearsed(self, wait, played_s);
  }
  average(&self->hearing_s, cp_clock_clamp(hearing_s, 0, MAX_HEARING_S), HEARING_MEMORY);
}

/// The square of the miss that is to be expected.
static double expected_miss(const CpExpectation* self, CpWait wait) {
  double doubt = self->miss.mean * usual_size(cp_expect_seconds(self, wait));
  if (wait.rehearsed_s > 0) {
    doubt += squared(DISAGREEMENT_SHARE * (rehearsed_s(self, wait) - wait.today_s)) +
             squared(SPREAD_SHARE * wait.spread * rehearsed_s(self, wait));
  }
  return doubt;
}

double cp_expect_margin_s(const CpExpectation* expectation, CpWait wait, double lead_s) {
  const CpExpectation* const self = expectation;
  const double delay_s = self->hearing_s.mean + lead_s;
  const double doubt = expected_miss(self, wait);
  const double risk = doubt * (wait.rehearsed_s > 0 ? 1 : squared(UNREHEARSED_DOUBT)) +
                      self->holds.mean * squared(HOLD_COST_S);
  return self->miss.weight > 0 && delay_s > 0 &&
                 sqrt(risk) < fmax(squared(delay_s) / BOLD_DELAY_S, STEADY_DOUBT_S)
             ? CAUTION * doubt / delay_s
             : INFINITY;
}
