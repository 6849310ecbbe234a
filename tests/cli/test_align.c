// `collaparte align`, and the files that it and `replay` write, on synthetic performances.
#include "collaparte/insight.h"
#include "io/arrays/file.h"
#include "tests/cli/run.h"
#include "tests/cli/takes.h"
#include "tests/scratch.h"

#include <glob.h>
#include <sndfile.h>
#include <sys/stat.h>

// The take is half a second of silence, then this many quarters at 120 a minute.
enum {
  QUARTERS = 16,
  HOPS = 50 + 50 * QUARTERS,
};

static const char* const COMMANDS[] = {"align", "replay"};
static char text[1 << 16];

static int set_up(void** state) {
  if (cp_scratch_enter(state) != 0 || mkdir("set", 0700) != 0) {
    return -1;
  }
  cp_write_tune("tune.mid", 5);
  cp_write_tune("set/=a,b.mid", 5);
  cp_write_tune("set/other.mid", 6);
  cp_write_take("take.wav", (const char*[]){"tune.mid", NULL}, QUARTERS);
  return 0;
}

static CpRun succeed(const char* command, const char* options) {
  const CpRun run = cp_run(cp_format("%s tune.mid take.wav %s", command, options));
  assert_int_equal(run.status, 0);
  return run;
}

static const char* next_line(const char* line) {
  return strchr(line, '\n') + 1;
}

static double cell(const char* row, int column) {
  for (; column > 0; --column) {
    row = strchr(row, ',') + 1;
  }
  return strtod(row, NULL);
}

static void assert_no_files(const char* pattern) {
  glob_t found;
  assert_int_equal(glob(pattern, 0, NULL, &found), GLOB_NOMATCH);
  globfree(&found);
}

static void prints_the_rows_of_replay_with_no_lag(void** state) {
  (void)state;
  const char* const rows = succeed("align", "").out;
  assert_int_equal(cp_count_lines(rows), 1 + HOPS);
  CP_ASSERT_CONTAINS(rows, "seconds,quarter,bar,beat,bpm,confidence,state,clock\n0.0100,,,,");
  for (const char* row = strstr(rows, "\n0.5100,") + 1; *row; row = next_line(row)) {
    CP_ASSERT_NEAR(cell(row, 1), 2 * (cell(row, 0) - 0.5), 0.03);
    CP_ASSERT_NEAR(cell(row, 4), 120, 2);
    CP_ASSERT_NEAR(cell(row, 7), cell(row, 1), 0);
  }
}

static void aligns_a_list_as_it_does_one_pair(void** state) {
  (void)state;
  cp_write_text("pairs.csv", "tune.mid,take.wav");
  assert_int_equal(cp_run("align --list pairs.csv --out results").status, 0);
  assert_string_equal(succeed("align", "").out,
                      cp_read_text("results/take.csv", text, sizeof text));
  cp_assert_fails("align --list pairs.csv --out results --bars b.txt", 2,
                  "--list writes only rows");
}

static void says_what_it_did_not_do(void** state) {
  (void)state;
  CP_ASSERT_CONTAINS(succeed("align", "--device gpu").err, "leaves the GPU unused");
}

static void says_where_the_playing_starts_skips_and_stops(void** state) {
  (void)state;
  CpScore* score = NULL;
  assert_int_equal(cp_score_load("tune.mid", &score, NULL), CP_OK);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, 4, 12, (CpPace){.bpm = 120});
  cp_perform_rest(&take, 4);
  cp_perform(&take, 20, 28, (CpPace){.bpm = 120});
  const CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = CP_TAKE_RATE});
  cp_sound_write(&sound, "bits.wav");
  const char* const said = cp_run("align tune.mid bits.wav").err;
  CP_ASSERT_CONTAINS(said, "the playing starts at bar 2 beat 1\n");
  CP_ASSERT_CONTAINS(said, " s the playing skips from bar 4 beat 1 to bar 6 beat 1\n");
  CP_ASSERT_CONTAINS(said, " s, before bar 8 beat 1; the piece ends in bar 8\n");
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
}

