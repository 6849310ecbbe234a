// The accompanist's messages: their frames, what is chased, and that nothing hangs.
#include "tests/conduct/duet.h"
#include "tests/support/random.h"
#include "tests/support/sketch.h"
#include "tests/support/testing.h"

#include <string.h>

enum {
  RATE = 44100,
  VOLUME = 7,
  EXPRESSION = 11,
  DRUMS = 9,
};

/// At 120, with the soloist's one note far off.
static CpSketch begin(void) {
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_note(&sketch, 1000, 1, 100);
  sketch.channel = 1;
  return sketch;
}

static CpScore* end(CpSketch* sketch) {
  CpScore* const score = cp_sketch_load(sketch);
  cp_sketch_clear(sketch);
  return score;
}

static void run(CpDuet* duet, double seconds) {
  cp_duet_advance(duet, duet->frame + (uint64_t)(seconds * RATE));
}

static void start_at(CpDuet* duet, size_t piece, double quarter) {
  cp_test_locate(duet->engine, piece, quarter);
  cp_test_start(duet->engine, 0, 0);
  run(duet, 0.02);
}

static void puts_notes_between_ticks_on_their_frames_whatever_the_period(void** state) {
  (void)state;
  CpSketch sketch = begin();
  for (int i = 0; i < 50; ++i) {
    cp_sketch_note(&sketch, i * 77 / 480.0, 0.1, 30 + i);
  }
  CpScore* const score = end(&sketch);
  for (uint64_t period = 1; period < 10000; period *= 19) {
    CpDuet* const duet = cp_duet_new(score, NULL, RATE);
    cp_test_start(duet->engine, 0, 0);
    while (duet->frame < 5ULL * RATE) {
      cp_duet_advance(duet, duet->frame + period);
    }
    assert_int_equal(duet->n_strokes, 50);
    for (int i = 0; i < 50; ++i) {
      CP_ASSERT_NEAR(duet->strokes[i].seconds, 0.001 + i * 77 / 960.0, 1.0 / RATE);
    }
    cp_duet_free(duet);
  }
  cp_score_free(score);
}

static void chases_settings_and_held_notes_forwards_backwards_and_across_pieces(void** state) {
  (void)state;
  CpSketch sketch = begin();
  cp_sketch_message(&sketch, 0, CP_MESSAGE_PROGRAM, 48, 0);
  cp_sketch_message(&sketch, 300, CP_MESSAGE_PROGRAM, 19, 0);
  cp_sketch_message(&sketch, 200, CP_MESSAGE_CONTROLLER, EXPRESSION, 20);
  cp_sketch_message(&sketch, 399, CP_MESSAGE_CONTROLLER, CP_SUSTAIN_PEDAL, 127);
  cp_sketch_note(&sketch, 1, 500, 36);
  for (int quarter = 0; quarter < 500; ++quarter) {
    cp_sketch_note(&sketch, quarter, 1, 60 + quarter % 12);
    cp_sketch_message(&sketch, quarter, CP_MESSAGE_CONTROLLER, VOLUME, (uint8_t)(quarter / 4));
  }
  CpScore* const first = end(&sketch);
  sketch = begin();
  cp_sketch_note(&sketch, 0, 1, 50);
  CpScore* const second = end(&sketch);
  CpDuet* const duet = cp_duet_new(first, second, RATE);
  const CpSynthChannel* const channel = &duet->channels[1];

  start_at(duet, 0, 400);
  assert_int_equal(channel->program, 19);
  assert_int_equal(channel->controllers[VOLUME], 100);
  assert_int_equal(channel->controllers[EXPRESSION], 20);
  assert_int_equal(channel->controllers[CP_SUSTAIN_PEDAL], 127);
  assert_int_equal(duet->n_strokes, 2);
  assert_true(channel->keys[36] && channel->keys[60 + 400 % 12]);

  start_at(duet, 0, 100);
  assert_int_equal(channel->program, 48);
  assert_int_equal(channel->controllers[VOLUME], 25);
  assert_int_equal(channel->controllers[EXPRESSION], 127);
  assert_int_equal(channel->controllers[CP_SUSTAIN_PEDAL], 0);

  start_at(duet, 1, 0);
  assert_int_equal(channel->program, 0);
  assert_int_equal(channel->controllers[VOLUME], 100);
  assert_true(channel->keys[50] && !channel->keys[36]);
  cp_duet_free(duet);
  cp_score_free(first);
  cp_score_free(second);
}

