#include "tests/conduct/duet.h"

#include "tests/support/require.h"
#include "tests/support/testing.h"

#include <string.h>

CpDuet* cp_duet_new(const CpScore* first, const CpScore* second, int sample_rate) {
  static const bool followed[CP_DUET_PARTS] = {true};
  CpDuet* const duet = cp_allocate(1, sizeof *duet);
  *duet = (CpDuet){sample_rate, .wholes = {first, second}};
  const size_t count = second ? 2 : 1;
  for (size_t i = 0; i < count; ++i) {
    assert_in_range(duet->wholes[i]->n_parts, 1, CP_DUET_PARTS);
    assert_int_equal(cp_score_select(duet->wholes[i], (int[]){0}, 1, &duet->solos[i], NULL), CP_OK);
  }
  const CpConductorOptions options = {sample_rate, CP_DEFAULT_SMOOTHNESS};
  assert_int_equal(cp_conductor_new_repertoire((const CpScore* const*)duet->solos, count, &options,
                                               &duet->conductor, NULL),
                   CP_OK);
  cp_conductor_accompany(duet->conductor, duet->wholes);
  const CpAccompaniment pieces[] = {{first, followed}, {second, followed}};
  assert_int_equal(
      cp_accompanist_new(pieces, count, &(CpAccompanistOptions){0}, &duet->accompanist, NULL),
      CP_OK);
  return duet;
}

void cp_duet_free(CpDuet* duet) {
  cp_conductor_free(duet->conductor);
  cp_accompanist_free(duet->accompanist);
  for (size_t i = 0; i < CP_DUET_PIECES; ++i) {
    cp_score_free(duet->solos[i]);
  }
  free(duet->strokes);
  free(duet);
}

static void note_stroke(CpDuet* duet, const CpMidiMessage* message) {
  const CpClockEvent* const tick = &duet->tick;
  const double part =
      ((double)message->frame - tick->exact_frame) / (tick->next_frame - tick->exact_frame);
  CP_ADD(
      duet->strokes, duet->n_strokes,
      (CpStroke){(double)message->frame / duet->sample_rate,
                 duet->rolling ? tick->quarter + part * (tick->next_quarter - tick->quarter) : NAN,
                 message->midi[0] % 16, message->midi[1]});
}

static void receive(CpDuet* duet, uint64_t frame) {
  for (CpMidiMessage message; cp_accompanist_advance(duet->accompanist, frame, &message);) {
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
  for (CpClockEvent event; cp_conductor_advance(duet->conductor, frame, &event);) {
    assert_in_range(event.frame, duet->frame, frame - 1);
    duet->frame = event.frame;
    receive(duet, event.frame);
    cp_accompanist_hear(duet->accompanist, &event);
    if (event.kind == CP_CLOCK_TICK) {
      assert_true(duet->rolling);
      duet->tick = event;
    } else if (event.n_midi > 0) {
      note_transport(duet, &event);
    }
  }
  receive(duet, frame);
  duet->frame = frame;
  for (int i = 0; i < 16 && !duet->rolling; ++i) {
    assert_null(memchr(duet->channels[i].keys, true, sizeof duet->channels[i].keys));
    assert_int_equal(duet->channels[i].controllers[CP_SUSTAIN_PEDAL], 0);
  }
}

const CpStroke* cp_duet_find(const CpDuet* duet, int key, double from_s) {
  for (size_t i = 0; i < duet->n_strokes; ++i) {
    if (duet->strokes[i].key == key && duet->strokes[i].seconds >= from_s) {
      return &duet->strokes[i];
    }
  }
  return NULL;
}
