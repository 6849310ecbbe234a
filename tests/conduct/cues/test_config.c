// From a settings file and a command line to CpOptions.
#include "cli/commands.h"
#include "tests/scratch.h"

#include <sys/stat.h>

static CpOptions options;
static CpError error;

/// Runs `line` with the settings in gig/a.ini.
static CpStatus parse(const char* line, const char* settings) {
  static char text[256];
  static char* words[32];
  (void)mkdir("gig", 0700);
  cp_write_text("gig/a.ini", settings);
  snprintf(text, sizeof text, "%s --config gig/a.ini", line);
  int count = 0;
  for (char* rest = text; rest;) {
    words[count++] = strsep(&rest, " ");
  }
  words[count] = NULL;
  return cp_options_parse(cp_command_find(words[0]), count, words, &options, &error);
}

static const char CONCERT[] = "\uFEFF; The sonata\r\n"
                              "[Replay of the sonata]\r\n"
                              "score\u00A0=\u00A0sonata.mid\r\n"
                              "audio: /takes/1.wav\r\n"
                              "  Tempo=96 ; slower than written\r\n"
                              "\tfollow = Violin #2  # not the first\r\n"
                              "follow = \"a ; b\" ; quoted\r\n"
                              "--timebase = Yes\r\n"
                              "count_in = yes\r\n"
                              "osc = [::1]:9000\r\n"
                              "channel = 2\r\n"
                              "cues = show.cues\r\n"
                              "[ Replay ]\r\n"
                              "tempo = 80";

static void a_concert_is_one_option(void** state) {
  (void)state;
  assert_int_equal(parse("live", CONCERT), CP_OK);
  assert_int_equal(options.n_scores, 1);
  assert_string_equal(options.score_paths[0], "gig/sonata.mid");
  assert_null(options.audio_path);
  CP_ASSERT_NEAR(options.tempo.bpm, 96, 0);
  assert_int_equal(options.follow.count, 2);
  assert_string_equal(options.follow.items[0], "Violin #2");
  assert_string_equal(options.follow.items[1], "a ; b");
  assert_true(options.timebase);
  assert_int_equal(options.count_in_bars, 1);
  assert_string_equal(options.osc.items[0], "[::1]:9000");
  assert_string_equal(options.cues_path, "gig/show.cues");
}

static void the_same_file_serves_replay(void** state) {
  (void)state;
  assert_int_equal(parse("replay", CONCERT), CP_OK);
  assert_string_equal(options.audio_path, "/takes/1.wav");
  CP_ASSERT_NEAR(options.tempo.bpm, 80, 0);
  assert_int_equal(options.channel, 2);
  assert_false(options.timebase);
  assert_int_equal(options.osc.count, 0);

  assert_int_equal(parse("replay --realtime 2.wav", CONCERT), CP_OK);
  assert_string_equal(options.score_paths[0], "gig/sonata.mid");
  assert_string_equal(options.audio_path, "2.wav");
  assert_int_equal(options.osc.count, 1);
}

static void the_command_line_wins(void** state) {
  (void)state;
  assert_int_equal(parse("live --tempo 60 --follow 1 --count-in 2 b.mid --no-timebase", CONCERT),
                   CP_OK);
  assert_int_equal(options.n_scores, 1);
  assert_string_equal(options.score_paths[0], "b.mid");
  CP_ASSERT_NEAR(options.tempo.bpm, 60, 0);
  assert_int_equal(options.follow.count, 1);
  assert_int_equal(options.count_in_bars, 2);
  assert_false(options.timebase);

  assert_int_equal(parse("live s --connect mic", "input = take.wav"), CP_OK);
  assert_null(options.audio_path);
  assert_int_equal(parse("live s --input take.wav", "connect = mic"), CP_OK);
  assert_int_equal(options.connect.count, 0);
}

static void no_path_is_cut(void** state) {
  (void)state;
  static char settings[4000] = "record = /";
  memset(strchr(settings, '\0'), 'a', 3000);
  assert_int_equal(parse("live s", settings), CP_OK);
  assert_int_equal(strlen(options.record_path), 3001);
}

static void the_text_alone_says_where_a_comment_starts(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"score = Air ; Bach.mid", "gig/Air ; Bach.mid"},
      {"score = Op. 2 ; No.1 # a.m4a ; or b.mid", "gig/Op. 2 ; No.1 # a.m4a"},
      {"score = air.mid ; not gigue.mid", "gig/air.mid"},
      {"score = pieces ; all of them", "gig/pieces"},
      {"score = No #2", "gig/No #2"},
  };
  for (size_t i = 0; i < 2 * CP_COUNT(cases); ++i) {
    const char* const line = cases[i / 2][0];
    if (i % 2) { // Now with a file that has the whole value for its name
      char path[64];
      snprintf(path, sizeof path, "gig/%s", line + strlen("score = "));
      cp_write_text(path, "");
    }
    assert_int_equal(parse("live", line), CP_OK);
    assert_string_equal(options.score_paths[0], cases[i / 2][1]);
  }
  assert_int_equal(parse("live s", "record = takes ; like first.wav"), CP_OK);
  assert_string_equal(options.record_path, "gig/takes");
}

static void mistakes_are_explained_with_their_line(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"\ntmepo = 96", "gig/a.ini:2: there is no setting 'tmepo'; did you mean 'tempo'?"},
      {"[replay]\nclockto = a", "did you mean 'clock-to'?"},
      {"config = b.ini", "there is no setting 'config'"},
      {"xylophone = 1", "an option that --help lists"},
      {"tempo = 96\ntempo = 97", "a.ini:2: tempo is already set on line 1"},
      {"tempo = fast", "a.ini:1: --tempo takes a number"},
      {"timebase = maybe", "yes or no"},
      {"from = ; later", "from needs a value"},
      {"timebase\ntempo = fast", "a.ini:1: expected NAME = VALUE"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    assert_int_equal(parse("live s", cases[i][0]), CP_ERR_FORMAT);
    CP_ASSERT_CONTAINS(error.message, cases[i][1]);
  }
  assert_int_equal(parse("live", "tempo = 96"), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "SCORE is missing");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_concert_is_one_option),
      cmocka_unit_test(the_same_file_serves_replay),
      cmocka_unit_test(the_command_line_wins),
      cmocka_unit_test(no_path_is_cut),
      cmocka_unit_test(the_text_alone_says_where_a_comment_starts),
      cmocka_unit_test(mistakes_are_explained_with_their_line),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
