// `live --timebase`: what the transport publishes, and how a real Hydrogen plays to it.
#include "jack_client/bbt.h"
#include "tests/jack_client/fixture.h"
#include "tests/jack_client/hydrogen.h"

#include <lo/lo.h>
#include <sys/wait.h>

enum {
  RATE = 48000,
  PERIOD = 256,
  BEATS = 4,
  N_QUARTERS = 24,
  AGAIN_QUARTER = 10, // The third beat of bar 3
};

static CpPassage passages[3];
static pid_t hydrogen;

/// The player keeps time, drops to a slower tempo at once, and then speeds up.
static int make_files(void** state) {
  if (cp_scratch_enter(state)) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120, .beats = BEATS};
  cp_sketch_enter(&sketch, 0,
                  "C3+E4:0.5 G4 C5 G4 A3+E5 C5 A4 E4  F3+A4 C5 F5 C5 G3+D5 B4 G4 D4 "
                  "E3+G4 B4 E5 B4 A3+C#5 A4 E4 G4  D3+F4 A4 D5 F5 Bb3+G5 D5 Bb4 G4 "
                  "F3+Ab4 C5 F5 Eb5 G3+B4 D5 F4 G4  C3+Eb4 G4 C5 Eb5 G3+D5 B4 C3+C5:1");
  cp_sketch_write(&sketch, "score.mid");
  CpScore* const score = cp_sketch_load(&sketch);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, 0, 8, (CpPace){.bpm = 120});
  cp_perform(&take, 8, 14, (CpPace){.bpm = 100});
  cp_perform(&take, 14, N_QUARTERS, (CpPace){.bpm = 100, .end_bpm = 140});
  cp_perform_rest(&take, 0.5);
  memcpy(passages, take.passages, sizeof passages);
  CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = RATE});
  cp_sound_add_noise(&sound, -70, 1);
  cp_sound_write(&sound, "take.wav");
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
  cp_fixture_write_take("again.wav", "score.mid", AGAIN_QUARTER, 16, (CpPace){.bpm = 120}, 0);
  return 0;
}

/// The server goes first, since Hydrogen can hang a synchronous one as it leaves.
static int close_all(void** state) {
  const int result = cp_fixture_close(state);
  if (hydrogen) {
    kill(hydrogen, SIGKILL);
    waitpid(hydrogen, NULL, 0);
    hydrogen = 0;
  }
  return result;
}

static double played_s(double quarter) {
  const CpPassage* passage = passages;
  while (quarter >= passage->to_quarter) {
    ++passage;
  }
  return cp_passage_seconds(passage, quarter);
}

static double quarter_of(const CpMessage* cycle) {
  return (cycle->numbers[0] - 1) * BEATS + cycle->numbers[1] - 1;
}

/// Once the tempo has changed, Hydrogen 1.2.0-beta relocates in every cycle, and so strikes again
/// in each that begins within its own tick (a 48th of a quarter) of a note. Those count as one.
static const CpMessage* next_hit(const CpMessage* previous) {
  const CpMessage* hit = cp_log_next(cp_log, previous, "hit");
  while (hit && previous && strcmp(previous->name, "hit") == 0 &&
         hit->frame - previous->frame < RATE / 40) {
    hit = cp_log_next(cp_log, hit, "hit");
  }
  return hit;
}

static bool is_loud(const CpMessage* hit) {
  return hit->numbers[0] > 0.35;
}

/// From each cycle to the next, the place moves by just the tempo that was published.
static void check_cycles(void) {
  const CpMessage* cycle = cp_log_next(cp_log, NULL, "rolling");
  assert_true(quarter_of(cycle) == 0);
  for (const CpMessage* next = NULL; (next = cp_log_next(cp_log, cycle, "rolling")); cycle = next) {
    assert_true(next->numbers[1] >= 1 && next->numbers[1] < BEATS + 1);
    CP_ASSERT_NEAR(quarter_of(next) - quarter_of(cycle), cycle->numbers[2] / 60 * PERIOD / RATE,
                   1.0 / 1920);
  }
  CP_ASSERT_NEAR(quarter_of(cycle), N_QUARTERS, 0.1);
  assert_true(cp_log_last(cp_log, "stopped") > cycle);
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/// Nobody can foresee a first note, so the first hit is late, and is left out of the figures.
static void measure_hits(void) {
  double errors_ms[N_QUARTERS];
  const CpMessage* hit = NULL;
  for (int quarter = 0; quarter < N_QUARTERS; ++quarter) {
    hit = next_hit(hit);
    assert_non_null(hit);
    // The rig's player has no capture latency, but a hit has yet to reach the speakers.
    const double heard_s =
        (double)(hit->frame + cp_graph_speaker_latency_frames(cp_rig.listener.client)) / RATE;
    errors_ms[quarter] = 1000 * fabs(heard_s - played_s(quarter));
    assert_int_equal(is_loud(hit), quarter % BEATS == 0);
  }
  assert_null(next_hit(hit));
  qsort(errors_ms + 1, N_QUARTERS - 1, sizeof *errors_ms, compare);
  print_message("Hydrogen against the player: first hit %.0f ms, then median %.1f, worst %.1f\n",
                errors_ms[0], errors_ms[N_QUARTERS / 2], errors_ms[N_QUARTERS - 1]);
  assert_true(errors_ms[N_QUARTERS / 2] < 30);
  assert_true(errors_ms[N_QUARTERS - 1] < 150);
}

static void hydrogen_plays_on_the_players_beats(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  hydrogen = cp_hydrogen_start(&cp_rig);
  cp_rig_launch(&cp_rig, CP_LIVE("score.mid", "--timebase"));
  cp_rig_play(&cp_rig, "take.wav", 0);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  check_cycles();
  measure_hits();
}

static void hydrogen_joins_within_a_bar_and_is_stopped_on_exit(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  hydrogen = cp_hydrogen_start(&cp_rig);
  cp_rig_launch(&cp_rig,
                CP_LIVE("score.mid", "--timebase", "--control", cp_fixture_control_port()));
  cp_rig_play(&cp_rig, "take.wav", 1.2);
  cp_fixture_send("/collaparte/goto", "i", 3, LO_ARGS_END);
  cp_rig_play(&cp_rig, "again.wav", 0.1);
  cp_fixture_await_saying("waiting at bar 3");
  cp_rig_play(&cp_rig, NULL, 3.2);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);

  const CpMessage* const joined = cp_log_last(cp_log, "continue");
  const double from_quarter = cp_log_last(cp_log, "song-position")->numbers[0] / 4;
  CP_ASSERT_NEAR(quarter_of(cp_log_next(cp_log, joined, "rolling")), from_quarter, 1e-9);
  int quarter = (int)ceil(from_quarter);
  for (const CpMessage* hit = joined; (hit = next_hit(hit)); ++quarter) {
    assert_int_equal(is_loud(hit), quarter % BEATS == 0);
  }
  assert_in_range(quarter, 15, 17);
  assert_true(cp_log_last(cp_log, "rolling")->frame >= cp_rig.signal_frame);
  assert_int_equal(jack_transport_query(cp_rig.listener.client, NULL), JackTransportStopped);
}

