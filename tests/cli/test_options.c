// From words to CpOptions.
#include "cli/commands.h"
#include "collaparte/follower.h"
#include "tests/harness.h"

#include <stdio.h>

static CpOptions options;
static CpError error;

static CpStatus parse(const char* line) {
  static char text[2048];
  static char* words[256];
  memset((void*)words, 0, sizeof words);
  int count = 0;
  snprintf(text, sizeof text, "%s", line);
  for (char* rest = text; rest;) {
    words[count++] = strsep(&rest, " ");
  }
  return cp_options_parse(cp_command_find(words[0]), count, words, &options, &error);
}

static void defaults(void** state) {
  (void)state;
  assert_int_equal(parse("live s.mid"), CP_OK);
  assert_string_equal(options.score_paths[0], "s.mid");
  assert_null(options.audio_path);
  assert_int_equal(options.device.kind, CP_DEVICE_AUTO);
  assert_null(options.from);
  CP_ASSERT_NEAR(options.smoothness, 0.5, 0);
  assert_string_equal(options.client_name, "collaparte");
}

static void every_option_reaches_its_field(void** state) {
  (void)state;
  assert_int_equal(parse("live --device gpu:2 --channel=3 --tuning 415.3 s.mid --transpose -2 "
                         "--tempo 72 --from 0 --smoothness 1 --osc a:1 --osc b:2 --input in.wav "
                         "--name me --connect mic --clock-to drums --offset -12.5"),
                   CP_OK);
  assert_int_equal(options.device.kind, CP_DEVICE_GPU);
  assert_int_equal(options.device.index, 2);
  assert_int_equal(options.channel, 3);
  CP_ASSERT_NEAR(options.tuning_hz, 415.3, 1e-12);
  assert_int_equal(options.transpose, -2);
  CP_ASSERT_NEAR(options.tempo.bpm, 72, 0);
  assert_string_equal(options.from, "0");
  CP_ASSERT_NEAR(options.smoothness, 1, 0);
  assert_int_equal(options.osc.count, 2);
  assert_string_equal(options.osc.items[1], "b:2");
  assert_string_equal(options.audio_path, "in.wav");
  assert_string_equal(options.client_name, "me");
  assert_string_equal(options.connect.items[0], "mic");
  assert_string_equal(options.clock_to.items[0], "drums");
  CP_ASSERT_NEAR(options.offset_ms, -12.5, 0);

  assert_int_equal(parse("replay s.mid --realtime -- --odd.wav"), CP_OK);
  assert_true(options.realtime);
  assert_string_equal(options.audio_path, "--odd.wav");
}

static void a_count_may_be_left_out(void** state) {
  (void)state;
  assert_int_equal(parse("live --count-in 2.mid"), CP_OK);
  assert_int_equal(options.count_in_bars, 1);
  assert_string_equal(options.score_paths[0], "2.mid");
  assert_int_equal(parse("live --count-in 2 s.mid"), CP_OK);
  assert_int_equal(options.count_in_bars, 2);
  assert_int_equal(options.n_scores, 1);
}

static void the_last_of_several_operands_is_the_audio(void** state) {
  (void)state;
  assert_int_equal(parse("replay --beta 0 a --method remas b --memory 64 c"), CP_OK);
  assert_int_equal(options.n_scores, 2);
  assert_string_equal(options.score_paths[0], "a");
  assert_string_equal(options.score_paths[1], "b");
  assert_string_equal(options.audio_path, "c");
  assert_int_equal(options.method, CP_METHOD_REMAS);
  CP_ASSERT_NEAR(options.beta, 0, 0);
  assert_int_equal(options.memory_mib, 64);

  assert_int_equal(parse("live a b c"), CP_OK);
  assert_int_equal(options.n_scores, 3);
  assert_null(options.audio_path);
}

static void wrong_calls_are_explained(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"score", "SCORE is missing"},
      {"replay", "SCORE is missing"},
      {"replay --list l", "--list needs --out"},
      {"replay s a --out d", "--out needs --list"},
      {"replay s --list l --out d", "--list takes no SCORE"},
      {"replay --list l --out d --realtime", "or --realtime"},
      {"replay s a --method dtw", "lattice or remas, not 'dtw'"},
      {"replay s a --osc-style musescore", "needs --realtime"},
      {"score s t", "'t' is one argument too many"},
      {"devices s", "too many"},
      {"score s --tempo 60", "score has no option '--tempo'"},
      {"live s --folow=1", "no option '--folow=1'; did you mean --follow?"},
      {"live s -clock-to p", "did you mean --clock-to?"},
      {"score -xy s", "no option '-xy'"},
      {"score s --notes=1", "--notes takes no value"},
      {"live s --tempo", "--tempo needs a value"},
      {"live s --record --timebase", "--record needs a value before '--timebase'"},
      {"live s --tempo 0", "from 10 to 1000, not '0'"},
      {"live s --tempo nan", "not 'nan'"},
      {"live s --smoothness 0,5", "not '0,5'"},
      {"live s --smoothness=", "not ''"},
      {"live s --transpose 1.5", "whole number"},
      {"live s --device tpu", "auto, cpu, gpu or gpu:N"},
      {"live s --device gpu:", "not 'gpu:'"},
      {"live s --device gpu:-1", "not 'gpu:-1'"},
      {"replay --list l --out d --journal j", "cannot go with --list"},
      {"live s --accompany-to synth:in", "needs --follow"},
      {"replay s a --cues c", "--cues needs --realtime"},
      {"live s --channel 1", "--channel needs --input"},
      {"replay s a --osc h:1", "--osc needs --realtime"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    assert_int_equal(parse(cases[i][0]), CP_ERR_ARGUMENT);
    CP_ASSERT_CONTAINS(error.message, cases[i][1]);
  }
}

static void repeats_have_a_limit(void** state) {
  (void)state;
  char line[2048];
  char* end = stpcpy(line, "live s");
  for (int i = 0; i < CP_MAX_REPEATS; ++i) {
    end = stpcpy(end, " --connect p");
  }
  assert_int_equal(parse(line), CP_OK);
  stpcpy(end, " --connect p");
  assert_int_equal(parse(line), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "at most 64 times");
}

static void the_helps_examples_are_valid(void** state) {
  (void)state;
  for (size_t i = 0; cp_commands[i]; ++i) {
    const CpSubcommand* const command = cp_commands[i];
    for (const char* at = command->examples; *at; at = strchr(at, '\n') + 1) {
      char line[256];
      assert_int_equal(sscanf(at, " collaparte %255[^\n]", line), 1);
      char* redirection = strstr(line, " >");
      if (redirection) {
        *redirection = '\0';
      }
      assert_int_equal(parse(line), CP_OK);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(defaults),
      cmocka_unit_test(every_option_reaches_its_field),
      cmocka_unit_test(a_count_may_be_left_out),
      cmocka_unit_test(the_last_of_several_operands_is_the_audio),
      cmocka_unit_test(wrong_calls_are_explained),
      cmocka_unit_test(repeats_have_a_limit),
      cmocka_unit_test(the_helps_examples_are_valid),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
