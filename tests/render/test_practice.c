// Loops, the starting note and the other commands for practice, given as words to an engine.
#include "base/midi.h"
#include "remote/practice.h"
#include "tests/harness.h"
#include "tests/support/engine.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"

#include <sys/param.h>

enum {
  RATE = 16000,
  MAX_MESSAGES = 1024,
  FIRST_BASS = 40, // The bass rises by a semitone a quarter, so a pitch names its place
};

static const CpScore* score;
static CpRepertoire duet = {&score, .count = 1};

static CpCommandHandler handler;
static CpMidiMessage strokes[MAX_MESSAGES];
static size_t n_strokes;
static int expression; ///< The latest on the player's channel
static uint64_t frame;

static int set_up(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_enter(&sketch, 0, "C5:1 E5 G5 F5  D5 B4 A4 C#5  E5 G#4 Bb4 C5  F5 A5 D5 G5");
  cp_sketch_message(&sketch, 2, CP_MESSAGE_CONTROLLER, CP_MIDI_EXPRESSION, 30);
  sketch.channel = 1;
  for (int quarter = 0; quarter < 16; ++quarter) {
    cp_sketch_note(&sketch, quarter, 1, FIRST_BASS + quarter);
  }
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return (int)cp_repertoire_follow(&duet, &(const char*){"1"}, 1, NULL);
}

static int tear_down(void** state) {
  (void)state;
  cp_repertoire_unfollow(&duet);
  cp_score_free((CpScore*)score);
  return 0;
}

static int open_engine(void** state) {
  (void)state;
  CpEngine* const engine = cp_test_engine(&duet, cp_test_options(CP_WORK_OFFLINE, RATE));
  handler = (CpCommandHandler){engine, &duet, .count_in_bars = 1};
  frame = n_strokes = 0;
  return 0;
}

static int close_engine(void** state) {
  (void)state;
  cp_engine_free(handler.engine);
  return 0;
}

static void say(CpVerb verb, const char* value, const char* expected) {
  CpError answer;
  assert_int_equal(cp_handle_command(&handler, verb, value, &answer), CP_OK);
  CP_ASSERT_CONTAINS(answer.message, expected);
}

static void hear(const float* samples, size_t n_frames) {
  for (size_t done = 0; done < n_frames;) {
    CpMidiMessage messages[MAX_MESSAGES];
    CpMidiBuffer buffer = {messages, .capacity = MAX_MESSAGES};
    CpBlock block = {sizeof block, (uint32_t)MIN(n_frames - done, 8192),
                     .audio_in = samples ? samples + done : NULL};
    block.midi_out[CP_OUTPUT_ACCOMPANIMENT] = &buffer;
    cp_engine_process(handler.engine, &block);
    for (size_t i = 0; i < buffer.count; ++i) {
      strokes[n_strokes] = messages[i];
      strokes[n_strokes].frame += frame;
      const uint8_t* const midi = messages[i].midi;
      n_strokes += cp_midi_starts_note(midi);
      expression =
          midi[0] == CP_MESSAGE_CONTROLLER && midi[1] == CP_MIDI_EXPRESSION ? midi[2] : expression;
    }
    frame += block.n_frames;
    done += block.n_frames;
  }
}

static void rest(double seconds) {
  hear(NULL, (size_t)(seconds * RATE));
}

static void play(double from_quarter, double to_quarter) {
  CpPerformance take = {.score = duet.solos[0], .random = cp_random(1)};
  cp_perform(&take, from_quarter, to_quarter, (CpPace){.bpm = 120});
  const CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = RATE});
  hear(sound.samples, sound.n_frames);
  free(sound.samples);
  cp_performance_clear(&take);
}

static double seconds_of(size_t stroke) {
  return (double)strokes[stroke].frame / RATE;
}

/// Each stroke so far as "." for a click, a bass note's quarter, or "k" and any other key.
static const char* struck(void) {
  static char text[1024];
  char* end = text;
  *end = '\0';
  for (size_t i = 0; i < n_strokes; ++i) {
    const int channel = cp_midi_channel(strokes[i].midi);
    const int key = strokes[i].midi[1];
    const size_t room = sizeof text - (size_t)(end - text);
    end += channel == CP_MIDI_DRUMS ? snprintf(end, room, ".")
           : channel == 1           ? snprintf(end, room, " %d", key - FIRST_BASS)
                                    : snprintf(end, room, " k%d", key);
  }
  return text;
}

