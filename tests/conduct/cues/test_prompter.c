// The prompter, behind the real conductor and an ideal follower.
#include "collaparte/cues.h"
#include "tests/conduct/rehearsal.h"
#include "tests/harness.h"
#include "tests/support/sketch.h"

enum {
  BPM = 120,
  END = 64,
  MAX_CUES = 2 * END,
};

static const CpPace STEADY = {.bpm = BPM};

typedef struct {
  int count;
  double seconds; ///< Of the last time
} Tally;

/// What a receiver got. It fails the test if time goes back, or a key is struck or lifted twice.
typedef struct {
  CpPrompter* prompter;
  const CpCue* cues;
  size_t n_cues;
  size_t piece; ///< Of two that have the same notes: the one that is played
  Tally tallies[MAX_CUES];
  bool is_down[16][128];
  int n_down;
  uint64_t frame;
  double lifted_s;
  double tick_s[END * CP_TICKS_PER_QUARTER];
} Desk;

static CpScore* score;
static Desk desk;
static const uint16_t* states; ///< May be NULL
static bool reloads;           ///< Before every tick

static void receive(const CpCueEvent* event) {
  const double seconds = (double)event->frame / CP_REHEARSAL_RATE;
  assert_true(event->frame >= desk.frame);
  desk.frame = event->frame;
  if (event->data) {
    *(Tally*)event->data = (Tally){((const Tally*)event->data)->count + 1, seconds};
  }
  if (event->n_midi) {
    const bool is_on = (event->midi[0] & 0xF0) == 0x90;
    bool* const is_down = &desk.is_down[event->midi[0] & 0x0F][event->midi[1]];
    assert_int_not_equal(*is_down, is_on);
    *is_down = is_on;
    desk.n_down += is_on ? 1 : -1;
    desk.lifted_s = is_on ? desk.lifted_s : seconds;
  }
}

static void drain(uint64_t frame) {
  for (CpCueEvent event; cp_prompter_advance(desk.prompter, frame, &event);) {
    assert_true(event.frame < frame);
    receive(&event);
  }
}

static CpPrompter* new_prompter(const CpScore* piece) {
  CpPrompter* prompter = NULL;
  assert_int_equal(cp_prompter_new((const CpScore*[]){piece, piece}, 2, desk.cues, desk.n_cues,
                                   CP_REHEARSAL_RATE, &prompter, NULL),
                   CP_OK);
  if (states) {
    cp_prompter_set_states(prompter, states);
  }
  return prompter;
}

static void on_event(void* context, const CpClockEvent* event) {
  (void)context;
  drain(event->frame);
  desk.frame = event->frame;
  if (reloads && event->kind == CP_CLOCK_TICK) {
    CpPrompter* const old = desk.prompter;
    desk.prompter = new_prompter(score);
    cp_prompter_take_over(desk.prompter, old);
    cp_prompter_free(old);
  }
  CpClockEvent in_piece = *event;
  in_piece.piece = desk.piece;
  cp_prompter_hear(desk.prompter, &in_piece);
  if (event->kind == CP_CLOCK_TICK) {
    desk.tick_s[lround(event->quarter * CP_TICKS_PER_QUARTER)] =
        (double)event->frame / CP_REHEARSAL_RATE;
  }
  if (event->kind == CP_CLOCK_STOP) {
    drain(event->frame + 1);
    assert_int_equal(desk.n_down, 0);
  }
}

static void set_up_desk(const CpScore* piece, CpCue* cues, size_t n_cues) {
  cp_prompter_free(desk.prompter);
  desk = (Desk){.cues = cues, .n_cues = n_cues};
  for (size_t i = 0; i < n_cues; ++i) {
    cues[i].data = &desk.tallies[i];
  }
  desk.prompter = new_prompter(piece);
}

/// Returns what the clock's transport did.
static const char* play(CpPerformance* take, CpRehearsal rehearsal) {
  cp_perform_rest(take, 3);
  rehearsal.smoothness = CP_DEFAULT_SMOOTHNESS;
  rehearsal.on_event = on_event;
  const char* const transport = cp_rehearse(take, rehearsal)->transport;
  cp_performance_clear(take);
  assert_int_equal(desk.n_down, 0);
  return transport;
}