static void publish_nothing(jack_transport_state_t state, jack_nframes_t n_frames,
                            jack_position_t* position, int is_new, void* data) {
  (void)state, (void)n_frames, (void)position, (void)is_new, (void)data;
}

static void does_not_unseat_a_master_and_says_when_it_is_unseated(void** state) {
  (void)state;
  cp_fixture_open(RATE, PERIOD);
  jack_client_t* const other = cp_rig.listener.client;
  assert_int_equal(jack_set_timebase_callback(other, true, publish_nothing, NULL), 0);
  cp_rig_launch(&cp_rig, CP_LIVE("score.mid", "--timebase"));
  assert_int_equal(cp_rig_end(&cp_rig, 0), 1);
  CP_ASSERT_CONTAINS(cp_fixture_said(), "another JACK client is the timebase master");

  assert_int_equal(jack_release_timebase(other), 0);
  cp_rig_launch(&cp_rig, CP_LIVE("score.mid", "--timebase"));
  cp_rig_play(&cp_rig, "take.wav", 1);
  assert_null(strstr(cp_fixture_said(), "has made itself"));
  assert_int_equal(jack_set_timebase_callback(other, false, publish_nothing, NULL), 0);
  cp_fixture_await_saying("has made itself the timebase master");
}

static void expect_place(CpBarCounter* counter, double quarter, int bar, int beat, int tick) {
  jack_position_t at = {0};
  cp_bbt_describe(counter, quarter, 60, CP_BPM_IN_QUARTERS, &at);
  assert_int_equal(at.bar, bar);
  assert_int_equal(at.beat, beat);
  assert_int_equal(at.tick, tick);
}

static void counts_bars_as_a_sequencer_does(void** state) {
  (void)state;
  // A pickup, a bar split by a repeat sign, a cadenza of two bars' length, and 6/8.
  const CpBar bars[] = {{0, 3, 0, 4, 4, 0},
                        {1, 0, 1, 4, 4, 1},
                        {4, 3, 1, 4, 4, 2},
                        {5, 0, 2, 4, 4, 3},
                        {13, 0, 1, 6, 8, 4}};
  const CpScore score = {
      .bars = bars, .n_bars = CP_COUNT(bars), .tempos = &(CpTempo){.bpm = 60}, .n_tempos = 1};
  CpBarCounter counter = {.score = &score};
  expect_place(&counter, 0, 1, 4, 0);
  expect_place(&counter, 1 - 1e-4, 1, 4, 1919);
  expect_place(&counter, 1 - 1e-9, 2, 1, 0);
  expect_place(&counter, 4.5, 2, 4, 960);
  expect_place(&counter, 10, 4, 2, 0);
  expect_place(&counter, 15.75, 5, 6, 960);
  expect_place(&counter, 16, 6, 1, 0);
  expect_place(&counter, 2, 2, 2, 0);
  assert_int_equal(cp_bbt_frame(&score, 1, RATE), 4 * RATE);

  jack_position_t at = {0};
  cp_bbt_describe(&counter, 14, 60, CP_BPM_IN_BEATS, &at);
  assert_true(at.beats_per_bar == 6 && at.beat_type == 8 && at.beats_per_minute == 120);
  cp_bbt_describe(&counter, 6, 900, CP_BPM_IN_QUARTERS, &at);
  assert_true(at.bar_start_tick == 8 * at.ticks_per_beat && at.beats_per_minute == 400);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_bars_as_a_sequencer_does),
      cmocka_unit_test_teardown(hydrogen_plays_on_the_players_beats, close_all),
      cmocka_unit_test_teardown(hydrogen_joins_within_a_bar_and_is_stopped_on_exit, close_all),
      CP_FIXTURE_TEST(does_not_unseat_a_master_and_says_when_it_is_unseated),
  };
  return cmocka_run_group_tests(tests, make_files, cp_scratch_leave);
}
