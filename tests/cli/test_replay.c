// `collaparte replay` on synthetic performances.
#include "base/monotonic.h"
#include "tests/cli/run.h"
#include "tests/scratch.h"
#include "tests/support/loopback.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"

#include <fcntl.h>
#include <sndfile.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum {
  SECONDS,
  QUARTER,
  BAR,
  BEAT,
  BPM,
  CONFIDENCE,
  STATE,
  CLOCK,
  N_COLUMNS
};
enum {
  LENGTH_QUARTERS = 24,
  BEATS = 3,
  MAX_ROWS = 2000
};

typedef struct {
  char cells[N_COLUMNS][16];
} Row;

static Row rows[MAX_ROWS];
static CpScore* score;

static int set_up(void** state) {
  if (cp_scratch_enter(state) != 0) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120, .beats = BEATS};
  cp_sketch_invent(&sketch, 0, LENGTH_QUARTERS, true, 5);
  cp_sketch_write(&sketch, "tune.mid");
  score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return 0;
}

static int tear_down(void** state) {
  cp_score_free(score);
  return cp_scratch_leave(state);
}

/// Writes take.wav: half a second of silence, then the tune, stopping dead at `to_quarter`.
static CpPassage record(double from_quarter, double to_quarter, CpTone tone) {
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, from_quarter, to_quarter, (CpPace){.bpm = 120});
  const CpSound sound = cp_sound_render(&take, tone);
  cp_sound_write(&sound, "take.wav");
  free(sound.samples);
  const CpPassage passage = take.passages[0];
  cp_performance_clear(&take);
  return passage;
}

/// Fills `rows` and returns their count.
static size_t replay(const char* options) {
  static const char header[] = "seconds,quarter,bar,beat,bpm,confidence,state,clock\n";
  const CpRun run = cp_run(cp_format("replay tune.mid take.wav --device cpu %s", options));
  assert_string_equal(run.err, "collaparte: following on the cpu\n");
  assert_int_equal(run.status, 0);
  assert_memory_equal(run.out, header, strlen(header));
  size_t n_rows = 0;
  for (const char* at = run.out + strlen(header); *at; ++n_rows) {
    assert_true(n_rows < MAX_ROWS);
    rows[n_rows] = (Row){0};
    for (int column = 0; column < N_COLUMNS; ++column) {
      const int length = (int)strcspn(at, ",\n");
      assert_int_equal(at[length], column == CLOCK ? '\n' : ',');
      snprintf(rows[n_rows].cells[column], sizeof rows->cells[0], "%.*s", length, at);
      at += length + 1;
    }
  }
  return n_rows;
}

static double number(size_t row, int column) {
  char* end = NULL;
  const double value = strtod(rows[row].cells[column], &end);
  assert_true(rows[row].cells[column][0] && !*end);
  return value;
}

/// Checks every row from a second into the passage.
static void assert_followed(const CpPassage* passage, size_t n_rows) {
  assert_int_equal(n_rows, lround(passage->end_s * 100));
  for (size_t i = (size_t)(passage->start_s * 100) + 100; i < n_rows; ++i) {
    const double truth = cp_passage_quarter(passage, number(i, SECONDS));
    CP_ASSERT_NEAR(number(i, QUARTER), truth, 0.5);
    CP_ASSERT_NEAR(number(i, CLOCK), truth, 0.5);
    CP_ASSERT_NEAR((number(i, BAR) - 1) * BEATS + number(i, BEAT) - 1, number(i, QUARTER), 2e-3);
    assert_true(number(i, BEAT) < BEATS + 1);
    CP_ASSERT_NEAR(number(i, BPM), 120, 30);
    CP_ASSERT_NEAR(number(i, CONFIDENCE), 0.5, 0.5);
    assert_string_equal(rows[i].cells[STATE], "following");
  }
}

static void a_row_per_hop_at_any_rate(void** state) {
  (void)state;
  static const int rates[] = {8000, 22050, 48000};
  for (size_t i = 0; i < CP_COUNT(rates); ++i) {
    const CpPassage passage = record(0, 12, (CpTone){.sample_rate = rates[i]});
    const size_t n_rows = replay("");
    assert_followed(&passage, n_rows);
    for (size_t row = 0; row < n_rows; ++row) {
      CP_ASSERT_NEAR(number(row, SECONDS), (double)(row + 1) / 100, 1e-4);
    }
    for (size_t row = 0; row < 50; ++row) {
      assert_string_equal(rows[row].cells[STATE], "waiting");
      assert_string_equal(rows[row].cells[QUARTER], "");
      assert_string_equal(rows[row].cells[BAR], "");
      assert_string_equal(rows[row].cells[CLOCK], "");
    }
  }
}

static void later_audio_changes_no_earlier_row(void** state) {
  (void)state;
  static Row whole[MAX_ROWS];
  record(0, 12, (CpTone){.sample_rate = 44100});
  replay("");
  memcpy(whole, rows, sizeof rows);
  record(0, 6, (CpTone){.sample_rate = 44100});
  assert_int_equal(replay(""), 350);
  assert_memory_equal(rows, whole, 350 * sizeof *rows);
}

static void rows_run_on_from_batch_to_batch(void** state) {
  (void)state;
  const CpPassage passage = record(0, LENGTH_QUARTERS - 1, (CpTone){.sample_rate = 22050});
  assert_followed(&passage, replay(""));
}