/// Plays passages, given as from, to and the seconds of silence before, and counts each cue.
static void check(CpCue* cues, size_t n_cues, const double (*passages)[3], size_t n_passages,
                  const char* counts) {
  set_up_desk(score, cues, n_cues);
  CpPerformance take = {.score = score};
  for (size_t i = 0; i < n_passages; ++i) {
    cp_perform_rest(&take, passages[i][2]);
    cp_perform(&take, passages[i][0], passages[i][1], STEADY);
  }
  play(&take, (CpRehearsal){0});
  char got[MAX_CUES + 1] = "";
  for (size_t i = 0; i < n_cues; ++i) {
    got[i] = (char)('0' + desk.tallies[i].count);
  }
  assert_string_equal(got, counts);
}

#define CHECK(cues, counts, ...)                                                                   \
  check(cues, CP_COUNT(cues), (const double[][3]){__VA_ARGS__},                                    \
        CP_COUNT(((const double[][3]){__VA_ARGS__})), counts)

static void cues_are_on_time_or_as_early_as_asked(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 20},
                  {.quarter = 20.01},
                  {.quarter = 20, .early.quarters = 2},
                  {.quarter = 20, .early.seconds = 1.25},
                  {.quarter = 24, .midi = {0x93, 60, 90}, .n_midi = 3, .length.quarters = 1.5}};
  CHECK(cues, "11111", {0, END, 1});
  CP_ASSERT_NEAR(desk.tallies[0].seconds, desk.tick_s[20 * 24], 0);
  CP_ASSERT_NEAR(desk.tallies[1].seconds - desk.tallies[0].seconds, 0.005, 3e-4);
  CP_ASSERT_NEAR(desk.tallies[2].seconds, desk.tick_s[18 * 24], 0);
  CP_ASSERT_NEAR(desk.tallies[3].seconds, 9.75, 0.04);
  CP_ASSERT_NEAR(desk.lifted_s, desk.tick_s[25 * 24 + 12], 1.5 / CP_REHEARSAL_RATE);
}

static void the_first_note_and_the_end_have_their_cues(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 0}, {.quarter = 0, .early.seconds = 5}, {.quarter = END}};
  CHECK(cues, "111", {0, END, 1});
}

static void a_pause_fires_nothing_twice(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 15.5}, {.quarter = 16}, {.quarter = 16.5}, {.quarter = 18}};
  CHECK(cues, "1111", {0, 16, 1}, {16, END, 4});
}

static void going_back_fires_again(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 11}, {.quarter = 12}, {.quarter = 15}, {.quarter = 20}};
  CHECK(cues, "1221", {0, 16, 1}, {12, END, 0});
}

static void a_jump_fires_where_it_lands_and_not_between(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 18},
                  {.quarter = 31.5},
                  {.quarter = 31, .early.quarters = 4},
                  {.quarter = 32},
                  {.quarter = 33, .early.quarters = 4}};
  CHECK(cues, "00011", {0, 16, 1}, {32, END, 0});
}

static void a_page_is_not_turned_twice(void** state) {
  (void)state;
  CpCue turn[] = {{.quarter = 32, .early.quarters = 12}};
  CHECK(turn, "1", {0, 28, 1}, {22, END, 0});
  CHECK(turn, "1", {0, 24, 1}, {32, END, 0});
  CHECK(turn, "2", {0, 28, 1}, {16, END, 0});
}

static void an_entry_off_the_grid_has_its_cue_and_those_of_its_rests(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = BPM, .beats = 4};
  cp_sketch_enter(&sketch, 0, "C4:4 D4 E4");
  cp_sketch_enter(&sketch, 13 + 1.0 / 3, "F4:0.16666667 G4:0.5 A4:1 B4 C5 D5");
  CpScore* const piece = cp_sketch_load(&sketch);
  CpCue cues[] = {{.quarter = 11}, {.quarter = 12}, {.quarter = 13 + 1.0 / 3}};
  set_up_desk(piece, cues, CP_COUNT(cues));
  CpPerformance take = {.score = piece};
  cp_perform(&take, piece->notes[3].quarter, 18, STEADY);
  assert_string_equal(play(&take, (CpRehearsal){0}), "54 continue stop");
  assert_int_equal(desk.tallies[0].count, 0);
  assert_int_equal(desk.tallies[1].count, 1);
  assert_int_equal(desk.tallies[2].count, 1);
  cp_score_free(piece);
  cp_sketch_clear(&sketch);
}

