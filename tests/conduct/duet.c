#include "tests/conduct/duet.h"

#include "tests/support/require.h"
#include "tests/support/testing.h"

#include <string.h>

enum {
  DRUMS = 9
};

static const double SOON_QUARTERS = 1;

static CpDuet* make(const CpScore* first, const CpScore* second, CpRehearsals** rehearsals,
                    CpEngineOptions options) {
  CpDuet* const duet = cp_allocate(1, sizeof *duet);
  *duet = (CpDuet){options.follower.sample_rate, .wholes = {first, second},
                   .repertoire = {duet->wholes, .count = second ? 2 : 1, .rehearsals = rehearsals}};
  assert_int_equal(cp_repertoire_follow(&duet->repertoire, &(const char*){"1"}, 1, NULL), CP_OK);
  duet->engine = cp_test_engine(&duet->repertoire, options);
  duet->clock = cp_test_subscribe(duet->engine, CP_EVENT_CLOCK, CP_DUET_MESSAGES);
  return duet;
}

CpDuet* cp_duet_new_with(const CpScore* first, const CpScore* second, CpEngineOptions options) {
  return make(first, second, NULL, options);
}

CpDuet* cp_duet_new_rehearsed(const CpScore* score, CpRehearsals** rehearsals, int sample_rate) {
  return make(score, NULL, rehearsals, cp_test_options(CP_WORK_NONE, sample_rate));
}

CpDuet* cp_duet_new(const CpScore* first, const CpScore* second, int sample_rate) {
  return cp_duet_new_with(first, second, cp_test_options(CP_WORK_NONE, sample_rate));
}

void cp_duet_free(CpDuet* duet) {
  cp_engine_free(duet->engine);
  cp_repertoire_unfollow(&duet->repertoire);
  free(duet->strokes);
  free(duet);
}

/// The place of the note that a stroke stands for: the next of its key, if that comes soon, or else
/// the one nearest to the clock.
static double find_place(const CpDuet* duet, int channel, int key) {
  const CpScore* const score = duet->wholes[duet->tick.piece];
  const bool is_drum = channel == DRUMS;
  const CpNote* const notes = is_drum ? score->drum_notes : score->notes;
  double from = duet->reached_quarter;
  for (size_t i = duet->n_strokes; i-- > 0 && !(duet->strokes[i].quarter < from);) {
    from += duet->strokes[i].key == key && duet->strokes[i].channel == channel ? 1e-6 : 0;
  }
  double nearest = INFINITY;
  for (size_t i = 0; i < (is_drum ? score->n_drum_notes : score->n_notes); ++i) {
    const CpNote* const note = &notes[i];
    if (note->part == 0 || note->pitch != key || score->parts[note->part].channel != channel) {
      continue;
    }
    if (note->quarter >= from && note->quarter <= from + SOON_QUARTERS &&
        fabs(note->quarter - duet->tick.quarter) < 2 * SOON_QUARTERS) {
      return note->quarter;
    }
    if (fabs(note->quarter - duet->tick.quarter) < fabs(nearest - duet->tick.quarter)) {
      nearest = note->quarter;
    }
  }
  return isfinite(nearest) ? nearest : NAN;
}

static void note_stroke(CpDuet* duet, const CpMidiMessage* message) {
  const int channel = message->midi[0] % 16;
  const bool is_click = channel == DRUMS && !duet->rolling && duet->reached_quarter == 0;
  const double quarter = is_click ? NAN : find_place(duet, channel, message->midi[1]);
  duet->reached_quarter = isnan(quarter) ? duet->reached_quarter : quarter;
  CP_ADD(duet->strokes, duet->n_strokes,
         (CpStroke){(double)message->frame / duet->sample_rate, quarter, channel, message->midi[1],
                    message->midi[2], INFINITY});
}

static void note_release(CpDuet* duet, const CpMidiMessage* message) {
  CpStroke* stroke = &duet->strokes[duet->n_strokes - 1];
  while (stroke->key != message->midi[1] || stroke->channel != message->midi[0] % 16) {
    --stroke;
  }
  stroke->end_s = (double)message->frame / duet->sample_rate;
}

