// The clock when the player changes piece.
#include "collaparte/conductor.h"
#include "tests/conduct/transcript.h"
#include "tests/harness.h"
#include "tests/support/sketch.h"

enum {
  RATE = 44100,
  HOP_FRAMES = 570,
};

typedef struct {
  CpConductor* conductor;
  uint64_t frame;
  CpTranscript transport;
  CpClockEvent beat; ///< The latest
} Stand;

static void receive(Stand* stand, const CpClockEvent* event) {
  cp_transcribe(stand->transport, event);
  if (event->kind == CP_CLOCK_BEAT) {
    stand->beat = *event;
  }
}

/// Plays even quarters at 120 a minute.
static void play(Stand* stand, size_t piece, CpState state, double from_quarter,
                 double to_quarter) {
  const double hop_quarters = 2.0 * HOP_FRAMES / RATE;
  for (int hop = 0; hop * hop_quarters < to_quarter - from_quarter; ++hop) {
    stand->frame += HOP_FRAMES;
    for (CpClockEvent event; cp_conductor_advance(stand->conductor, stand->frame, &event);) {
      receive(stand, &event);
    }
    const double quarter = from_quarter + hop * hop_quarters;
    cp_conductor_hear(stand->conductor, &(CpEstimate){.frame = stand->frame,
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
  Stand stand = {0};
  const CpConductorOptions options = {RATE, CP_DEFAULT_SMOOTHNESS};
  assert_int_equal(cp_conductor_new_repertoire((const CpScore* const*)scores, 2, &options,
                                               &stand.conductor, NULL),
                   CP_OK);
  play(&stand, 0, CP_FOLLOWING, 0, 7.7);
  play(&stand, 1, CP_SEARCHING, 7.7, 8);
  assert_string_equal(stand.transport, "start");

  play(&stand, 1, CP_FOLLOWING, 8, 19.5);
  assert_string_equal(stand.transport, "start stop 32 continue");
  CP_ASSERT_NEAR(cp_conductor_phase(stand.conductor).quarter, 19.5, 0.1);
  assert_int_equal(stand.beat.bar, 7);
  assert_int_equal(stand.beat.beat, 2);

  play(&stand, 0, CP_FOLLOWING, 0, 5.5);
  assert_string_equal(stand.transport, "start stop 32 continue stop start");
  assert_int_equal(stand.beat.bar, 2);
  assert_int_equal(stand.beat.beat, 2);

  cp_conductor_free(stand.conductor);
  cp_score_free(scores[0]);
  cp_score_free(scores[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_stops_and_rejoins_even_at_the_same_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