static void transposes_all_but_drums_and_leaves_out_the_soloist(void** state) {
  (void)state;
  CpSketch sketch = begin();
  cp_sketch_enter(&sketch, 0, "C4+A8");
  cp_sketch_message(&sketch, 0, 0xD0, 33, 0); // Pressure, which has one data byte
  sketch.channel = DRUMS;
  cp_sketch_note(&sketch, 0, 1, 38);
  sketch.channel = 0;
  cp_sketch_note(&sketch, 0, 1, 70);
  CpScore* const score = end(&sketch);
  CpAccompanist* accompanist = NULL;
  assert_int_equal(cp_accompanist_new(&(CpAccompaniment){score, (bool[]){true, false, false}}, 1,
                                      &(CpAccompanistOptions){.transpose = 12 + 11}, &accompanist,
                                      NULL),
                   CP_OK);
  cp_accompanist_hear(accompanist, &(CpClockEvent){.kind = CP_CLOCK_START});
  cp_accompanist_hear(accompanist, &(CpClockEvent){.next_quarter = 0.04, .next_frame = 100});
  uint8_t got[20];
  size_t size = 0;
  for (CpMidiMessage message; size < 16 && cp_accompanist_advance(accompanist, 100, &message);) {
    memcpy(got + size, message.midi, message.n_midi);
    size += message.n_midi;
  }
  const uint8_t expected[] = {0xC1, 0, 0xC9, 0, 0xD1, 33, 0x91, 71, 80, 0x99, 38, 80};
  assert_int_equal(size, sizeof expected);
  assert_memory_equal(got, expected, size);
  cp_accompanist_free(accompanist);
  cp_score_free(score);
}

// The loop that accompanist.h shows, with no cp_accompanist_join().
static void keeps_to_the_clock_when_it_is_not_joined(void** state) {
  (void)state;
  CpSketch sketch = begin();
  cp_sketch_enter(&sketch, 0, "C4:1 D4 E4 F4");
  CpScore* const score = end(&sketch);
  CpScore* solo = NULL;
  CpConductor* conductor = NULL;
  CpAccompanist* accompanist = NULL;
  assert_int_equal(cp_score_select(score, (int[]){0}, 1, &solo, NULL), CP_OK);
  assert_int_equal(cp_conductor_new(solo, &(CpConductorOptions){RATE, 0}, &conductor, NULL), CP_OK);
  assert_int_equal(cp_accompanist_new(&(CpAccompaniment){score, (bool[]){true, false}}, 1,
                                      &(CpAccompanistOptions){0}, &accompanist, NULL),
                   CP_OK);
  cp_conductor_accompany(conductor, &(const CpScore*){score});
  cp_conductor_start(conductor, 0, 0);
  int n_strokes = 0;
  for (CpClockEvent event; cp_conductor_advance(conductor, 3ULL * RATE, &event);) {
    assert_int_not_equal(event.kind, CP_CLOCK_NEWS);
    for (CpMidiMessage message; cp_accompanist_advance(accompanist, event.frame, &message);) {
      if (message.midi[0] == 0x91) {
        CP_ASSERT_NEAR((double)message.frame / RATE, 0.001 + 0.5 * n_strokes, 1.0 / RATE);
        n_strokes += 1;
      }
    }
    cp_accompanist_hear(accompanist, &event);
  }
  assert_int_equal(n_strokes, 4);
  cp_accompanist_free(accompanist);
  cp_conductor_free(conductor);
  cp_score_free(solo);
  cp_score_free(score);
}