static void other_music_is_told_and_gets_no_labels(void** state) {
  (void)state;
  CP_ASSERT_CONTAINS(succeed("align", "--transpose 30 --midi none.mid --picture none.png").err,
                     "take.wav: nothing in the recording fits");
  cp_write_take("silence.wav", (const char*[]){"tune.mid", NULL}, 0);
  CP_ASSERT_CONTAINS(cp_run("replay tune.mid silence.wav --clicks none.wav").err,
                     "silence.wav: nothing in the recording fits");
  cp_write_text("pairs.csv", "tune.mid,take.wav\ntune.mid,silence.wav");
  CP_ASSERT_CONTAINS(cp_run("replay --list pairs.csv --out results").err,
                     "cpu\ncollaparte: pairs.csv:2: silence.wav: nothing");

  CpScore* tune = NULL; // Its first note starts the follower
  assert_int_equal(cp_score_load("tune.mid", &tune, NULL), CP_OK);
  CpSketch sketch = {.bpm = 120};
  for (size_t i = 0; i < tune->n_notes; ++i) {
    const CpNote note = tune->notes[i];
    cp_sketch_note(&sketch, note.quarter, note.duration_quarters,
                   note.pitch + (18 + (int)(i * i % 7)) * (note.quarter > 0));
  }
  cp_sketch_write(&sketch, "strange.mid");
  cp_sketch_clear(&sketch);
  cp_score_free(tune);
  CP_ASSERT_CONTAINS(cp_run("replay strange.mid take.wav --beats none.txt").err, "and lost for");
  assert_in_range(cp_count_lines(cp_read_text("none.txt", text, sizeof text)), 0, 2);
}

static void an_introduction_is_placed_as_far_as_there_was_time(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 120};
  cp_sketch_invent(&sketch, 9, 25, false, 5);
  CpScore* const solo = cp_sketch_load(&sketch);
  sketch.channel = 1;
  cp_sketch_enter(&sketch, 0, "C3:4 D3 E3");
  cp_sketch_write(&sketch, "duet.mid");
  cp_sketch_clear(&sketch);
  for (int first_bar = 1; first_bar <= 2; ++first_bar) {
    CpPerformance take = {.score = solo};
    cp_perform_rest(&take, 1);
    cp_perform(&take, 4 * (first_bar - 1), 25, (CpPace){.bpm = 100});
    const CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = CP_TAKE_RATE});
    cp_sound_write(&sound, "solo.wav");
    free(sound.samples);
    cp_performance_clear(&take);
    for (size_t i = 0; i < CP_COUNT(COMMANDS); ++i) {
      cp_run(cp_format("%s duet.mid solo.wav --follow 1 --onsets o.csv --midi m.mid", COMMANDS[i]));
      const char* const row = next_line(cp_read_text("o.csv", text, sizeof text));
      CP_ASSERT_NEAR(cell(row, 0), 1, 0.15);
      CP_ASSERT_NEAR(cell(row, 2), first_bar, 0);
      CpScore* played = NULL;
      assert_int_equal(cp_score_load("m.mid", &played, NULL), CP_OK);
      assert_int_equal(played->n_notes, solo->n_notes + 4 - (size_t)first_bar);
      CP_ASSERT_NEAR(cp_score_seconds(played, played->notes[0].quarter), cell(row, 0), 1e-3);
      cp_score_free(played);
    }
  }
  cp_score_free(solo);
}

