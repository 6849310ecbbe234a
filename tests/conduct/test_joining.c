// What the follower finds out, by ear: the soloist's key, pulse and release, and a provisional
// start.
#include "tests/conduct/room.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

enum {
  QUARTERS = 16,
  BASS = 36,
  FLUTE = 73,
  ORGAN = 19,
};

static const CpRoom HEADPHONES = {.leak_db = -INFINITY, .device.kind = CP_DEVICE_CPU};

static CpScore* score;
static CpDuet* duet;
static CpPerformance take;

static void begin(CpSketch* sketch) {
  score = cp_sketch_load(sketch);
  cp_sketch_clear(sketch);
  duet = cp_room_duet(score, HEADPHONES);
  take = (CpPerformance){duet->repertoire.solos[0], .random = cp_random(1), .seconds = 0.5};
}

/// A tune at 120, over an organ's bass note on each quarter.
static int set_up(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_enter(&sketch, 0, "C5:1 E5 D5 G5 F5 A5 E5 B4 C5 F5 D5 A5 G5 E5 B4 D5");
  sketch.channel = 1;
  cp_sketch_message(&sketch, 0, CP_MESSAGE_PROGRAM, ORGAN, 0);
  for (int quarter = 0; quarter < QUARTERS; ++quarter) {
    cp_sketch_note(&sketch, quarter, 1, BASS);
  }
  begin(&sketch);
  return 0;
}

static int tear_down(void** state) {
  (void)state;
  cp_performance_clear(&take);
  cp_duet_free(duet);
  cp_score_free(score);
  return 0;
}

static void play_moved(double from_quarter, double to_quarter, int semitones) {
  const size_t first = take.n_notes;
  cp_perform(&take, from_quarter, to_quarter, (CpPace){.bpm = 120});
  for (size_t i = first; i < take.n_notes; ++i) {
    take.notes[i].pitch += semitones;
  }
}

static void sound_take(CpRoom room) {
  cp_perform_rest(&take, 2);
  const CpSound sound = cp_room_render(&take, FLUTE, room);
  cp_room_play(duet, &sound, room);
  free(sound.samples);
}

static void joins_in_the_soloist_s_key_and_keeps_it(void** state) {
  (void)state;
  play_moved(0, QUARTERS, -10); // A tone up, in a lower octave
  cp_perform_rest(&take, 1);
  play_moved(0, QUARTERS, 0);
  sound_take(HEADPHONES);
  assert_in_range(duet->n_strokes, QUARTERS + 1, 2 * QUARTERS);
  assert_true(duet->strokes[0].seconds < 3.5);
  for (size_t i = 0; i < duet->n_strokes; ++i) {
    assert_int_equal(duet->strokes[i].key, BASS + 2);
  }
}

static void hears_the_last_note_end_through_its_own_chord(void** state) {
  (void)state;
  play_moved(0, QUARTERS, 0);
  const double release_s = take.seconds = take.notes[take.n_notes - 1].end_s += 1.5;
  sound_take((CpRoom){.device.kind = CP_DEVICE_CPU});
  CP_ASSERT_NEAR(duet->strokes[duet->n_strokes - 1].end_s, release_s + 0.2, 0.2);
}

static void is_within_10_ms_of_a_metronome_after_four_beats(void** state) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    tear_down(state);
    CpSketch sketch = {.bpm = 110, .beats = 4};
    cp_sketch_invent(&sketch, 0, QUARTERS, false, seed);
    sketch.channel = 1;
    for (int eighth = 0; eighth < 2 * QUARTERS - 4; ++eighth) {
      cp_sketch_note(&sketch, eighth / 2.0, 0.5, BASS);
    }
    begin(&sketch);
    const double bpm = 85 + 15 * seed;
    cp_perform(&take, 0, QUARTERS, (CpPace){.bpm = bpm});
    const CpSound sound = cp_sound_render(
        &take, (CpTone){CP_ROOM_RATE, .instrument = seed % 2 ? CP_STRUCK : CP_SUSTAINED});
    cp_room_play(duet, &sound, HEADPHONES);
    free(sound.samples);
    assert_int_equal(duet->n_strokes, 2 * QUARTERS - 4);
    for (size_t eighth = 9; eighth < duet->n_strokes; ++eighth) {
      CP_ASSERT_NEAR(duet->strokes[eighth].seconds, 0.5 + (double)eighth * 30 / bpm, 0.01);
    }
  }
}

static size_t count_cues(double to_quarter) {
  const CpCue cues[] = {{.quarter = 0, .data = ""}, {.quarter = 0.5, .data = ""}};
  CpEngineOptions options = cp_test_options(CP_WORK_OFFLINE, CP_ROOM_RATE);
  options.cues = cues;
  options.n_cues = 2;
  cp_duet_free(duet);
  duet = cp_duet_new_with(score, NULL, options);
  CpSubscription* const fired = cp_test_subscribe(duet->engine, CP_EVENT_CUE, 8);
  take.score = duet->repertoire.solos[0];
  play_moved(0, to_quarter, 0);
  sound_take(HEADPHONES);
  size_t count = 0;
  while (cp_subscription_next(fired)) {
    count += 1;
  }
  return count;
}

static void fires_no_later_cue_on_one_note(void** state) {
  (void)state;
  assert_int_equal(count_cues(1), 1);
}

static void fires_it_once_the_start_is_borne_out(void** state) {
  (void)state;
  assert_int_equal(count_cues(6), 2);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
  const struct CMUnitTest tests[] = {
      TEST(joins_in_the_soloist_s_key_and_keeps_it),
      TEST(hears_the_last_note_end_through_its_own_chord),
      TEST(is_within_10_ms_of_a_metronome_after_four_beats),
      TEST(fires_no_later_cue_on_one_note),
      TEST(fires_it_once_the_start_is_borne_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
