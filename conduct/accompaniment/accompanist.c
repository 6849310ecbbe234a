#include "collaparte/accompanist.h"

#include "base/error.h"
#include "base/midi_keys.h"
#include "base/quarters.h"
#include "base/search.h"
#include "conduct/accompaniment/part.h"

#include <math.h>
#include <stdlib.h>

// A note that is held across a start is struck again if this much of it is left.
static const double WORTH_QUARTERS = 0.3;
// How much faster than the clock it plays what lies between a joined note and the first tick.
static const double CATCH_UP_SPEED = 2;

// General MIDI's side stick and closed hi-hat, which have no pitch to be taken for the soloist's.
enum {
  DOWNBEAT_KEY = 37,
  BEAT_KEY = 42,
  CLICK_VELOCITY = 112,
};

struct CpAccompanist {
  CpKeyboard channels[CP_MIDI_CHANNELS];
  uint64_t now;   ///< Of the latest event
  bool silencing; ///< Since Stop, some keys may still be down
  int click_key;  ///< Of a click that is due, or 0

  const CpPlayedPart* part; ///< NULL while stopped
  double from_quarter;      ///< Where it set off
  size_t chased, first;     ///< Items before `first` are sent only if they are in force
  size_t next;
  bool has_tick;
  CpClockEvent tick; ///< With the stretch of the part that it plays until the next

  size_t n_pieces;
  CpPlayedPart parts[];
};

CpStatus cp_accompanist_new(const CpAccompaniment* pieces, size_t n_pieces,
                            const CpAccompanistOptions* options, CpAccompanist** accompanist,
                            CpError* error) {
  CpAccompanist* const self = calloc(1, sizeof *self + n_pieces * sizeof *self->parts);
  if (self) {
    self->n_pieces = n_pieces;
  }
  // A baritone who sings a tune an octave down does not take the piano along.
  const int transpose = options->transpose % 12;
  if (!self || !cp_played_parts_init(self->parts, pieces, n_pieces, transpose)) {
    cp_accompanist_free(self);
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the accompaniment");
  }
  *accompanist = self;
  return CP_OK;
}

void cp_accompanist_free(CpAccompanist* accompanist) {
  for (size_t i = 0; accompanist && i < accompanist->n_pieces; ++i) {
    cp_played_part_clear(&accompanist->parts[i]);
  }
  free(accompanist);
}

static void set_off(CpAccompanist* self, const CpClockEvent* event) {
  self->part = &self->parts[event->piece];
  self->from_quarter = self->tick.next_quarter = event->joined_quarter;
  self->chased = 0;
  self->next = self->first = CP_FIRST_FROM(self->part->items, self->part->n_items, quarter,
                                           self->from_quarter - CP_SAME_QUARTER);
}

static void take_tick(CpAccompanist* self, const CpClockEvent* tick) {
  const double from = self->tick.next_quarter;
  self->has_tick = true;
  self->tick = *tick;
  self->tick.quarter = from;
  self->tick.next_quarter =
      fmin(tick->next_quarter, from + CATCH_UP_SPEED * (tick->next_quarter - tick->quarter));
}

void cp_accompanist_hear(CpAccompanist* accompanist, const CpClockEvent* event) {
  CpAccompanist* const self = accompanist;
  self->now = event->frame;
  if (event->kind == CP_CLOCK_STOP) {
    self->part = NULL;
    self->has_tick = false;
    self->silencing = true;
  } else if (event->kind == CP_CLOCK_COUNT) {
    self->click_key = event->beat == 1 ? DOWNBEAT_KEY : BEAT_KEY;
  } else if (event->kind == CP_CLOCK_TICK && self->part) {
    take_tick(self, event);
  } else if ((event->kind == CP_CLOCK_START || event->kind == CP_CLOCK_CONTINUE) &&
             event->piece < self->n_pieces) {
    set_off(self, event);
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

/// Sends the settings that are in force where it set off, and the notes that are held there.
static bool chase(CpAccompanist* self, CpMidiMessage* message) {
  const double quarter = self->from_quarter + CP_SAME_QUARTER;
  while ((self->chased = cp_played_part_in_force(self->part, self->chased, self->first, quarter)) <
         self->first) {
    const CpPlayedMessage* const item = &self->part->items[self->chased++];
    if (cp_midi_kind(item->midi) != CP_MIDI_NOTE_ON ||
        (cp_midi_channel(item->midi) != CP_MIDI_DRUMS &&
         item->until_quarter > quarter + WORTH_QUARTERS)) {
      return send(self, self->now, item->midi, message);
    }
  }
  return false;
}

static bool play(CpAccompanist* self, uint64_t frame, CpMidiMessage* message) {
  while (self->next < self->part->n_items) {
    const CpPlayedMessage* const item = &self->part->items[self->next];
    const double due = fmax(cp_clock_frame_at(&self->tick, NULL, item->quarter), (double)self->now);
    if (item->quarter >= self->tick.next_quarter - CP_SAME_QUARTER || due >= (double)frame) {
      return false;
    }
    ++self->next;
    if (cp_midi_kind(item->midi) != CP_MIDI_NOTE_OFF ||
        self->channels[cp_midi_channel(item->midi)].notes & cp_key(item->midi[1])) {
      return send(self, (uint64_t)due, item->midi, message);
    }
  }
  return false;
}

bool cp_accompanist_advance(CpAccompanist* accompanist, uint64_t frame, CpMidiMessage* message) {
  CpAccompanist* const self = accompanist;
  return self->now < frame &&
         (silence(self, message) || click(self, message) ||
          (self->has_tick && (chase(self, message) || play(self, frame, message))));
}
