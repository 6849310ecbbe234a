// `live --record`, and the replay of what it kept.
#include "io/takes/recorder_thread.h"
#include "tests/cli/run.h"
#include "tests/jack_client/fixture.h"
#include "tests/jack_client/take.h"
#include "tests/support/engine.h"

#include <glob.h>
#include <lo/lo.h>
#include <sys/resource.h>

enum {
  RATE = 44100,
  SMALL_DISK_BYTES = 200001, // A little over a second, ending within a sample
};

// Parts of it look like a comment, and like the end of a quoted value.
static const char DUET[] = "l'duet ; \"one\" #1.mid";

static int make_files(void** state) {
  if (cp_fixture_write_waltz(state)) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120, .beats = 3};
  cp_sketch_enter(&sketch, 0, CP_WALTZ);
  sketch.channel = 1;
  cp_sketch_enter(&sketch, 0, "C3:0.5 G3 E4 G4 C5 G4  F3 A3 C4 F4 A4 F4  G3:3 C3");
  cp_sketch_write(&sketch, DUET);
  cp_sketch_clear(&sketch);
  cp_fixture_write_take("bar-3.wav", "waltz.mid", 6, 12, (CpPace){.bpm = 120}, 0);
  return 0;
}

static void a_killed_rehearsal_is_replayed_row_for_row(void** state) {
  (void)state;
  cp_fixture_open(RATE, 256);
  cp_rig_launch(&cp_rig,
                CP_LIVE(DUET, "--follow", "1", "--tuning", "443.5", "--tempo", "110", "--record",
                        "new/folder/", "--control", cp_fixture_control_port()));
  cp_rig_play(&cp_rig, "waltz.wav", 1.8);
  cp_fixture_send("/collaparte/goto", "i", 3, LO_ARGS_END);
  cp_rig_play(&cp_rig, "bar-3.wav", 1.8);
  for (time_t since = 0; !strstr(cp_take_read("new/folder", "csv"), ",3,3.");) {
    cp_rig_idle(&cp_rig, &since, "the rows to reach the disk");
  }
  assert_int_equal(cp_rig_end(&cp_rig, SIGKILL), 128 + SIGKILL);

  assert_true(cp_take_check_replay("new/folder") > 3 * CP_HOPS_PER_S);
  CP_ASSERT_CONTAINS(cp_take_read("new/folder", "journal"), " locate 1 6\n");
  CP_ASSERT_CONTAINS(cp_take_read("new/folder", "journal"), " sent ");
}

static CpRecorder* new_recorder(const char* folder, const CpRepertoire* repertoire) {
  CpRecorder* recorder = NULL;
  const CpRecorderOptions options = {folder, repertoire, 32000, "score = ../waltz.mid\n", false};
  assert_int_equal(cp_recorder_new(&options, &recorder, NULL), CP_OK);
  return recorder;
}

/// Feeds an engine with the waltz, less a short and a long run of periods.
static void feed_with_gaps(CpEngine* engine) {
  CpAudioFile* audio = NULL;
  assert_int_equal(cp_audio_file_open("waltz.wav", 0, &audio, NULL), CP_OK);
  float samples[500];
  CpBlock block = {sizeof block, .audio_in = samples};
  size_t n_read = 0;
  for (int i = 0; !cp_audio_file_read(audio, samples, 500, &n_read, NULL) && n_read; ++i) {
    if (i == 210) {
      cp_test_locate(engine, 0, 7);
    }
    if (i == 90 || (i >= 200 && i <= 240)) {
      block.n_missed_frames += n_read;
    } else {
      block.n_frames = (uint32_t)n_read;
      assert_false(cp_engine_process(engine, &block) && cp_engine_work(engine, NULL));
      block.n_missed_frames = 0;
    }
  }
  cp_audio_file_free(audio);
}

static void dropped_audio_is_replayed_as_dropped(void** state) {
  (void)state;
  CpRepertoire repertoire;
  assert_false(cp_repertoire_load((const char*[]){"waltz.mid"}, 1, NULL, &repertoire, NULL));
  CpRecorder* const recorder = new_recorder("gaps", &repertoire);
  CpEngine* const engine = cp_test_engine(&repertoire, cp_test_options(CP_WORK_HOST, 32000));
  CpRecorderThread thread;
  assert_int_equal(cp_recorder_thread_start(&thread, recorder, engine, NULL), CP_OK);
  feed_with_gaps(engine);
  cp_recorder_thread_stop(&thread);
  cp_engine_free(engine);
  cp_recorder_free(recorder, true);

  assert_string_equal(cp_take_read("gaps", "journal"),
                      "44800 lost 700\n99900 lost 20600\n120500 locate 1 7\n");
  assert_int_equal(cp_take_check_replay("gaps"), (224000 - 700 - 20600) / 320);
  cp_repertoire_clear(&repertoire);
}

