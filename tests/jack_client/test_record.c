// `live --record`, and the replay of what it kept.
#include "io/recorder.h"
#include "jack_client/worker.h"
#include "tests/cli/run.h"
#include "tests/jack_client/show.h"
#include "tests/jack_client/take.h"

#include <glob.h>
#include <lo/lo.h>
#include <sys/resource.h>

enum {
  RATE = 44100,
  SMALL_DISK_BYTES = 200001, // A little over a second, ending within a sample
};

static void (*redirect_messages)(void);

static int make_files(void** state) {
  if (cp_scratch_enter(state)) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120, .beats = 3};
  cp_sketch_enter(&sketch, 0, CP_WALTZ);
  cp_sketch_write(&sketch, "waltz.mid");
  sketch.channel = 1;
  cp_sketch_enter(&sketch, 0, "C3:0.5 G3 E4 G4 C5 G4  F3 A3 C4 F4 A4 F4  G3:3 C3");
  cp_sketch_write(&sketch, "duet ; 1.mid");
  cp_sketch_clear(&sketch);
  cp_show_write_take("waltz.wav", "waltz.mid", 0, 12, (CpPace){.bpm = 120}, 0);
  cp_show_write_take("bar-3.wav", "waltz.mid", 6, 12, (CpPace){.bpm = 120}, 0);
  return 0;
}

static void a_killed_rehearsal_is_replayed_row_for_row(void** state) {
  (void)state;
  cp_show_open(RATE, 256);
  cp_rig_launch(&cp_rig,
                CP_LIVE("duet ; 1.mid", "--follow", "1", "--tuning", "443.5", "--tempo", "110",
                        "--record", "new/folder/", "--control", cp_show_control_port()));
  cp_rig_play(&cp_rig, "waltz.wav", 1.8);
  cp_show_send("/collaparte/goto", "i", 3, LO_ARGS_END);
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
  const CpRecorderOptions options = {folder, repertoire, 32000, "score = ../waltz.mid\n"};
  assert_int_equal(cp_recorder_new(&options, &recorder, NULL), CP_OK);
  return recorder;
}

/// Feeds a worker with the waltz, less a short and a long run of periods.
static void feed_with_gaps(CpWorker* worker) {
  CpAudioFile* audio = NULL;
  assert_int_equal(cp_audio_file_open("waltz.wav", 0, &audio, NULL), CP_OK);
  float samples[500];
  CpPeriod period = {0};
  for (int i = 0;
       !cp_audio_file_read(audio, samples, 500, &period.n_frames, NULL) && period.n_frames;
       ++i, period.frame += period.n_frames) {
    if (i == 210) {
      cp_worker_add_order(worker, &(CpIncident){CP_INCIDENT_LOCATE, period.frame, .quarter = 7});
    }
    while (cp_ring_space(&worker->capture.samples) < period.n_frames) {
      usleep(1000);
    }
    if (i != 90 && (i < 200 || i > 240)) {
      cp_worker_add_audio(worker, &period, samples);
    }
  }
  cp_audio_file_free(audio);
}

static void dropped_audio_is_replayed_as_dropped(void** state) {
  (void)state;
  CpRepertoire repertoire;
  CpFollower* follower = NULL;
  CpRelay* relay = NULL;
  CpOsc* osc = NULL;
  CpReporter reporter;
  CpScribe scribe;
  CpWorker worker;
  const CpFollowerOptions options = {.sample_rate = 32000, .device = {.kind = CP_DEVICE_CPU}};
  assert_false(cp_repertoire_load((const char*[]){"waltz.mid"}, 1, NULL, &repertoire, NULL) ||
               cp_follower_new(repertoire.scores[0], &options, &follower, NULL) ||
               cp_relay_new(follower, NULL, &relay, NULL) ||
               cp_osc_new(&(CpOscOptions){.repertoire = &repertoire}, &osc, NULL));
  CpRecorder* const recorder = new_recorder("gaps", &repertoire);
  assert_false(cp_reporter_start(&reporter, osc, options.sample_rate, NULL) ||
               cp_scribe_start(&scribe, recorder, options.sample_rate, NULL) ||
               cp_worker_start(&worker, relay, options.sample_rate, &reporter, &scribe, NULL));
  feed_with_gaps(&worker);
  cp_worker_stop(&worker);
  cp_reporter_stop(&reporter);
  cp_scribe_stop(&scribe);
  cp_recorder_free(recorder, true);

  assert_string_equal(cp_take_read("gaps", "journal"),
                      "44800 lost 700\n99900 lost 20600\n105000 locate 1 7\n");
  assert_int_equal(cp_take_check_replay("gaps"), (208000 - 700 - 20600) / 320);
  cp_osc_free(osc);
  cp_relay_free(relay);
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
  redirect_messages();
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){SMALL_DISK_BYTES, SMALL_DISK_BYTES});
}

static void a_full_disk_ends_only_the_recording(void** state) {
  (void)state;
  cp_show_open(RATE, 256);
  redirect_messages = cp_rig.prepare;
  cp_rig.prepare = shrink_the_disk;
  cp_rig_launch(&cp_rig, CP_LIVE("waltz.mid", "--record", "full"));
  cp_rig_play(&cp_rig, "waltz.wav", 1.5);
  cp_show_await_saying("the recording has ended, but the show goes on");
  cp_rig_await(&cp_rig, "tick", cp_log_count(cp_log, "tick") + 12);
  assert_int_equal(cp_rig_end(&cp_rig, SIGTERM), 0);
  CP_ASSERT_CONTAINS(cp_show_said(), ".wav: File too large");
  assert_in_range(cp_take_check_replay("full"), 100, 113);
}

static void a_show_that_cannot_begin_says_why_and_leaves_no_take(void** state) {
  (void)state;
  cp_show_open(RATE, 256);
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
                                      "0 hold\n\nnan hold",
                                      "0 hold\n\n5"};
  for (size_t i = 0; i < CP_COUNT(texts); ++i) {
    cp_scratch_write("bad.journal", texts[i], strlen(texts[i]));
    cp_assert_fails("replay waltz.mid waltz.wav --journal bad.journal", 1, "bad.journal:3: ");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CP_SHOW_TEST(a_killed_rehearsal_is_replayed_row_for_row),
      cmocka_unit_test(dropped_audio_is_replayed_as_dropped),
      cmocka_unit_test(takes_in_the_same_second_get_their_own_files),
      CP_SHOW_TEST(a_full_disk_ends_only_the_recording),
      CP_SHOW_TEST(a_show_that_cannot_begin_says_why_and_leaves_no_take),
      cmocka_unit_test(a_bad_journal_is_refused_by_line),
  };
  return cmocka_run_group_tests(tests, make_files, cp_scratch_leave);
}
