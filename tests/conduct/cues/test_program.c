// --follow, --from, --cues and --config, through the program.
#include "tests/cli/run.h"
#include "tests/scratch.h"
#include "tests/support/loopback.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"

#include <sys/socket.h>

/// A tune in part 1, which is played, under another in part 2, which is not.
static int write_duet(void** state) {
  const int failure = cp_scratch_enter(state);
  CpSketch sketch = {.bpm = 160, .beats = 2};
  cp_sketch_enter(&sketch, 0, "C4:1 E4 G4 B4 A4 F4");
  cp_sketch_write(&sketch, "solo.mid");
  CpScore* const solo = cp_sketch_load(&sketch);
  sketch.channel = 1;
  cp_sketch_enter(&sketch, 0, "F#5:0.5 G#5 A#5 C#6 F#5 G#5 A#5 C#6 F#5 G#5 A#5 C#6");
  cp_sketch_write(&sketch, "duet.mid");

  CpPerformance take = {.score = solo};
  cp_perform_rest(&take, 0.2);
  cp_perform(&take, 0, 6, (CpPace){.bpm = 160});
  CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = 16000});
  cp_sound_write(&sound, "take.wav");
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(solo);
  cp_sketch_clear(&sketch);
  return failure;
}

/// The rows without their last column, the clock, which behaves otherwise when it accompanies.
static char* replay(const char* arguments) {
  const CpRun run = cp_run(cp_format("replay %s take.wav --device cpu", arguments));
  assert_int_equal(run.status, 0);
  char* const rows = calloc(strlen(run.out) + 1, 1);
  char* end = rows;
  for (const char* row = run.out; *row; row = strchr(row, '\n') + 1) {
    const char* const clock = memrchr(row, ',', strcspn(row, "\n"));
    end = mempcpy(end, row, (size_t)(clock - row));
  }
  return rows;
}

static void only_the_followed_part_is_listened_for(void** state) {
  (void)state;
  // By an empty journal, no accompaniment was sent.
  char* const rows[] = {replay("solo.mid"), replay("duet.mid --follow 1 --journal /dev/null"),
                        replay("duet.mid")};
  CP_ASSERT_CONTAINS(rows[0], "following");
  assert_string_equal(rows[0], rows[1]);
  assert_string_not_equal(rows[0], rows[2]);
  for (size_t i = 0; i < CP_COUNT(rows); ++i) {
    free(rows[i]);
  }
}

static void replay_writes_the_accompaniment_early_by_the_offset(void** state) {
  (void)state;
  double last_s[2];
  for (int i = 0; i < 2; ++i) {
    const char* const format =
        "replay duet.mid take.wav --follow 1 --accompaniment sent.mid --offset %d";
    assert_int_equal(cp_run(cp_format(format, 60 * i)).status, 0);
    CpScore* sent = NULL;
    assert_int_equal(cp_score_load("sent.mid", &sent, NULL), CP_OK);
    assert_in_range(sent->n_notes, 10, 12);
    assert_int_equal(sent->notes[sent->n_notes - 1].pitch, 85);
    last_s[i] = cp_score_seconds(sent, sent->notes[sent->n_notes - 1].quarter);
    cp_score_free(sent);
  }
  CP_ASSERT_NEAR(last_s[0], 0.2 + 5.5 * 60 / 160, 0.04);
  CP_ASSERT_NEAR(last_s[0] - last_s[1], 0.06, 0.025);
  cp_assert_fails("replay duet.mid take.wav --accompaniment sent.mid", 2, "needs --follow");
  cp_assert_fails("replay duet.mid take.wav --follow 1 --accompaniment duet.mid", 2, "duet.mid");
}

static void what_the_score_lacks_is_named(void** state) {
  (void)state;
  cp_assert_fails("replay duet.mid take.wav --follow 1 --follow oboe", 2,
                  "no part \"oboe\"; it has 1");
  cp_assert_fails("replay duet.mid solo.mid take.wav --follow 2", 2,
                  "solo.mid: the score has no part");
  cp_assert_fails("replay duet.mid take.wav --from 9", 2, "its bars are 1 to 3");
  cp_assert_fails("replay duet.mid take.wav --from mark:9", 2, "no mark \"9\"");
}

static void a_settings_file_sends_its_cues(void** state) {
  (void)state;
  int port = 0;
  const int receiver = cp_open_loopback(&port);
  static const char cues[] = "3 osc /c\n1 osc /a\n3 osc /b early 1 bar\n2 note C4\n";
  cp_write_text("show.cues", cues);
  char settings[256];
  snprintf(settings, sizeof settings,
           "score = solo.mid\naudio = take.wav\ncues = show.cues\nosc = 127.0.0.1:%d\n"
           "osc-style = musescore\n", // Which says little, so that the socket has room
           port);
  cp_write_text("show.ini", settings);
  assert_int_equal(cp_run("replay --config show.ini --realtime").status, 0);

  char heard[64] = "";
  for (char packet[64]; recv(receiver, packet, sizeof packet, 0) > 0;) {
    if (strlen(packet) == 2) {
      strncat(heard, packet, sizeof heard - strlen(heard) - 1);
    }
  }
  assert_string_equal(heard, "/a/b/c");
  close(receiver);
}

static void the_example_is_sound(void** state) {
  (void)state;
  const CpRun run = cp_run("replay --config '" CP_SOURCE_DIR "/examples/minuet.ini'");
  CP_ASSERT_CONTAINS(run.out, "finished");
  // The cues are read before the destination, which stops it.
  cp_assert_fails("replay --config '" CP_SOURCE_DIR "/examples/minuet.ini' --realtime --osc none",
                  2, "OSC destination 'none'");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_the_followed_part_is_listened_for),
      cmocka_unit_test(replay_writes_the_accompaniment_early_by_the_offset),
      cmocka_unit_test(what_the_score_lacks_is_named),
      cmocka_unit_test(a_settings_file_sends_its_cues),
      cmocka_unit_test(the_example_is_sound),
  };
  return cmocka_run_group_tests(tests, write_duet, cp_scratch_leave);
}