static void takes_in_the_same_second_get_their_own_files(void** state) {
  (void)state;
  const CpRepertoire repertoire = {.scores = (const CpScore*[]){&(CpScore){0}}, .count = 1};
  for (int i = 0; i < 5; ++i) {
    cp_recorder_free(new_recorder("many", &repertoire), true);
  }
  glob_t found;
  assert_int_equal(glob("many/*", 0, NULL, &found), 0);
  assert_int_equal(found.gl_pathc, 5 * 4);
  globfree(&found);
}

static void shrink_the_disk(void) {
  cp_fixture_prepare();
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){SMALL_DISK_BYTES, SMALL_DISK_BYTES});
}

static void a_full_disk_ends_only_the_recording(void** state) {
  (void)state;
  cp_fixture_open(RATE, 256);
  cp_rig.prepare = shrink_the_disk;
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--record", "full"));
  cp_rig_play(&cp_rig, "waltz.wav", 1.5);
  cp_fixture_await_saying("the recording has ended, but following goes on");
  cp_rig_await(&cp_rig, "tick", cp_log_count(cp_log, "tick") + 12);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  assert_int_equal(cp_log_count(cp_log, "stop"), 1);
  CP_ASSERT_CONTAINS(cp_fixture_said(), ".wav: File too large");
  assert_in_range(cp_take_check_replay("full"), 100, 113);
}

/// The thread is stopped, so it stands still as if the disk did.
static void a_disk_that_falls_behind_ends_the_recording_without_a_wait(void** state) {
  (void)state;
  CpRepertoire repertoire;
  assert_false(cp_repertoire_load((const char*[]){"waltz.mid"}, 1, NULL, &repertoire, NULL));
  CpRecorder* const recorder = new_recorder("slow", &repertoire);
  CpEngine* const engine = cp_test_engine(&repertoire, cp_test_options(CP_WORK_OFFLINE, 32000));
  CpRecorderThread thread;
  assert_int_equal(cp_recorder_thread_start(&thread, recorder, engine, NULL), CP_OK);
  const CpWakingThread writer = thread.thread;
  cp_recorder_thread_stop(&thread);
  size_t n_kept = 0;
  for (; !cp_recorder_thread_fault(&thread); n_kept += 64) {
    assert_true(n_kept < 100000);
    while (cp_test_command(engine, CP_COMMAND_HOLD)) {
    }
    cp_test_process(engine, NULL, 320);
  }
  assert_string_equal(cp_recorder_thread_fault(&thread), "the disk is too slow");

  writer.job(writer.data);
  cp_test_process(engine, NULL, 320); // This hop would follow a hole
  writer.job(writer.data);
  cp_engine_free(engine);
  cp_recorder_free(recorder, true);
  const size_t n_rows = cp_count_lines(cp_take_read("slow", "csv")) - 1;
  assert_int_equal(n_rows, n_kept / 64 - 1);
  assert_in_range(cp_count_lines(cp_take_read("slow", "journal")), n_kept - 64, n_kept);
  cp_repertoire_clear(&repertoire);
}

static void a_run_that_cannot_begin_says_why_and_leaves_no_take(void** state) {
  (void)state;
  cp_fixture_open(RATE, 256);
  cp_assert_fails("live waltz.mid --name recorder --record waltz.wav", 1,
                  "cannot record in waltz.wav: Not a directory");
  cp_assert_fails("live waltz.mid --name recorder --record empty --connect no:port", 1, "no:port");
  assert_int_equal(rmdir("empty"), 0);
}

static void a_bad_journal_is_refused_by_line(void** state) {
  (void)state;
  static const char* const texts[] = {"0 hold\r\n\r\n5 locate 2 0\r\n",
                                      "0 hold\n\n5 locate 1 1e9",
                                      "0 hold\n\n5 sent 144 200 1",
                                      "0 hold\n\n5 lost",
                                      "0 hold\n\n5 gap -1",
                                      "0 hold\n\nnan hold",
                                      "0 hold\n\n5"};
  for (size_t i = 0; i < CP_COUNT(texts); ++i) {
    cp_write_text("bad.journal", texts[i]);
    cp_assert_fails("replay waltz.mid waltz.wav --journal bad.journal", 1, "bad.journal:3: ");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_FIXTURE_TEST(a_killed_rehearsal_is_replayed_row_for_row),
      cmocka_unit_test(dropped_audio_is_replayed_as_dropped),
      cmocka_unit_test(takes_in_the_same_second_get_their_own_files),
      CP_FIXTURE_TEST(a_full_disk_ends_only_the_recording),
      cmocka_unit_test(a_disk_that_falls_behind_ends_the_recording_without_a_wait),
      CP_FIXTURE_TEST(a_run_that_cannot_begin_says_why_and_leaves_no_take),
      cmocka_unit_test(a_bad_journal_is_refused_by_line),
  };
  return cmocka_run_group_tests(tests, make_files, cp_scratch_leave);
}