static void being_sent_back_begins_a_pass_however_near(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 15}, {.quarter = 15.5}};
  CHECK(cues, "11", {0, 16, 1});
  cp_prompter_locate(desk.prompter, 0, 15.5);
  CpPerformance take = {.score = score};
  cp_perform(&take, 15.5, 20, STEADY);
  play(&take, (CpRehearsal){0});
  assert_int_equal(desk.tallies[0].count, 1);
  assert_int_equal(desk.tallies[1].count, 2);
}

static void each_piece_has_its_own_cues(void** state) {
  (void)state;
  CpCue cues[] = {{.piece = 1, .quarter = 2}, {.piece = 0, .quarter = 2}};
  CHECK(cues, "01", {0, 4, 1});
  desk.piece = 1;
  CpPerformance take = {.score = score};
  cp_perform(&take, 0, 4, STEADY);
  play(&take, (CpRehearsal){0});
  assert_int_equal(desk.tallies[0].count, 1);
  assert_int_equal(desk.tallies[1].count, 1);
}

static void the_exit_ends_a_long_note(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 2, .midi = {0x90, 60, 90}, .n_midi = 3, .length.seconds = 100}};
  set_up_desk(score, cues, 1);
  CpPerformance take = {.score = score};
  cp_perform(&take, 0, END, STEADY);
  play(&take, (CpRehearsal){.finish_s = 5});
  CP_ASSERT_NEAR(desk.lifted_s, 5, 0.02);
}

/// Adds a passage to the fewest and most times that each half quarter's cue may fire. The clock
/// may run a little past a passage's end, and after a pause that counts for the next one.
static void expect(int from, int to, bool is_pause, int (*bounds)[2]) {
  const int overrun = 4;
  for (int i = 2 * from; i < 2 * to + overrun && i < MAX_CUES; ++i) {
    bounds[i][0] += i < 2 * to;
    bounds[i][1] += !is_pause || i >= 2 * from + overrun;
  }
}

static void random_performances_fire_each_cue_once_a_pass(void** state) {
  (void)state;
  for (unsigned seed = 0; seed < 50; ++seed) {
    CpRandom random = cp_random(seed);
    CpCue cues[MAX_CUES];
    for (int i = 0; i < MAX_CUES; ++i) { // Few keys, so that notes often strike one that sounds
      cues[i] = (CpCue){.quarter = i / 2.0,
                        .midi = {0x90, (uint8_t)cp_random_below(&random, 6), 64},
                        .n_midi = 3,
                        .length = {cp_random_below(&random, 5), cp_random_uniform(&random)}};
    }
    set_up_desk(score, cues, MAX_CUES);
    CpPerformance take = {.score = score};
    int bounds[MAX_CUES][2] = {0};
    for (int passage = 0, to = -END; passage < 6; ++passage) {
      const int leap = 4 + cp_random_below(&random, END - 12);
      const bool is_pause = abs(leap - to) < 6 && to < END - 8;
      const int from = is_pause ? to : abs(leap - to) < 6 ? 0 : leap;
      to = from + 4 + cp_random_below(&random, 5);
      cp_perform_rest(&take, cp_random_below(&random, 2) * 3 * cp_random_uniform(&random));
      cp_perform(&take, from, to,
                 (CpPace){.bpm = BPM * (0.9 + 0.2 * cp_random_uniform(&random)), .rubato = 0.1});
      expect(from, to, is_pause, bounds);
    }
    play(&take, (CpRehearsal){.lead_s = 0.05 * cp_random_uniform(&random), .jitter_s = 0.005});
    for (int i = 0; i < MAX_CUES; ++i) {
      if (desk.tallies[i].count < bounds[i][0] || desk.tallies[i].count > bounds[i][1]) {
        CP_FAIL_TEST("seed %u: the cue at %g fired %d times, not %d to %d", seed, i / 2.0,
                     desk.tallies[i].count, bounds[i][0], bounds[i][1]);
      }
    }
  }
}