static void a_loop_goes_round_with_a_count_and_nothing_of_the_next_bar(void** state) {
  (void)state;
  say(CP_VERB_LOOP, "2-3", "looping bars 2 to 3");
  for (int pass = 0; pass < 2; ++pass) {
    rest(pass ? 1.9 : 2.1);
    play(4, 12);
    rest(0.2);
  }
  say(CP_VERB_LOOP, "off", "no loop");
  rest(1.9);
  play(4, 14);
  CP_ASSERT_CONTAINS(struck(), ".... 4 5 6 7 8 9 10 11.... 4 5 6 7 8 9 10 11.");
  CP_ASSERT_CONTAINS(struck(), " 4 5 6 7 8 9 10 11 12 13");
}

static void a_loop_of_the_last_bar_goes_round(void** state) {
  (void)state;
  say(CP_VERB_LOOP, "4", "looping bar 4");
  rest(2.1);
  play(12, 16);
  rest(5);
  assert_string_equal(struck(), ".... 12 13 14 15....");
}

static void the_starting_note_comes_before_a_count_in_the_given_tempo(void** state) {
  (void)state;
  handler.gives_note = true;
  say(CP_VERB_GOTO, "2", "waiting at bar 2");
  say(CP_VERB_TEMPO, "80%", "96 quarters a minute");
  say(CP_VERB_START, "", "starting");
  play(4, 5); // The microphone hears the note
  rest(5);
  assert_string_equal(struck(), " k74....");
  assert_true(seconds_of(1) >= CP_STARTING_NOTE_S);
  CP_ASSERT_NEAR(seconds_of(4) - seconds_of(1), 3 * 60 / 96.0, 0.002);
  play(4, 8);
  CP_ASSERT_CONTAINS(struck(), ".... 4 5 6 7");
}

static void a_new_tempo_takes_over_the_count_and_the_lead_in(void** state) {
  (void)state;
  say(CP_VERB_LEAD_IN, "2", "2 bars");
  say(CP_VERB_GOTO, "3", "waiting at bar 3");
  say(CP_VERB_START, "", "starting");
  rest(0.7);
  say(CP_VERB_TEMPO, "50%", "60 quarters a minute");
  rest(5);
  say(CP_VERB_TEMPO, "150%", "180 quarters a minute");
  rest(4);
  assert_string_equal(struck(), ".... 0 1 2 3 4 5 6 7");
  for (size_t i = 2; i < 6; ++i) {
    CP_ASSERT_NEAR(seconds_of(i + 1) - seconds_of(i), 1, 0.01);
  }
  CP_ASSERT_NEAR(seconds_of(11) - seconds_of(8), 1, 0.01);
}

static void the_player_is_expected_at_the_tempo_that_was_counted(void** state) {
  (void)state;
  say(CP_VERB_TEMPO, "50%", "60 quarters a minute");
  say(CP_VERB_START, "", "starting");
  rest(4);
  play(0, 0.5);
  CpBlock block = {.size = sizeof block};
  cp_engine_process(handler.engine, &block);
  assert_int_equal(block.estimate.state, CP_FOLLOWING);
  CP_ASSERT_NEAR(block.estimate.bpm, 60, 5);
}

/// Learns a take of some quarters, with no follower.
static void rehearse(CpRehearsals* rehearsals, int n_quarters, double bpm) {
  for (int i = 0; i < n_quarters; ++i) {
    const CpEstimate estimate = {.state = CP_FOLLOWING,
                                 .bpm = bpm,
                                 .confidence = 1,
                                 .onset_quarter = i,
                                 .next_quarter = i + 1};
    cp_rehearsals_hear(rehearsals, &estimate, i * 60 / bpm);
  }
  cp_rehearsals_end_take(rehearsals);
}

static void a_start_has_the_tempo_of_the_last_whole_rehearsal(void** state) {
  CpRehearsals* rehearsals = NULL;
  assert_int_equal(cp_rehearsals_new(duet.solos[0], &rehearsals, NULL), CP_OK);
  rehearse(rehearsals, 16, 60);
  rehearse(rehearsals, 16, 90);
  rehearse(rehearsals, 2, 60); // Slow work on one spot
  duet.rehearsals = &rehearsals;
  open_engine(state);
  say(CP_VERB_START, "", "starting");
  rest(3);
  CP_ASSERT_NEAR(3 * 60 / (seconds_of(3) - seconds_of(0)), 88, 1);
  CpEngineStatus now = {.size = sizeof now};
  assert_int_equal(cp_engine_status(handler.engine, &now, NULL), CP_OK);
  CP_ASSERT_NEAR(now.tempo_scale, 88.0 / 120, 0.01);
  close_engine(state);
  duet.rehearsals = NULL;
  cp_rehearsals_free(rehearsals);
}