/// Takes the messages before `frame` from the front of a block that began at `start`.
static void receive(CpDuet* duet, CpMidiBuffer* block, uint64_t start, uint64_t frame) {
  for (; block->count > 0 && start + block->messages->frame < frame; --block->count) {
    CpMidiMessage message = *block->messages++;
    message.frame += start;
    assert_in_range(message.frame, duet->message_frame, frame - 1);
    duet->message_frame = message.frame;
    CpSynthChannel* const channel = &duet->channels[message.midi[0] % 16];
    const int kind = message.midi[0] & 0xF0;
    assert_int_equal(message.n_midi, kind == CP_MESSAGE_PROGRAM ? 2 : 3);
    if (kind == 0x80 || kind == 0x90) {
      assert_int_equal(channel->keys[message.midi[1]], kind == 0x80);
      channel->keys[message.midi[1]] = kind == 0x90;
    } else if (kind == CP_MESSAGE_CONTROLLER) {
      channel->controllers[message.midi[1]] = message.midi[2];
    } else if (kind == CP_MESSAGE_PROGRAM) {
      channel->program = message.midi[1];
    }
    if (kind == 0x90) {
      note_stroke(duet, &message);
    } else if (kind == 0x80) {
      note_release(duet, &message);
    }
    if (duet->listener) {
      duet->listener(duet->context, &message);
    }
  }
}

static void note_transport(CpDuet* duet, const CpClockEvent* event) {
  cp_transcribe(duet->transport, event);
  assert_int_equal(duet->rolling, event->kind == CP_CLOCK_STOP);
  duet->rolling = event->kind == CP_CLOCK_START || event->kind == CP_CLOCK_CONTINUE;
}

void cp_duet_advance(CpDuet* duet, uint64_t frame) {
  cp_duet_hear(duet, NULL, frame - duet->frame);
}

void cp_duet_hear(CpDuet* duet, const float* samples, uint64_t n_frames) {
  const uint64_t start = duet->frame;
  const uint64_t frame = start + n_frames;
  CpMidiBuffer notes = {duet->messages, .capacity = CP_DUET_MESSAGES};
  CpBlock block = {sizeof block, (uint32_t)n_frames, .audio_in = samples,
                   .midi_out[CP_OUTPUT_ACCOMPANIMENT] = &notes};
  cp_engine_process(duet->engine, &block);
  for (const CpEvent* event = NULL; (event = cp_subscription_next(duet->clock));) {
    assert_in_range(event->frame, duet->frame, frame - 1);
    duet->frame = event->frame;
    receive(duet, &notes, start, event->frame);
    if (event->clock.kind == CP_CLOCK_TICK) {
      assert_true(duet->rolling);
      duet->tick = event->clock;
    } else if (event->clock.n_midi > 0) {
      note_transport(duet, &event->clock);
    }
  }
  receive(duet, &notes, start, frame);
  assert_int_equal(notes.count, 0);
  duet->frame = frame;
  CpEngineStatus status = {.size = sizeof status};
  assert_int_equal(cp_engine_status(duet->engine, &status, NULL), CP_OK);
  assert_true(!status.is_held || n_frames == 0 || cp_duet_is_silent(duet));
}

bool cp_duet_is_silent(const CpDuet* duet) {
  bool is_silent = true;
  for (const CpSynthChannel* channel = duet->channels; channel < duet->channels + 16; ++channel) {
    is_silent &= !memchr(channel->keys, true, sizeof channel->keys) &&
                 channel->controllers[CP_SUSTAIN_PEDAL] == 0;
  }
  return is_silent;
}

const CpStroke* cp_duet_find(const CpDuet* duet, int key, double from_s) {
  for (size_t i = 0; i < duet->n_strokes; ++i) {
    if (duet->strokes[i].key == key && duet->strokes[i].seconds >= from_s) {
      return &duet->strokes[i];
    }
  }
  return NULL;
}
