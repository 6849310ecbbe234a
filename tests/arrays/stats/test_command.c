// `collaparte stats`, as a user runs it.
#include "io/arrays/output.h"
#include "tests/cli/run.h"
#include "tests/scratch.h"

#include <unistd.h>

static const float FRAMES[] = {1, 3, 100, 1, 3, 100, NAN, NAN, 7, NAN, NAN, 7};

static void save(const char* path, CpShape shape, CpElementType type, const void* values) {
  const CpArrayLayout layout = {.shape = shape, .type = type};
  assert_int_equal(cp_array_save(path, &layout, values, NULL), CP_OK);
}

static void assert_prints(const char* arguments, const char* expected) {
  const CpRun run = cp_run(arguments);
  assert_int_equal(run.status, 0);
  assert_string_equal(run.out, expected);
  assert_string_equal(run.err, "collaparte: measured on the CPU\n");
}

static void every_format_gives_the_same_row(void** state) {
  (void)state;
  static const char* const paths[] = {"frames.npy", "frames.fits", "frames.raw"};
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    save(paths[i], (CpShape){3, {2, 2, 3}}, CP_FLOAT32, FRAMES);
  }
  const char* const expected = "batch,mean,sd,count,min,max\n0,2,1,4,1,3\n";
  assert_prints("stats frames.npy --offset 1", expected);
  assert_prints("stats frames.fits --offset 1", expected);
  assert_prints("stats frames.raw --shape 4x3 --offset 1", expected);
}

static void a_blank_batch_has_no_figures(void** state) {
  (void)state;
  save("frames.npy", (CpShape){3, {2, 2, 3}}, CP_FLOAT32, FRAMES);
  assert_prints("stats frames.npy --batch --offset 1",
                "batch,mean,sd,count,min,max\n0,2,1,4,1,3\n1,,,0,,\n");
  assert_prints("stats frames.npy --batch --offset 1 --json",
                "[\n"
                "  {\"mean\": 2, \"sd\": 1, \"count\": 4, \"min\": 1, \"max\": 3},\n"
                "  {\"mean\": null, \"sd\": null, \"count\": 0, \"min\": null, \"max\": null}\n"
                "]\n");
}

static void tiles_say_where_they_start(void** state) {
  (void)state;
  save("frames.npy", (CpShape){3, {2, 2, 3}}, CP_FLOAT32, FRAMES);
  assert_prints("stats frames.npy --tile-width 2",
                "batch,plane,row,column,mean,sd,count,min,max\n"
                "0,0,0,0,2,1,4,1,3\n0,0,0,2,100,0,2,100,100\n0,1,0,0,,,0,,\n0,1,0,2,7,0,2,7,7\n");
  CP_ASSERT_CONTAINS(cp_run("stats frames.npy --tiles --json").out,
                     "{\"plane\": 1, \"row\": 0, \"column\": 0, \"mean\": 7, \"sd\": 0, "
                     "\"count\": 2, \"min\": 7, \"max\": 7}\n  ]}\n]\n");
}

static void float64_is_clipped_without_rounding(void** state) {
  (void)state;
  double values[42] = {[40] = 1e7 + 20, [41] = 2e7};
  for (size_t i = 0; i < 40; ++i) {
    values[i] = 1e7 + (i % 2 ? 0.125 : 0.25);
  }
  save("level.npy", (CpShape){1, {CP_COUNT(values)}}, CP_FLOAT64, values);
  CP_ASSERT_CONTAINS(cp_run("stats level.npy --sigma 3").out, "\n0,10000000.1875,0.0625,40,");
  CP_ASSERT_CONTAINS(cp_run("stats level.npy --sigma 3 --rounds 1").out,
                     ",41,10000000.125,10000020\n");
}

/// Makes a FITS image an extension, by the cards that the standard asks for.
static void append_as_extension(const char* image, FILE* file) {
  fprintf(file, "%-80s%.240s%-80s%-80s%-80s%-2320s", "XTENSION= 'IMAGE   '", image + 80,
          "PCOUNT  =                    0", "GCOUNT  =                    1", "END", "");
  assert_int_equal(fwrite(image + 2880, 1, 2880, file), 2880);
}

static void what_is_assumed_or_left_out_is_told(void** state) {
  (void)state;
  cp_scratch_write("wide.bin", (double[]){1, 2}, 2 * sizeof(double));
  CP_ASSERT_CONTAINS(cp_run("stats wide.bin").err, "a square of 4 little-endian float32 values");
  CP_ASSERT_CONTAINS(cp_run("spectrogram wide.bin s.npy").err, "a row of 4 little-endian float32");

  static char bytes[3 * 2880];
  save("chips.fits", (CpShape){1, {3}}, CP_FLOAT32, FRAMES);
  cp_read_text("chips.fits", bytes, sizeof bytes);
  FILE* const chips = fopen("chips.fits", "abe");
  assert_non_null(chips);
  append_as_extension(bytes, chips);
  append_as_extension(bytes, chips);
  assert_int_equal(fclose(chips), 0);
  const CpRun run = cp_run("stats chips.fits");
  CP_ASSERT_CONTAINS(run.err, "chips.fits: it holds 3 images, and only the first is read");
  CP_ASSERT_CONTAINS(run.out, ",3,1,100\n");

  save("two.npy", (CpShape){1, {3}}, CP_FLOAT32, FRAMES);
  assert_int_equal(truncate("two.npy", 1000), 0);
  CP_ASSERT_CONTAINS(cp_run("stats two.npy").err, "two.npy: only its first array is read");
}

static void wrong_calls_name_their_cause(void** state) {
  (void)state;
  save("line.npy", (CpShape){1, {12}}, CP_FLOAT32, FRAMES);
  cp_assert_fails("stats", 2, "IN");
  cp_assert_fails("stats line.npy --sigma 0", 2, "--sigma");
  cp_assert_fails("stats line.npy --rounds 2", 2, "needs --sigma");
  cp_assert_fails("stats line.npy --offset 12", 2, "line.npy has rows of 12 values");
  cp_assert_fails("stats line.npy --batch", 2, "line.npy has one axis");
  cp_assert_fails("stats absent.npy", 1, "absent.npy");
  cp_assert_fails("stats line.npy --device gpu:999", 1, "GPU");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_format_gives_the_same_row),
      cmocka_unit_test(a_blank_batch_has_no_figures),
      cmocka_unit_test(tiles_say_where_they_start),
      cmocka_unit_test(float64_is_clipped_without_rounding),
      cmocka_unit_test(what_is_assumed_or_left_out_is_told),
      cmocka_unit_test(wrong_calls_name_their_cause),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
