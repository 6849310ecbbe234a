#include "collaparte/accompanist.h"

#include "base/error.h"
#include "base/midi_keys.h"
#include "base/quarters.h"
#include "base/search.h"
#include "conduct/accompaniment/part.h"
#include "conduct/clock.h"
#include "conduct/course.h"

#include <math.h>
#include <stdlib.h>

// A note that is held across a start is struck again if this much of it is left.
static const double WORTH_QUARTERS = 0.3;
// How much faster than the clock it plays what lies between a joined note and the first tick.
static const double CATCH_UP_SPEED = 2;

// A soloist who moves by less than this is caught up with or waited for. More is a jump.
static const double AHEAD_S = 1;
static const double BACK_S = 1.1;
// Notes that it has fallen behind with follow each other this closely, unless written closer.
static const double HURRIED_S = 0.02;
static const double HURRIED_SHARE = 0.25;
// One that is already over, and this late, is left out.
static const double TOO_LATE_S = 0.3;

static const double GUIDE_GAIN = 0.7; // Of its velocities

// General MIDI's side stick and closed hi-hat, which have no pitch to be taken for the soloist's.
enum {
  DOWNBEAT_KEY = 37,
  BEAT_KEY = 42,
  CLICK_VELOCITY = 112,
};

enum {
  OCTAVE = 12
};

struct CpAccompanist {
  CpKeyboard channels[CP_MIDI_CHANNELS];
  uint64_t now;   ///< Of the latest event
  bool silencing; ///< Since Stop, some keys may still be down
  int click_key;  ///< Of a click that is due, or 0
  int transpose, given_transpose;
  bool keeps_key; ///< It has sounded in this piece, after a start that was borne out

  const CpPlayedPart* part; ///< NULL while stopped
  double from_quarter;      ///< Where it set off
  size_t chased, first;     ///< Items before `first` are sent only if they are in force
  size_t next;
  bool chases_notes;
  bool has_tick;
  CpClockEvent tick; ///< With the stretch of the part that it plays until the next

  const CpConductor* conductor; ///< If it keeps to the course, and not to the ticks
  CpCourse course;
  bool has_given_up; ///< It has ended the chord on which it waits
  double struck_quarter, struck_s;
  double end_quarter;
  bool is_guide, is_muted;