static void writes_onsets_and_labels(void** state) {
  (void)state;
  CpScore* score = NULL;
  assert_int_equal(cp_score_load("tune.mid", &score, NULL), CP_OK);
  for (size_t i = 0; i < CP_COUNT(COMMANDS); ++i) {
    succeed(COMMANDS[i], "--onsets notes.CSV --bars bars.txt --beats 'the beats.txt'");
    const char* row = next_line(cp_read_text("notes.CSV", text, sizeof text));
    assert_int_equal(cp_count_lines(row), cp_score_find_note(score, QUARTERS));
    assert_int_equal(strstr(row, ",attack\n") != NULL, i == 0);
    for (const CpNote* note = score->notes; *row; row = next_line(row), ++note) {
      CP_ASSERT_NEAR(cell(row, 0), 0.5 + note->quarter / 2, 0.025);
      CP_ASSERT_NEAR(cell(row, 5), note->pitch, 0);
    }
    row = cp_read_text("the beats.txt", text, sizeof text);
    for (int beat = 0; beat < QUARTERS; ++beat, row = next_line(row)) {
      char label[16];
      snprintf(label, sizeof label, "\t%d:%d\n", beat / 4 + 1, beat % 4 + 1);
      CP_ASSERT_NEAR(cell(row, 0), 0.5 + beat / 2.0, 0.025);
      assert_memory_equal(next_line(row) - strlen(label), label, strlen(label));
    }
    assert_int_equal(cp_count_lines(cp_read_text("bars.txt", text, sizeof text)), QUARTERS / 4);
  }
  cp_score_free(score);
}

static void an_output_may_have_the_longest_name(void** state) {
  (void)state;
  assert_int_equal(cp_run(cp_format("align tune.mid take.wav --bars %0251d.txt", 1)).status, 0);
  assert_int_equal(access(cp_format("%0251d.txt", 1), F_OK), 0);
}

static void names_the_piece_as_text(void** state) {
  (void)state;
  assert_int_equal(cp_run("align set take.wav --onsets o.csv --bars b.txt").status, 0);
  CP_ASSERT_CONTAINS(cp_read_text("o.csv", text, sizeof text), ",\"./=a,b");
  CP_ASSERT_CONTAINS(cp_read_text("b.txt", text, sizeof text), "\t1 =a,b");
}

static float* load_array(const char* path, CpShape* shape) {
  CpArrayFile* file = NULL;
  assert_int_equal(cp_array_file_open(path, NULL, &file, NULL), CP_OK);
  *shape = cp_array_file_info(file)->shape;
  float* const values = calloc(cp_shape_count(shape), sizeof *values);
  assert_int_equal(cp_array_file_read(file, 0, cp_shape_count(shape), CP_FLOAT32, values, NULL),
                   CP_OK);
  cp_array_file_free(file);
  return values;
}

static void writes_features_and_probabilities(void** state) {
  (void)state;
  for (size_t i = 0; i < CP_COUNT(COMMANDS); ++i) {
    succeed(COMMANDS[i], "--features f.npy --probabilities p.npy --onsets o.csv");
    CpShape heard;
    CpShape placed;
    float* const features = load_array("f.npy", &heard);
    float* const chances = load_array("p.npy", &placed);
    assert_memory_equal(heard.dims, ((size_t[]){HOPS, CP_FEATURE_KINDS, CP_FEATURE_PITCHES}),
                        3 * sizeof(size_t));
    assert_int_equal(placed.dims[0], HOPS);
    for (const char* row = next_line(cp_read_text("o.csv", text, sizeof text)); *row;
         row = next_line(row)) {
      const size_t hop = (size_t)(cell(row, 0) * CP_HOPS_PER_S) + 8;
      const size_t six_to_nine_hops_ago = hop * CP_FEATURE_KINDS + 5;
      assert_true(chances[hop * placed.dims[1] + (size_t)cell(row, 7)] > 0.5F);
      assert_true(features[six_to_nine_hops_ago * CP_FEATURE_PITCHES + (size_t)cell(row, 5) - 21] >
                  0.1F);
    }
    free(features);
    free(chances);
  }
}

