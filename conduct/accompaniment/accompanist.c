// What the accompanist is told: its pieces, and where the clock or the course has got to.
#include "collaparte/accompanist.h"

#include "base/error.h"
#include "base/quarters.h"
#include "base/search.h"
#include "conduct/accompaniment/state.h"

#include <math.h>
#include <stdlib.h>

// How much faster than the clock it plays what lies between a joined note and the first tick.
static const double CATCH_UP_SPEED = 2;

// A soloist who moves by less than this is caught up with or waited for. More is a jump.
static const double AHEAD_S = 1;
static const double BACK_S = 1.1;

// A jump in the level this soon after its own note has sounded may be that note.
static const double OWN_ATTACK_S = 0.1;

static const double GUIDE_GAIN = 0.7; // Of its velocities

// General MIDI's side stick and closed hi-hat, which have no pitch to be taken for the soloist's.
enum {
  DOWNBEAT_KEY = 37,
  BEAT_KEY = 42,
};

enum {
  OCTAVE = 12
};

static CpStatus add_parts(CpAccompanist* self, const CpAccompaniment* pieces, CpError* error) {
  CpAccompaniment* const played = calloc(self->n_pieces + 1, sizeof *played);
  CpStatus status = played ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < self->n_pieces && status == CP_OK; ++i) {
    status = cp_score_perform(pieces[i].score, &self->performed[i], error);
    played[i] = (CpAccompaniment){self->performed[i], pieces[i].followed};
  }
  if (status == CP_OK && !cp_played_parts_init(self->parts, played, self->n_pieces)) {
    status = CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the accompaniment");
  }
  free(played);
  return status;
}

CpStatus cp_accompanist_new(const CpAccompaniment* pieces, size_t n_pieces,
                            const CpAccompanistOptions* options, CpAccompanist** accompanist,
                            CpError* error) {
  CpAccompanist* const self = calloc(1, sizeof *self + n_pieces * sizeof *self->parts);
  if (!self || !(self->performed = calloc(n_pieces + 1, sizeof(CpScore*)))) {
    free(self);
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the accompaniment");
  }
  self->n_pieces = n_pieces;
  self->end_quarter = INFINITY;
  // A baritone who sings a tune an octave down does not take the piano along.
  self->transpose = self->given_transpose = options->transpose % OCTAVE;
  const CpStatus status = add_parts(self, pieces, error);
  if (status != CP_OK) {
    cp_accompanist_free(self);
    return status;
  }
  *accompanist = self;
  return CP_OK;
}

void cp_accompanist_free(CpAccompanist* accompanist) {
  if (!accompanist) {
    return;
  }
  for (size_t i = 0; i < accompanist->n_pieces; ++i) {
    cp_played_part_clear(&accompanist->parts[i]);
    cp_score_free(accompanist->performed[i]);
  }
  free(accompanist->performed);
  free(accompanist);
}

void cp_accompanist_join(CpAccompanist* accompanist, CpConductor* conductor) {
  accompanist->conductor = conductor;
  cp_conductor_give_course(conductor, (const CpScore* const*)accompanist->performed);
}

void cp_accompanist_guide(CpAccompanist* accompanist, bool sounds) {
  accompanist->is_guide = true;
  accompanist->is_muted = !sounds;
}

void cp_accompanist_end_at(CpAccompanist* accompanist, double quarter) {
  accompanist->end_quarter = quarter;
}

static void stop(CpAccompanist* self) {
  self->part = NULL;
  self->has_tick = self->has_given_up = false;
  self->silencing = true;
}

/// Sends what is in force at a place before it goes on.
static void chase_from(CpAccompanist* self, double quarter, bool chases_notes) {
  self->from_quarter = quarter;
  self->chased = 0;
  self->first = self->next;
  self->chases_notes = chases_notes;
}

static void set_off(CpAccompanist* self, size_t piece, double quarter) {
  self->part = piece < self->n_pieces ? &self->parts[piece] : NULL;
  self->next = self->part ? CP_FIRST_FROM(self->part->items, self->part->n_items, quarter,
                                          quarter - CP_SAME_QUARTER)
                          : 0;
  self->tick.next_quarter = self->struck_quarter = quarter;
  self->struck_s = -INFINITY;
  chase_from(self, quarter, true);
}

