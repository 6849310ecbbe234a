// Synthetic recordings as phones, recorders and careless tools save them are followed to their end.
#include "tests/cli/takes.h"
#include "tests/inputs/files.h"

#include <fcntl.h>
#include <sndfile.h>

// The take is half a second of silence, then this many quarters at 120 a minute.
enum {
  QUARTERS = 8,
  HOPS = 50 + 50 * QUARTERS,
};

static int set_up(void** state) {
  const int result = cp_scratch_enter(state);
  cp_write_tune("tune.mid", 3);
  cp_write_take("take.wav", (const char*[]){"tune.mid", NULL}, QUARTERS);
  return result;
}

/// Runs a shell command, in which `convert` is FFmpeg reading the take.
static void shell(const char* command) {
  // NOLINTNEXTLINE(cert-env33-c)
  assert_int_equal(
      system(
          cp_format("convert() { ffmpeg -nostdin -v error -y -i take.wav \"$@\"; }; %s", command)),
      0);
}

/// Codecs pad a file by a few hops, so these may come out later.
static void assert_followed(CpRun run) {
  assert_string_equal(strchr(run.err, '\n'), "\n"); // It names the device, and has no more to say
  assert_int_equal(run.status, 0);
  assert_in_range(cp_count_lines(run.out), HOPS, HOPS + 15);
  const char* const row = strstr(run.out, "\n4.2500,");
  assert_non_null(row);
  CP_ASSERT_NEAR(strtod(strchr(row, ',') + 1, NULL), 7.5, 0.3);
}

static void assert_file_followed(const char* path) {
  assert_followed(cp_run(cp_format("replay tune.mid %s", path)));
}

static void what_phones_and_browsers_save(void** state) {
  (void)state;
  shell("convert -f lavfi -i color=s=16x16:d=7 film.mp4 -vn a.m4a -vn a.opus -vn -live 1 a.webm"
        " -vn -af 'aselect=not(between(t\\,1.1\\,1.4))' paused.mka -an mute.mp4"
        " -vn -output_ts_offset 9 later.webm");
  static const char* const paths[] = {"film.mp4", "a.m4a",      "a.opus",
                                      "a.webm",   "paused.mka", "later.webm"};
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    assert_file_followed(paths[i]);
  }
  assert_followed(cp_run_under("cat a.webm |", "replay tune.mid /dev/stdin"));
  cp_assert_fails("replay tune.mid mute.mp4", 1, "mute.mp4: the file holds no audio");

  assert_followed(cp_run("replay tune.mid a.m4a --clicks clicks.flac"));
  SF_INFO clicks = {0};
  assert_int_equal(sf_close(sf_open("clicks.flac", SFM_READ, &clicks)), 0);
  CP_ASSERT_NEAR((double)clicks.frames / clicks.samplerate, HOPS / 100.0, 0.05);
}

static void assert_found_joined(CpRun run) {
  CP_ASSERT_CONTAINS(run.err, ": a second file is joined");
  assert_int_equal(run.status, 1);
}

static void files_joined_end_to_end(void** state) {
  (void)state;
  shell("kinds='mp3 ogg opus flac wav m4a caf wma'; "
        "for e in $kinds; do set -- \"$@\" -t 2 1.$e -ss 2 -ar 48000 -ac 2 2.$e; done; "
        "convert \"$@\" -movflags +faststart 1.mov && cat 1.mov 2.m4a >both.mov && "
        "for e in $kinds; do cat 1.$e 2.$e >both.$e; done");
  assert_file_followed("both.mp3");
  assert_file_followed("both.ogg");
  assert_file_followed("both.opus");
  assert_found_joined(cp_run("replay tune.mid both.wav"));
  assert_found_joined(cp_run("replay tune.mid both.flac"));
  assert_found_joined(cp_run("replay tune.mid both.m4a"));
  assert_found_joined(cp_run("replay tune.mid both.caf"));
  assert_found_joined(cp_run("replay tune.mid both.wma"));
  assert_found_joined(cp_run_under("cat both.mov |", "replay tune.mid /dev/stdin"));
  assert_found_joined(cp_run("stats both.m4a"));
  assert_found_joined(cp_run("stats both.flac"));
  assert_found_joined(cp_run("spectrogram both.flac out.npy --segment 30000"));
}

static void a_chain_that_changes_its_codec(void** state) {
  (void)state;
  shell("convert -t 2 a.ogg -t 2 a.opus -ss 2 b.ogg -ss 2 b.opus && "
        "cat a.ogg b.opus >one.ogg && cat a.opus b.ogg >other.ogg");
  assert_file_followed("one.ogg");
  assert_file_followed("other.ogg");
}

static void a_false_length_is_told_from_a_cut(void** state) {
  (void)state;
  shell("convert -af apad=pad_dur=2 long.flac -af adelay=2000 -ar 16000 -frame_size 1000 late.flac"
        " -c:a libmp3lame mp3.wav && convert -f lavfi -i color=s=16x16:d=5 -af apad=pad_dur=0.1"
        " film.wmv && "
        "convert -i long.flac -ss 2 -i late.flac -c copy -map 1 -t 4.5 head.flac"
        " -c copy -map 2 tail.flac");
  static const char* const paths[] = {"head.flac", "tail.flac", "mp3.wav", "film.wmv"};
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    assert_file_followed(paths[i]);
    assert_int_equal(cp_run(cp_format("stats %s", paths[i])).status, 0);
  }
  shell("truncate -s -9001 head.flac tail.flac mp3.wav film.wmv");
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    cp_assert_fails(cp_format("stats %s", paths[i]), 1, "cut short");
  }
}

static void a_wav_whose_recorder_died(void** state) {
  (void)state;
  shell("convert -bitexact -c:a adpcm_ima_wav packed.wav");
  const int file = open("packed.wav", O_RDWR | O_CLOEXEC);
  char head[128];
  assert_int_equal(read(file, head, sizeof head), sizeof head);
  const off_t data_at = (char*)memmem(head, sizeof head, "data", 4) - head;
  for (uint32_t n_stated = 0; n_stated <= 8192; n_stated += 8192) {
    assert_int_equal(pwrite(file, &(uint32_t){(uint32_t)data_at + n_stated}, 4, 4), 4);
    assert_int_equal(pwrite(file, &n_stated, 4, data_at + 4), 4);
    assert_file_followed("packed.wav");
    assert_followed(cp_run_under("cat packed.wav |", "replay tune.mid /dev/stdin"));
  }
  close(file);
}

static void channels_that_would_cancel(void** state) {
  (void)state;
  shell("convert -af 'pan=stereo|c0=c0|c1=-1*c0' opposed.wav");
  assert_file_followed("opposed.wav");
}

static void a_playlist_does_not_lead_to_other_files(void** state) {
  (void)state;
  cp_write_text("list.wav", "ffconcat version 1.0\nfile take.wav\n");
  cp_assert_fails("replay tune.mid list.wav", 1, "list.wav: cannot be read as audio");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_phones_and_browsers_save),
      cmocka_unit_test(files_joined_end_to_end),
      cmocka_unit_test(a_chain_that_changes_its_codec),
      cmocka_unit_test(a_false_length_is_told_from_a_cut),
      cmocka_unit_test(a_wav_whose_recorder_died),
      cmocka_unit_test(channels_that_would_cancel),
      cmocka_unit_test(a_playlist_does_not_lead_to_other_files),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
