// The accompanist's messages: which is next, and when it is due.
#include "base/quarters.h"
#include "conduct/accompaniment/state.h"
#include "conduct/clock.h"

// A note that is held across a start is struck again if this much of it is left.
static const double WORTH_QUARTERS = 0.3;
// Notes that it has fallen behind with follow each other this closely, unless written closer.
static const double HURRIED_S = 0.02;
static const double HURRIED_SHARE = 0.25;
// One that is already over, and this late, is left out.
static const double TOO_LATE_S = 0.3;

enum {
  CLICK_VELOCITY = 112
};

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