static void take_tick(CpAccompanist* self, const CpClockEvent* tick) {
  const double from = self->tick.next_quarter;
  self->has_tick = true;
  self->tick = *tick;
  self->tick.quarter = from;
  self->tick.next_quarter =
      fmin(tick->next_quarter, from + CATCH_UP_SPEED * (tick->next_quarter - tick->quarter));
}

static void hear_clock(CpAccompanist* self, const CpClockEvent* event) {
  if (event->kind == CP_CLOCK_STOP) {
    stop(self);
  } else if (event->kind == CP_CLOCK_TICK && self->part) {
    take_tick(self, event);
  } else if (event->kind == CP_CLOCK_START || event->kind == CP_CLOCK_CONTINUE) {
    set_off(self, event->piece, event->joined_quarter);
  }
}

/// A move back is the soloist's only if it is to a newly played note. Otherwise the follower has
/// corrected itself, and what was struck too soon is not struck again.
static bool has_gone_back(const CpAccompanist* self, const CpCourse* course) {
  const CpCourse* const old = &self->course;
  const double from_quarter = isfinite(old->played_s) ? old->quarter : self->struck_quarter;
  return course->played_s > old->played_s &&
         cp_course_span_s(course, course->quarter, from_quarter) >
             (self->has_given_up ? 0 : BACK_S);
}

static bool has_gone_ahead(const CpAccompanist* self, const CpCourse* course) {
  return self->next < self->part->n_items &&
         cp_course_span_s(course,
                          fmax(self->part->items[self->next].quarter, self->course.next_quarter),
                          course->quarter) > AHEAD_S;
}

/// Takes the soloist's key, in the octave that is nearest to the one that it was given.
static void take_key(CpAccompanist* self, const CpCourse* course) {
  self->keeps_key &= course->piece == self->course.piece;
  if (self->keeps_key) {
    return;
  }
  const int off =
      course->has_key ? (int)remainder(course->semitones - self->given_transpose, OCTAVE) : 0;
  if (self->transpose != self->given_transpose + off) {
    stop(self);
    self->transpose = self->given_transpose + off;
  }
}

static void take_course(CpAccompanist* self, const CpCourse* course) {
  take_key(self, course);
  if (self->part && (!course->is_on || course->run != self->course.run ||
                     has_gone_back(self, course) || has_gone_ahead(self, course))) {
    stop(self);
  }
  if (!self->part && course->is_on) {
    set_off(self, course->piece, course->join_quarter);
  }
  if (self->has_given_up && (double)self->now < course->give_up_s * course->sample_rate) {
    self->has_given_up = false;
    chase_from(self, course->quarter - 2 * CP_SAME_QUARTER, false); // Pedals go down again
  }
  self->course = *course;
}

static CpCourse own_course(const CpAccompanist* self) {
  CpCourse course = cp_conductor_course(self->conductor);
  course.is_on &= !self->is_muted;
  if (course.attack_s > self->struck_s + course.lead_s + OWN_ATTACK_S) {
    course.strike_s = fmin(course.strike_s, course.attack_s);
  }
  if (self->is_guide && course.is_on) {
    course.gain *= GUIDE_GAIN;
    if (isfinite(course.next_quarter) && course.held_quarter == 0) {
      course.strike_s =
          cp_forecast_seconds(&course.line, cp_score_seconds(course.score, course.next_quarter));
    }
  }
  return course;
}

void cp_accompanist_hear(CpAccompanist* accompanist, const CpClockEvent* event) {
  CpAccompanist* const self = accompanist;
  self->now = event->frame;
  if (event->kind == CP_CLOCK_COUNT && !self->is_guide) {
    self->click_key = event->beat == 1 ? DOWNBEAT_KEY : BEAT_KEY;
  }
  if (self->conductor) {
    const CpCourse course = own_course(self);
    take_course(self, &course);
  } else {
    hear_clock(self, event);
  }
}