  CpScore** performed; ///< The pieces with their expression
  size_t n_pieces;
  CpPlayedPart parts[];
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

static bool send(CpAccompanist* self, uint64_t frame, const uint8_t* midi, CpMidiMessage* message) {
  cp_keyboard_take(&self->channels[cp_midi_channel(midi)], midi);
  *message = (CpMidiMessage){frame, {midi[0], midi[1], midi[2]}, cp_midi_size(midi)};
  return true;
}

static bool send_now(CpAccompanist* self, int status, int key, int value, CpMidiMessage* message) {
  return send(self, self->now, (uint8_t[]){(uint8_t)status, (uint8_t)key, (uint8_t)value}, message);
}

static bool silence(CpAccompanist* self, CpMidiMessage* message) {
  for (int channel = 0; self->silencing && channel < CP_MIDI_CHANNELS; ++channel) {
    const CpKeyboard* const down = &self->channels[channel];
    if (down->notes) {
      return send_now(self, CP_MIDI_NOTE_OFF | channel, cp_lowest_key(down->notes), 0, message);
    }
    if (down->pedals) {
      return send_now(self, CP_MESSAGE_CONTROLLER | channel, cp_lowest_key(down->pedals), 0,
                      message);
    }
  }
  return self->silencing = false;
}

/// A drum rings on after its note-off, which follows at once so that no Stop is needed for it.
static bool click(CpAccompanist* self, CpMidiMessage* message) {
  const int key = self->click_key;
  self->click_key = 0;
  self->silencing |= key != 0;
  return key != 0 && send_now(self, CP_MIDI_NOTE_ON | CP_MIDI_DRUMS, key, CLICK_VELOCITY, message);
}

/// Sends it in the present key and loudness, unless it is out of range or ends no note.
static bool send_item(CpAccompanist* self, uint64_t frame, const CpPlayedMessage* item,
                      CpMidiMessage* message) {
  const int kind = cp_midi_kind(item->midi);
  const int channel = cp_midi_channel(item->midi);
  const bool is_pitched =
      (kind == CP_MIDI_NOTE_ON || kind == CP_MIDI_NOTE_OFF) && channel != CP_MIDI_DRUMS;
  const int key = item->midi[1] + (is_pitched ? self->transpose : 0);
  if (key < 0 || key >= CP_MIDI_KEYS ||
      (kind == CP_MIDI_NOTE_ON && item->quarter > self->end_quarter - CP_SAME_QUARTER) ||
      (kind == CP_MIDI_NOTE_OFF && !(self->channels[channel].notes & cp_key(key)))) {
    return false;
  }
  uint8_t midi[CP_MAX_MIDI_BYTES] = {item->midi[0], (uint8_t)key, item->midi[2]};
  if (self->conductor && kind == CP_MIDI_NOTE_ON) {
    midi[2] = (uint8_t)cp_clock_clamp(round(midi[2] * self->course.gain), 1, CP_MIDI_KEYS - 1);
    self->keeps_key |= is_pitched && !self->course.is_provisional;
  }
  self->now = frame;
  return send(self, frame, midi, message);
}

/// When a place is due, which is INFINITY if that is not known yet.
static double due_frame(const CpAccompanist* self, double quarter, bool is_stroke) {
  const CpCourse* const course = &self->course;
  if (!self->conductor) {
    return self->has_tick && quarter < self->tick.next_quarter - CP_SAME_QUARTER
               ? cp_clock_frame_at(&self->tick, NULL, quarter)
               : INFINITY;
  }
  const double apart_s =
      fmin(HURRIED_SHARE * cp_course_span_s(course, self->struck_quarter, quarter), HURRIED_S);
  return fmax(cp_course_seconds(course, quarter, is_stroke), self->struck_s + apart_s) *
         course->sample_rate;
}

/// Sends the settings that are in force where it set off, and the notes that are held there.
static bool chase(CpAccompanist* self, uint64_t frame, CpMidiMessage* message) {
  const double quarter = self->from_quarter + CP_SAME_QUARTER;
  while ((self->chased = cp_played_part_in_force(self->part, self->chased, self->first, quarter)) <
         self->first) {
    const CpPlayedMessage* const item = &self->part->items[self->chased++];
    const bool is_wanted = cp_midi_kind(item->midi) != CP_MIDI_NOTE_ON ||
                           (self->chases_notes && cp_midi_channel(item->midi) != CP_MIDI_DRUMS &&
                            item->until_quarter > quarter + WORTH_QUARTERS);
    if (is_wanted && send_item(self, frame, item, message)) {
      return true;
    }
  }
  return false;
}

static bool is_too_late(const CpAccompanist* self, const CpPlayedMessage* note) {
  const CpCourse* const course = &self->course;
  return self->conductor &&
         ((note->until_quarter <= course->quarter &&
           cp_course_span_s(course, note->quarter, course->quarter) > TOO_LATE_S) ||
          cp_course_has_let_go(course, note->quarter));
}

static bool play(CpAccompanist* self, uint64_t frame, CpMidiMessage* message) {
  if (self->chased < self->first) {
    const bool waits = self->conductor && self->chases_notes; // As for the end of a count-in
    const double due =
        fmax(waits ? due_frame(self, self->from_quarter, true) : 0, (double)self->now);
    if (due >= (double)frame || chase(self, (uint64_t)due, message)) {
      return due < (double)frame;
    }
  }
  while (self->next < self->part->n_items) {
    const CpPlayedMessage* const item = &self->part->items[self->next];
    const bool is_stroke = cp_midi_kind(item->midi) == CP_MIDI_NOTE_ON;
    const double due = fmax(due_frame(self, item->quarter, is_stroke), (double)self->now);
    if (due >= (double)frame) {
      return false;
    }
    ++self->next;
    if (is_stroke && is_too_late(self, item)) {
      continue;
    }
    if (is_stroke && self->conductor && item->quarter > self->struck_quarter - CP_SAME_QUARTER) {
      self->struck_quarter = item->quarter;
      self->struck_s = floor(due) / self->course.sample_rate;
    }
    if (send_item(self, (uint64_t)due, item, message)) {
      return true;
    }
  }
  return false;
}

/// Ends a chord that has waited in vain, even if no estimate comes any more.
static bool give_up(CpAccompanist* self, uint64_t frame, CpMidiMessage* message) {
  const double due = floor(self->course.give_up_s * self->course.sample_rate) + 1;
  if (!self->conductor || due >= (double)frame) {
    return false;
  }
  self->now = (uint64_t)fmax(due, (double)self->now);
  self->has_given_up = self->silencing = true;
  return silence(self, message);
}

bool cp_accompanist_advance(CpAccompanist* accompanist, uint64_t frame, CpMidiMessage* message) {
  CpAccompanist* const self = accompanist;
  const bool plays = self->conductor ? self->part && !self->has_given_up : self->has_tick;
  return self->now < frame &&
         (silence(self, message) || click(self, message) ||
          (plays && (play(self, frame, message) || give_up(self, frame, message))));
}