static void rows_before_a_fault_are_kept(void** state) {
  (void)state;
  SF_INFO info = {.samplerate = 8000, .channels = 1, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16};
  CpSound noise = {8000, 30 * 8000, calloc(30 * 8000, sizeof(float))};
  cp_sound_add_noise(&noise, -40, 1);
  SNDFILE* const file = sf_open("cut.flac", SFM_WRITE, &info);
  assert_int_equal(sf_writef_float(file, noise.samples, 30 * 8000), noise.n_frames);
  sf_close(file);
  free(noise.samples);
  struct stat entry;
  assert_int_equal(stat("cut.flac", &entry), 0);
  assert_int_equal(truncate("cut.flac", entry.st_size / 2), 0);

  const CpRun run = cp_run("replay tune.mid cut.flac");
  assert_int_equal(run.status, 1);
  CP_ASSERT_CONTAINS(run.err, "cut.flac: the file is cut short");
  CP_ASSERT_CONTAINS(run.out, "\n14.0000,");
}

static void hints_reach_the_follower(void** state) {
  (void)state;
  // Baroque pitch, and a tone up
  const CpTone tone = {.sample_rate = 24000, .tuning_hz = 415 * exp2(2.0 / 12)};
  const CpPassage passage = record(6, 18, tone);
  assert_followed(&passage, replay("--from 3 --tuning 415 --transpose 2 --tempo 110"));
}

static void realtime_keeps_the_pace_and_sends_osc(void** state) {
  (void)state;
  int port = 0;
  const int listener = cp_open_loopback(&port);
  char options[64];
  snprintf(options, sizeof options, "--realtime --osc 127.0.0.1:%d", port);

  record(0, 2, (CpTone){.sample_rate = 24000});
  static Row batched[150];
  replay("");
  memcpy(batched, rows, sizeof batched);
  const double start_s = cp_now_s();
  assert_int_equal(replay(options), 150);
  assert_memory_equal(rows, batched, sizeof batched);
  assert_true(cp_now_s() - start_s >= 1.5); // A busy machine can only make this longer

  int n_positions = 0;
  int n_beats = 0;
  for (char packet[256] = ""; recv(listener, packet, sizeof packet - 1, 0) > 0;) {
    n_positions += strcmp(packet, "/collaparte/position") == 0;
    n_beats += strcmp(packet, "/collaparte/beat") == 0;
  }
  close(listener);
  assert_in_range(n_positions, 80, 100);
  assert_in_range(n_beats, 1, 3);
}

static void a_terminal_gets_a_progress_bar(void** state) {
  (void)state;
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  char arguments[128];
  snprintf(arguments, sizeof arguments, "replay tune.mid take.wav 2>%s", ptsname(terminal));
  record(0, 3, (CpTone){.sample_rate = 24000});
  assert_int_equal(cp_run(arguments).status, 0);

  char shown[4096] = "";
  FILE* screen = fdopen(terminal, "r");
  assert_true(fread(shown, 1, sizeof shown - 1, screen) > 0);
  fclose(screen);
  CP_ASSERT_CONTAINS(shown, "0:00 of 0:02 [");
  assert_string_equal(strrchr(shown, '\r'), "\r\033[K"); // Wiped at the end
}

static void failures_name_their_cause(void** state) {
  (void)state;
  record(0, 12, (CpTone){.sample_rate = 24000});
  cp_assert_fails("replay take.wav tune.mid", 1, "take.wav: a recording, not a score");
  cp_assert_fails("align tune.mid take.wav rows.csv", 1, "as their last argument");
  cp_write_text("tune.ini", "tempo = 90");
  cp_assert_fails("live tune.ini", 1, "tune.ini: not a score; a settings file goes after --config");
  cp_write_text("pairs.csv", "take.wav,tune.mid");
  cp_assert_fails("replay pairs.csv", 1, "goes after --list");
  CP_ASSERT_CONTAINS(cp_run("replay --list pairs.csv --out .").err, "the score comes first");
  cp_assert_fails("replay tune.mid", 2, "AUDIO is missing");
  cp_assert_fails("replay tune.mid take.wav --beta 1", 2, "--beta needs --method remas");
  assert_int_equal(symlink("tune.mid", "midi.wav"), 0);
  cp_assert_fails("replay tune.mid midi.wav", 1,
                  "midi.wav: cannot be read as audio: it is of another kind");
  cp_assert_fails("replay tune.mid take.wav --channel 2", 2, "take.wav: there is no channel 2");
  cp_assert_fails("replay tune.mid take.wav --from 99", 2, "no bar 99");
  cp_assert_fails("replay tune.mid take.wav --realtime --osc nonsense", 2, "nonsense");
  cp_assert_fails("replay tune.mid take.wav --device gpu:99", 1, "GPU");
  cp_assert_fails("replay tune.mid take.wav >/dev/full", 1, "No space left");
  assert_int_equal(truncate("take.wav", 50000), 0);
  cp_assert_fails("replay tune.mid take.wav", 1, "take.wav: the file is cut short");
  record(0, 1, (CpTone){.sample_rate = 2000});
  cp_assert_fails("replay tune.mid take.wav", 1, "take.wav: its sample rate, 2000 Hz");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_row_per_hop_at_any_rate),
      cmocka_unit_test(later_audio_changes_no_earlier_row),
      cmocka_unit_test(rows_run_on_from_batch_to_batch),
      cmocka_unit_test(rows_before_a_fault_are_kept),
      cmocka_unit_test(hints_reach_the_follower),
      cmocka_unit_test(realtime_keeps_the_pace_and_sends_osc),
      cmocka_unit_test(a_terminal_gets_a_progress_bar),
      cmocka_unit_test(failures_name_their_cause),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