static void the_last_of_each_state_is_caught_up_after_a_jump(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 0},  {.quarter = 20}, {.quarter = 24}, {.quarter = 22},
                  {.quarter = 26}, {.quarter = 40}, {.quarter = 60}};
  states = (const uint16_t[]){1, 1, 1, UINT16_MAX, 0, 2, 1};
  CHECK(cues, "1111111", {0, 30, 1}, {30, END, 4});
  CHECK(cues, "1011010", {0, 8, 1}, {40, 48, 0});
  assert_true(desk.tallies[2].seconds <= desk.tallies[5].seconds);
  CHECK(cues, "0011000", {32, 36, 1});
  CHECK(cues, "0011100", {24, 28, 1}); // No flash of the state that ends there
  CHECK(cues, "2111100", {0, 32, 1}, {8, 14, 0});
  states = NULL;
}

static void a_reload_neither_repeats_a_cue_nor_loses_one_nor_leaves_a_note(void** state) {
  (void)state;
  CpCue cues[] = {{.quarter = 0},
                  {.quarter = 8.01},
                  {.quarter = 12, .early.seconds = 1.25},
                  {.quarter = 14, .midi = {0x93, 60, 90}, .n_midi = 3, .length.quarters = 1.5},
                  {.quarter = 16.5},
                  {.quarter = 30},
                  {.quarter = 44}};
  reloads = true;
  CHECK(cues, "1111101", {0, 16, 1}, {16, 20, 4}, {40, 48, 0});
  CP_ASSERT_NEAR(desk.lifted_s - desk.tallies[3].seconds, 0.75, 0.05);
  CHECK(cues, "1222200", {0, 20, 1}, {4, 20, 0});
  reloads = false;
}

static void bad_cues_are_refused(void** state) {
  (void)state;
  const CpCue bad[] = {{.piece = 1},
                       {.quarter = NAN},
                       {.early.seconds = -1},
                       {.n_midi = 4},
                       {.midi = {0x90, 128, 1}, .n_midi = 3}};
  for (size_t i = 0; i < CP_COUNT(bad); ++i) {
    CpPrompter* prompter = NULL;
    assert_int_equal(
        cp_prompter_new((const CpScore*[]){score}, 1, &bad[i], 1, 48000, &prompter, NULL),
        CP_ERR_ARGUMENT);
  }
}

int main(void) {
  CpSketch sketch = {.bpm = BPM, .beats = 4};
  for (int i = 0; i < 2 * END; ++i) {
    cp_sketch_note(&sketch, i / 2.0, 0.5, 60 + i % 12);
  }
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cues_are_on_time_or_as_early_as_asked),
      cmocka_unit_test(the_first_note_and_the_end_have_their_cues),
      cmocka_unit_test(a_pause_fires_nothing_twice),
      cmocka_unit_test(going_back_fires_again),
      cmocka_unit_test(a_jump_fires_where_it_lands_and_not_between),
      cmocka_unit_test(a_page_is_not_turned_twice),
      cmocka_unit_test(an_entry_off_the_grid_has_its_cue_and_those_of_its_rests),
      cmocka_unit_test(being_sent_back_begins_a_pass_however_near),
      cmocka_unit_test(each_piece_has_its_own_cues),
      cmocka_unit_test(the_exit_ends_a_long_note),
      cmocka_unit_test(random_performances_fire_each_cue_once_a_pass),
      cmocka_unit_test(the_last_of_each_state_is_caught_up_after_a_jump),
      cmocka_unit_test(a_reload_neither_repeats_a_cue_nor_loses_one_nor_leaves_a_note),
      cmocka_unit_test(bad_cues_are_refused),
  };
  const int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
  cp_prompter_free(desk.prompter);
  cp_score_free(score);
  return n_failed;
}