static void a_hold_cancels_the_count_that_waits_for_the_note(void** state) {
  (void)state;
  handler.gives_note = true;
  say(CP_VERB_START, "", "starting");
  rest(0.5);
  say(CP_VERB_HOLD, "", "holding");
  rest(3);
  play(0, 4);
  assert_string_equal(struck(), " k72");
}

static void a_lead_in_plays_the_bar_before(void** state) {
  (void)state;
  say(CP_VERB_LEAD_IN, "1", "1 bar");
  say(CP_VERB_GOTO, "3", "waiting at bar 3");
  say(CP_VERB_START, "", "starting");
  rest(5);
  assert_string_equal(struck(), ".... 4 5 6 7");
  play(8, 12);
  CP_ASSERT_CONTAINS(struck(), " 7 8 9 10 11");
}

static void the_guide_plays_the_players_notes_while_it_is_on(void** state) {
  (void)state;
  say(CP_VERB_GUIDE, "", "played too");
  play(0, 4);
  say(CP_VERB_GUIDE, "", "left to you");
  play(4, 8);
  static const char* const keys[] = {"k72", "k76", "k79", "k77"};
  for (size_t i = 0; i < CP_COUNT(keys); ++i) {
    CP_ASSERT_CONTAINS(struck(), keys[i]);
  }
  assert_null(strstr(struck(), "k71"));
  CP_ASSERT_CONTAINS(struck(), " 5 6 7");
}

static void the_starting_note_is_heard_after_the_guides_diminuendo(void** state) {
  (void)state;
  say(CP_VERB_GUIDE, "", "played too");
  play(0, 4);
  assert_int_equal(expression, 30);
  say(CP_VERB_NOTE, "", "");
  rest(0.5);
  assert_int_equal(expression, 127);
}

static void loops_are_read_as_people_write_them(void** state) {
  (void)state;
  static const char* const texts[] = {"2-3", "2 - 3", "2\u20133", "q4-q12", "2-q12"};
  for (size_t i = 0; i < CP_COUNT(texts); ++i) {
    CpLoop loop = {0};
    assert_int_equal(cp_find_loop(score, texts[i], &loop, NULL), CP_OK);
    assert_true(loop.from_quarter == 4 && loop.to_quarter == 12);
  }
}

static void wrong_values_change_nothing(void** state) {
  (void)state;
  static const struct {
    CpVerb verb;
    const char *value, *cause;
  } cases[] = {{CP_VERB_LOOP, "3-2", "a later one"},  {CP_VERB_LOOP, "2-9", "bar 9"},
               {CP_VERB_LOOP, "q20-q30", "later"},    {CP_VERB_TEMPO, "0%", "10% to 400%"},
               {CP_VERB_TEMPO, "nan", "10% to 400%"}, {CP_VERB_VOLUME, "-6", "sound is off"},
               {CP_VERB_GUIDE, "loud", "on or off"},  {CP_VERB_LEAD_IN, "1.5", "0 to 16"}};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpError answer;
    assert_int_not_equal(cp_handle_command(&handler, cases[i].verb, cases[i].value, &answer),
                         CP_OK);
    CP_ASSERT_CONTAINS(answer.message, cases[i].cause);
  }
  CpEngineStatus now = {.size = sizeof now};
  assert_int_equal(cp_engine_status(handler.engine, &now, NULL), CP_OK);
  assert_true(now.loop_to_quarter == 0 && now.located_quarter == 0 && now.tempo_scale == 1);
  assert_true(!now.has_guide && now.lead_in_bars == 0);
}

#define ENGINE_TEST(test) cmocka_unit_test_setup_teardown(test, open_engine, close_engine)

int main(void) {
  const struct CMUnitTest tests[] = {
      ENGINE_TEST(a_loop_goes_round_with_a_count_and_nothing_of_the_next_bar),
      ENGINE_TEST(a_loop_of_the_last_bar_goes_round),
      ENGINE_TEST(the_starting_note_comes_before_a_count_in_the_given_tempo),
      ENGINE_TEST(a_new_tempo_takes_over_the_count_and_the_lead_in),
      ENGINE_TEST(the_player_is_expected_at_the_tempo_that_was_counted),
      cmocka_unit_test(a_start_has_the_tempo_of_the_last_whole_rehearsal),
      ENGINE_TEST(a_hold_cancels_the_count_that_waits_for_the_note),
      ENGINE_TEST(a_lead_in_plays_the_bar_before),
      ENGINE_TEST(the_guide_plays_the_players_notes_while_it_is_on),
      ENGINE_TEST(the_starting_note_is_heard_after_the_guides_diminuendo),
      ENGINE_TEST(wrong_values_change_nothing),
      cmocka_unit_test(loops_are_read_as_people_write_them),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