static void adds_a_click_on_each_beat_and_nowhere_else(void** state) {
  (void)state;
  succeed("align", "--clicks clicks.flac");
  SF_INFO plain_info = {0};
  SF_INFO info = {0};
  SNDFILE* const plain = sf_open("take.wav", SFM_READ, &plain_info);
  SNDFILE* const clicked = sf_open("clicks.flac", SFM_READ, &info);
  assert_int_equal(info.frames, plain_info.frames);
  int n_clicks = 0;
  float pair[2];
  for (int frame = 0; sf_read_float(plain, pair, 1) && sf_read_float(clicked, pair + 1, 1);
       ++frame) {
    const double seconds = (double)frame / CP_TAKE_RATE;
    if (fabs(pair[1] - 0.7 * pair[0]) > 0.01 && seconds > 0.5 * n_clicks + 0.04) {
      CP_ASSERT_NEAR(seconds, 0.5 * ++n_clicks, 0.015);
    }
  }
  assert_int_equal(n_clicks, QUARTERS);
  sf_close(plain);
  sf_close(clicked);
}

static void draws_a_line_that_rises(void** state) {
  (void)state;
  succeed("replay", "--picture take.png");
  CpShape shape;
  float* const pixels = load_array("take.png", &shape);
  size_t last_y = shape.dims[0];
  for (size_t x = 300; x < 1400; x += 200) {
    size_t y = 70;
    while (pixels[y * shape.dims[1] + x] > pixels[0] / 2) {
      ++y;
    }
    assert_true(y + 40 < last_y && y < 480);
    last_y = y;
  }
  free(pixels);
}

static void refuses_outputs_that_would_lose_something(void** state) {
  (void)state;
  assert_int_equal(symlink("take.wav", "link.wav"), 0);
  cp_assert_fails("align tune.mid take.wav --midi ./tune.mid", 2, "would replace the input");
  cp_assert_fails("align set take.wav --midi set/other.mid", 2, "would replace the input");
  cp_assert_fails("replay tune.mid link.wav --clicks take.wav", 2, "would replace the input");
  cp_assert_fails("align tune.mid take.wav --picture set/other.mid", 2, "must be png");
  cp_assert_fails("align tune.mid take.wav --bars x.txt --beats set/../x.txt", 2, "two outputs");
  cp_assert_fails("align tune.mid take.wav --bars out.txt", 2, "two outputs");
  cp_assert_fails("align tune.mid take.wav --bars x.txt --midi no/x.mid", 1, "cannot be written");
  cp_assert_fails("replay tune.mid take.wav --method remas --features x.npy", 2, "lattice method");
  const CpRun piped = cp_run_under("cat take.wav |", "align tune.mid /dev/stdin --clicks x.wav");
  CP_ASSERT_CONTAINS(piped.err, "not a pipe");
  assert_no_files("x.*");
  assert_no_files(".x.*");
}

static void keeps_older_files_if_one_cannot_be_written(void** state) {
  (void)state;
  cp_write_text("old.txt", "old");
  const CpRun run =
      cp_run_under("ulimit -f 256;", "align tune.mid take.wav --bars old.txt --clicks big.wav");
  assert_int_equal(run.status, 1);
  CP_ASSERT_CONTAINS(run.err, "big.wav: ");
  assert_string_equal(cp_read_text("old.txt", text, sizeof text), "old");
  assert_no_files("big.*");
  assert_no_files(".[a-z]*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(prints_the_rows_of_replay_with_no_lag),
      cmocka_unit_test(aligns_a_list_as_it_does_one_pair),
      cmocka_unit_test(says_what_it_did_not_do),
      cmocka_unit_test(says_where_the_playing_starts_skips_and_stops),
      cmocka_unit_test(other_music_is_told_and_gets_no_labels),
      cmocka_unit_test(an_introduction_is_placed_as_far_as_there_was_time),
      cmocka_unit_test(writes_onsets_and_labels),
      cmocka_unit_test(an_output_may_have_the_longest_name),
      cmocka_unit_test(names_the_piece_as_text),
      cmocka_unit_test(writes_features_and_probabilities),
      cmocka_unit_test(adds_a_click_on_each_beat_and_nowhere_else),
      cmocka_unit_test(draws_a_line_that_rises),
      cmocka_unit_test(refuses_outputs_that_would_lose_something),
      cmocka_unit_test(keeps_older_files_if_one_cannot_be_written),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