/// Few keys, so that notes overlap, and pedals that are never lifted.
static CpScore* scribble(CpRandom* random) {
  CpSketch sketch = {.bpm = 60 + cp_random_below(random, 140), .beats = 3};
  for (int i = 0; i < 200; ++i) {
    sketch.channel = i < 20 ? 0 : (int[]){1, 2, DRUMS}[i % 3];
    const double quarter = 32 * cp_random_uniform(random);
    cp_sketch_note(&sketch, quarter, 0.01 + cp_random_below(random, 5) * 0.7, 60 + i % 4);
    if (i % 10 == 0) {
      cp_sketch_message(&sketch, quarter, CP_MESSAGE_CONTROLLER, CP_SUSTAIN_PEDAL, 127);
    }
  }
  return end(&sketch);
}

static void command(CpDuet* duet, CpRandom* random) {
  const int choice = cp_random_below(random, 100);
  if (choice < 2) {
    cp_test_start(duet->engine, choice, 300 * cp_random_uniform(random));
  } else if (choice == 2) {
    cp_test_command(duet->engine, CP_COMMAND_HOLD);
  } else if (choice == 3) {
    cp_test_locate(duet->engine, (size_t)cp_random_below(random, 3),
                   40 * cp_random_uniform(random) - 2);
  } else if (choice < 12) {
    cp_test_command(duet->engine, CP_COMMAND_RESUME);
  }
}

/// Mostly the same note or the next, and sometimes anything.
static void wander(const CpDuet* duet, CpRandom* random, CpEstimate* estimate) {
  const int choice = cp_random_below(random, 60);
  estimate->onset_age_s += (double)(duet->frame - estimate->frame) / RATE;
  estimate->frame = duet->frame;
  estimate->piece = choice == 0 ? (size_t)cp_random_below(random, 2) : estimate->piece;
  if (choice < 8) {
    const CpScore* const solo = duet->repertoire.solos[estimate->piece];
    const double from = choice < 2 ? 32 * cp_random_uniform(random) : estimate->next_quarter;
    const size_t note = cp_score_find_note(solo, from) % solo->n_notes;
    estimate->state = choice == 2 ? (CpState)cp_random_below(random, 5) : CP_FOLLOWING;
    estimate->quarter = estimate->onset_quarter = solo->notes[note].quarter;
    const size_t next = cp_score_find_note(solo, estimate->quarter + 0.01);
    estimate->next_quarter = next < solo->n_notes ? solo->notes[next].quarter : solo->end_quarter;
    estimate->onset_age_s = 0.1 * cp_random_uniform(random);
    estimate->bpm = 30 + 300 * cp_random_uniform(random);
    estimate->confidence = cp_random_uniform(random);
  }
}

// The duet checks every message, and the silence in every hold.
static void nothing_hangs_whatever_it_hears_and_is_told(void** state) {
  (void)state;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CpRandom random = cp_random(seed);
    CpScore* const first = scribble(&random);
    CpScore* const second = scribble(&random);
    CpDuet* const duet = cp_duet_new(first, second, RATE);
    CpEstimate estimate = {.bpm = 100};
    for (int step = 0; step < 1000; ++step) {
      wander(duet, &random, &estimate);
      cp_engine_hear(duet->engine, &estimate);
      command(duet, &random);
      command(duet, &random);
      cp_duet_advance(duet, duet->frame + 1 + (uint64_t)cp_random_below(&random, 4096));
    }
    cp_test_command(duet->engine, CP_COMMAND_FINISH);
    cp_test_start(duet->engine, 1, 0);
    const size_t n_strokes = duet->n_strokes;
    cp_duet_advance(duet, duet->frame + 1);
    assert_false(duet->rolling);
    assert_true(cp_duet_is_silent(duet));
    run(duet, 10);
    assert_true(n_strokes > 50);
    assert_int_equal(duet->n_strokes, n_strokes);
    cp_duet_free(duet);
    cp_score_free(first);
    cp_score_free(second);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(puts_notes_between_ticks_on_their_frames_whatever_the_period),
      cmocka_unit_test(chases_settings_and_held_notes_forwards_backwards_and_across_pieces),
      cmocka_unit_test(transposes_all_but_drums_and_leaves_out_the_soloist),
      cmocka_unit_test(keeps_to_the_clock_when_it_is_not_joined),
      cmocka_unit_test(nothing_hangs_whatever_it_hears_and_is_told),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
