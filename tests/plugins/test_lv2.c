// The LV2 plugin under lilv, with the example's synthetic minuet.
#include "tests/plugins/lv2_host.h"
#include "tests/scratch.h"
#include "tests/support/testing.h"

#include <dlfcn.h>
#include <sndfile.h>
#include <sys/param.h>

#define MINUET CP_SOURCE_DIR "/examples/minuet"

enum {
  N_FRAMES = 6 * CP_LV2_RATE, // Into the fourth bar
  NO_SCORE = -1,
  WAITING = 0,
  FOLLOWING = 1,
};

static float take[N_FRAMES];

static int read_take(void** state) {
  SNDFILE* const file = sf_open(MINUET ".ogg", SFM_READ, &(SF_INFO){0});
  return sf_read_float(file, take, N_FRAMES) != N_FRAMES || sf_close(file) ||
         cp_scratch_enter(state);
}

static CpLv2Host* open_minuet(void) {
  CpLv2Host* const host = cp_lv2_host_new();
  cp_lv2_set_file(host, "score", MINUET ".mid");
  return host;
}

static void rest(CpLv2Host* host, double seconds) {
  for (int i = 0; i < seconds * 100; ++i) {
    cp_lv2_run_block(host, NULL, CP_LV2_RATE / 100);
  }
}

static void play(CpLv2Host* host, size_t block_frames) {
  for (size_t frame = 0; frame < N_FRAMES; frame += block_frames) {
    cp_lv2_run_block(host, take + frame, MIN(block_frames, N_FRAMES - frame));
  }
}

static int n_sent(const CpLv2Host* host, const char* port, int first_byte) {
  return host->n_sent[cp_lv2_port(host, port)][first_byte];
}

static void expect_at(CpLv2Host* host, int state, int bar) {
  CP_ASSERT_NEAR(*cp_lv2_control(host, "state"), state, 0);
  CP_ASSERT_NEAR(*cp_lv2_control(host, "bar"), bar, 0);
}

static void it_follows_at_any_block_size_and_in_a_bounce(void** state) {
  (void)state;
  static const size_t sizes[] = {7, 512, 2000, CP_LV2_MAX_BLOCK};
  for (size_t i = 0; i < CP_COUNT(sizes); ++i) {
    CpLv2Host* const host = open_minuet();
    cp_lv2_set_file(host, "cues", MINUET ".cues");
    *cp_lv2_control(host, "freewheel") = sizes[i] == CP_LV2_MAX_BLOCK;
    play(host, sizes[i]);
    expect_at(host, FOLLOWING, 4);
    CP_ASSERT_NEAR(*cp_lv2_control(host, "tempo"), 126, 20);
    CP_ASSERT_NEAR(*cp_lv2_control(host, "confidence"), 1, 0.2);
    assert_in_range(n_sent(host, "clock", 0xF8), 8 * 24, 12 * 24);
    assert_int_equal(n_sent(host, "cues", 0xC1), 1);
    CP_ASSERT_NEAR(host->peak, 0, 0);
    cp_lv2_host_free(host);
  }
}

static int ticks_of_a_bounce(CpLv2Host* host) {
  const int n_before = n_sent(host, "clock", 0xF8);
  *cp_lv2_control(host, "freewheel") = 1;
  play(host, 1024);
  expect_at(host, FOLLOWING, 4);
  *cp_lv2_control(host, "freewheel") = 0;
  return n_sent(host, "clock", 0xF8) - n_before;
}

static void a_bounce_is_the_same_during_a_load_and_after_playing(void** state) {
  (void)state;
  CpLv2Host* const host = open_minuet();
  host->is_worker_busy = true;
  rest(host, 0.05);
  expect_at(host, NO_SCORE, 0);
  const int n_ticks = ticks_of_a_bounce(host);
  host->is_worker_busy = false;
  rest(host, 0.05);
  expect_at(host, WAITING, 1);
  play(host, 512);
  assert_int_equal(ticks_of_a_bounce(host), n_ticks);
  cp_lv2_host_free(host);
}

static void two_instances_keep_apart_and_one_takes_midi(void** state) {
  (void)state;
  CpLv2Host* const listening = open_minuet();
  CpLv2Host* const keyboard = open_minuet();
  *cp_lv2_control(keyboard, "go_to") = 9;
  *cp_lv2_control(listening, "go_to") = 99; // There is no such bar
  rest(keyboard, 0.1);
  play(listening, 512);
  expect_at(listening, FOLLOWING, 4);
  expect_at(keyboard, WAITING, 9);

  *cp_lv2_control(keyboard, "go_to") = 0;
  static const int first_bar[] = {74, 67, 69, 71, 72, 74};
  for (size_t i = 0; i < CP_COUNT(first_bar); ++i) {
    for (int k = 0; i == 0 && k < 3; ++k) {
      cp_lv2_play(keyboard, 5, (int[]){55, 59, 62}[k], 80);
    }
    cp_lv2_play(keyboard, 5, first_bar[i], 80);
    rest(keyboard, i == 0 ? 0.48 : 0.24);
    cp_lv2_play(keyboard, 0, first_bar[i], 0);
  }
  expect_at(keyboard, FOLLOWING, 2);
  cp_lv2_host_free(listening);
  cp_lv2_host_free(keyboard);
}

