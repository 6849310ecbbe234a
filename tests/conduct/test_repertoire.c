// The clock when the player changes piece.
#include "tests/conduct/transcript.h"
#include "tests/harness.h"
#include "tests/support/engine.h"
#include "tests/support/sketch.h"

enum {
  RATE = 44100,
  HOP_FRAMES = 570,
};

typedef struct {
  CpEngine* engine;
  CpSubscription* clock;
  CpPhase phase;
  uint64_t frame;
  CpTranscript transport;
  CpClockEvent beat; ///< The latest
} Receiver;

static void receive(Receiver* receiver, const CpClockEvent* event) {
  cp_transcribe(receiver->transport, event);
  if (event->kind == CP_CLOCK_BEAT) {
    receiver->beat = *event;
  }
}

/// Plays even quarters at 120 a minute.
static void play(Receiver* receiver, size_t piece, CpState state, double from_quarter,
                 double to_quarter) {
  const double hop_quarters = 2.0 * HOP_FRAMES / RATE;
  for (int hop = 0; hop * hop_quarters < to_quarter - from_quarter; ++hop) {
    receiver->frame += HOP_FRAMES;
    receiver->phase = cp_test_process(receiver->engine, NULL, HOP_FRAMES).phase;
    for (const CpEvent* event = NULL; (event = cp_subscription_next(receiver->clock));) {
      receive(receiver, &event->clock);
    }
    const double quarter = from_quarter + hop * hop_quarters;
    cp_engine_hear(receiver->engine, &(CpEstimate){.frame = receiver->frame,
                                                   .state = state,
                                                   .piece = piece,
                                                   .quarter = quarter,
                                                   .bpm = 120,
                                                   .confidence = 1,
                                                   .onset_quarter = floor(quarter),
                                                   .onset_age_s = fmod(quarter, 1) / 2,
                                                   .next_quarter = floor(quarter) + 1});
  }
}

static CpScore* even_score(int beats, int n_quarters) {
  CpSketch sketch = {.bpm = 120, .beats = beats};
  for (int i = 0; i < n_quarters; ++i) {
    cp_sketch_note(&sketch, i, 1, 60);
  }
  CpScore* const score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return score;
}

static void it_stops_and_rejoins_even_at_the_same_place(void** state) {
  (void)state;
  CpScore* const scores[] = {even_score(4, 12), even_score(3, 40)};
  const CpRepertoire repertoire = {(const CpScore**)scores, .count = 2};
  Receiver receiver = {.engine = cp_test_engine(&repertoire, cp_test_options(CP_WORK_NONE, RATE))};
  receiver.clock = cp_test_subscribe(receiver.engine, CP_EVENT_CLOCK, 64);
  play(&receiver, 0, CP_FOLLOWING, 0, 7.7);
  play(&receiver, 1, CP_SEARCHING, 7.7, 8);
  assert_string_equal(receiver.transport, "start");

  play(&receiver, 1, CP_FOLLOWING, 8, 19.5);
  assert_string_equal(receiver.transport, "start stop 32 continue");
  CP_ASSERT_NEAR(receiver.phase.quarter, 19.5, 0.1);
  assert_int_equal(receiver.beat.bar, 7);
  assert_int_equal(receiver.beat.beat, 2);

  play(&receiver, 0, CP_FOLLOWING, 0, 5.5);
  assert_string_equal(receiver.transport, "start stop 32 continue stop start");
  assert_int_equal(receiver.beat.bar, 2);
  assert_int_equal(receiver.beat.beat, 2);

  cp_engine_free(receiver.engine);
  cp_score_free(scores[0]);
  cp_score_free(scores[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_stops_and_rejoins_even_at_the_same_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