/// The first part waits four quarters, in which the second holds a note.
static void write_duet(void) {
  cp_write_text(
      "duet.xml",
      "<score-partwise><part-list><score-part id='a'/><score-part id='b'/></part-list>"
      "<part id='a'><measure number='1'><attributes><divisions>1</divisions></attributes>"
      "<note><rest/><duration>4</duration></note></measure><measure number='2'>"
      "<note><pitch><step>G</step><octave>4</octave></pitch><duration>4</duration></note></"
      "measure></part>"
      "<part id='b'><measure number='1'><attributes><divisions>1</divisions></attributes>"
      "<note><pitch><step>C</step><octave>3</octave></pitch><duration>4</duration></note></measure>"
      "</part></score-partwise>");
}

static void a_project_keeps_the_score_and_part_and_automation_starts_and_holds(void** state) {
  (void)state;
  write_duet();
  char path[PATH_MAX];
  CpLv2Host* const first = cp_lv2_host_new();
  cp_lv2_set_file(first, "score", realpath("duet.xml", path));
  *cp_lv2_control(first, "part") = 1;
  rest(first, 0.05);
  CpLv2Host* const host = cp_lv2_host_new();
  cp_lv2_copy_state(first, host, "project");
  cp_lv2_host_free(first);

  rest(host, 0.1);
  *cp_lv2_control(host, "start") = 1;
  rest(host, 0.5);
  assert_int_equal(n_sent(host, "accompaniment", 0x91), 1);
  assert_true(host->peak > 0.01);
  *cp_lv2_control(host, "hold") = 1;
  rest(host, 0.05);
  assert_int_equal(n_sent(host, "accompaniment", 0x81), 1);
  assert_int_equal(n_sent(host, "clock", 0xFC), 1);
  cp_lv2_host_free(host);
}

static void a_start_that_glides_up_as_a_bounce_begins_starts_once(void** state) {
  (void)state;
  write_duet();
  char path[PATH_MAX];
  CpLv2Host* const host = cp_lv2_host_new();
  cp_lv2_set_file(host, "score", realpath("duet.xml", path));
  *cp_lv2_control(host, "part") = *cp_lv2_control(host, "freewheel") = 1;
  for (int i = 1; i <= 5; ++i) {
    *cp_lv2_control(host, "start") = 0.2F * (float)i;
    rest(host, 0.2);
    assert_int_equal(n_sent(host, "accompaniment", 0x91), 1);
  }
  cp_lv2_host_free(host);
}

static void a_bad_score_is_reported_stops_the_clock_and_plays_silence(void** state) {
  (void)state;
  CpLv2Host* const host = open_minuet();
  play(host, 512);
  cp_lv2_set_file(host, "score", "/nowhere/lost.mxl");
  play(host, 512);
  expect_at(host, NO_SCORE, 0);
  CP_ASSERT_CONTAINS(host->message, "lost.mxl: No such file");
  CP_ASSERT_CONTAINS(cp_lv2_log, "lost.mxl: No such file");
  assert_int_equal(n_sent(host, "clock", 0xFC), 1);
  CP_ASSERT_NEAR(host->peak, 0, 0);
  cp_lv2_host_free(host);
}

static void it_leaves_nothing_loaded(void** state) {
  (void)state;
  CpLv2Host* const host = open_minuet();
  rest(host, 0.1);
  void* const library = dlopen("libcollaparte.so.0", RTLD_LAZY | RTLD_NOLOAD);
  assert_true(library && dlclose(library) == 0);
  cp_lv2_host_free(host);
  assert_null(dlopen("libcollaparte.so.0", RTLD_LAZY | RTLD_NOLOAD));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_leaves_nothing_loaded),
      cmocka_unit_test(it_follows_at_any_block_size_and_in_a_bounce),
      cmocka_unit_test(a_bounce_is_the_same_during_a_load_and_after_playing),
      cmocka_unit_test(two_instances_keep_apart_and_one_takes_midi),
      cmocka_unit_test(a_project_keeps_the_score_and_part_and_automation_starts_and_holds),
      cmocka_unit_test(a_start_that_glides_up_as_a_bounce_begins_starts_once),
      cmocka_unit_test(a_bad_score_is_reported_stops_the_clock_and_plays_silence),
  };
  return cmocka_run_group_tests(tests, read_take, cp_scratch_leave);
}
