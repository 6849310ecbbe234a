// `collaparte haar`, as a user runs it.
#include "io/arrays/output.h"
#include "tests/cli/run.h"
#include "tests/io/arrays.h"

#include <signal.h>

#define CELL "2 cols 2 rows\n1 2\n3 5\n"

static const CpShape TWO_BY_TWO = {2, {2, 2}};
static const double CELL_VALUES[] = {1, 2, 3, 5};
static const double CELL_COEFFICIENTS[] = {5.5, -1.5, -2.5, 0.5};

enum {
  HEIGHT = 129,
  WIDTH = 255,
  COUNT = HEIGHT * WIDTH,
};

static double image[COUNT];

/// Small whole numbers, which a few steps and their inverse do not round.
static int set_up(void** state) {
  for (int i = 0; i < COUNT; ++i) {
    image[i] = i * i % 251;
  }
  if (cp_scratch_enter(state) != 0) {
    return -1;
  }
  cp_scratch_write("cell.txt", CELL, strlen(CELL));
  const CpArrayLayout layout = {.shape = {2, {HEIGHT, WIDTH}}, .type = CP_FLOAT64};
  return (int)cp_array_save("image.npy", &layout, image, NULL);
}

static void takes_one_step_and_says_where(void** state) {
  (void)state;
  cp_assert_runs("haar cell.txt out.npy", "1 step on 2 x 2 float32 values, on the CPU");
  cp_assert_array("out.npy", NULL, TWO_BY_TWO, CELL_COEFFICIENTS);
  cp_assert_runs("haar image.npy out.npy", "1 step on 129 x 255");
}

static void utf16_text_reads_as_plain_text_does(void** state) {
  (void)state;
  static const uint16_t text[] = u"\uFEFF" CELL;
  cp_scratch_write("wide.txt", text, sizeof text - sizeof *text);
  cp_assert_runs("haar wide.txt out.npy", "1 step on 2 x 2");
  cp_assert_array("out.npy", NULL, TWO_BY_TWO, CELL_COEFFICIENTS);
}

static void an_odd_image_comes_back_through_every_exact_format(void** state) {
  (void)state;
  const char* const names[] = {"c.npy", "c.fits", "c.data", "c.txt", "c.raw"};
  for (size_t i = 0; i < CP_COUNT(names); ++i) {
    char line[128];
    snprintf(line, sizeof line, "haar image.npy %s --steps 4", names[i]);
    cp_assert_runs(line, "4 steps");
    snprintf(line, sizeof line, "haar %s back.npy --steps 4 --inverse %s", names[i],
             strstr(names[i], "raw") ? "--shape 129x255" : "");
    cp_assert_runs(line, "4 inverse steps");
    cp_assert_array("back.npy", NULL, (CpShape){2, {HEIGHT, WIDTH}}, image);
  }
}

static void an_inverse_never_guesses_its_steps(void** state) {
  (void)state;
  cp_assert_runs("haar image.npy c.fits --steps 3", "3 steps");
  cp_assert_runs("haar c.fits back.fits --inverse", "3 inverse steps");
  cp_assert_array("back.fits", NULL, (CpShape){2, {HEIGHT, WIDTH}}, image);
  cp_assert_fails("haar c.fits none.npy --inverse --steps 2", 2, "made with --steps 3, not 2");
  cp_assert_fails("haar back.fits none.npy --inverse", 2, "does not record the steps");
  cp_assert_runs("haar image.npy c.npy --steps 3", "3 steps");
  cp_assert_fails("haar c.npy none.npy --inverse", 2, "c.npy does not record the steps");
}

static void a_vector_is_one_row(void** state) {
  (void)state;
  const CpArrayLayout layout = {.shape = {1, {COUNT}}, .type = CP_FLOAT64};
  assert_int_equal(cp_array_save("vector.npy", &layout, image, NULL), CP_OK);
  cp_assert_runs("haar vector.npy out.npy --steps all", "16 steps on 1 x 32895");
}

static void takes_the_originals_spellings(void** state) {
  (void)state;
  char text[128];
  cp_assert_runs("haar -blocksize 256 cell.txt out.data 1", "1 step");
  cp_assert_runs("haar -inverse -text out.data back.data 1", "1 inverse step");
  CP_ASSERT_CONTAINS(cp_read_text("back.data", text, sizeof text), "2 cols 2 rows\n");
  cp_assert_array("back.data", NULL, TWO_BY_TWO, CELL_VALUES);
  cp_assert_runs("haar image.npy out.npy 3", "3 steps");
  cp_assert_runs("haar image.npy out.npy 0", "8 steps");
  cp_assert_runs("haar image.npy out.npy -1", "8 steps");
  cp_assert_runs("haar image.npy out.npy 99999999999", "8 steps");
  const CpRun list = cp_run("haar -gpu list");
  assert_int_equal(list.status, 0);
  CP_ASSERT_CONTAINS(list.out, "cpu\n");
  cp_assert_fails("haar -gpu 999 cell.txt none.npy", 1, "GPU");
  assert_int_not_equal(access("none.npy", F_OK), 0);
}

static void refuses_wrong_calls(void** state) {
  (void)state;
  cp_assert_fails("haar cell.txt", 2, "OUT is missing");
  cp_assert_fails("haar cell.txt none.npy --steps 1.5", 2, "not '1.5'");
  cp_assert_fails("haar cell.txt none.npy 2 --steps 2", 2, "given twice");
  cp_assert_fails("haar cell.txt none.npy -gpu first", 2, "not 'first'");
  cp_assert_fails("haar cell.txt none.npy -gpu 0 --device cpu", 2, "not both");
  cp_assert_fails("haar cell.txt ./cell.txt", 2, "would replace the input");
  const CpArrayLayout cube = {.shape = {3, {2, 3, 4}}, .type = CP_FLOAT64};
  assert_int_equal(cp_array_save("cube.npy", &cube, image, NULL), CP_OK);
  const CpRun run = cp_run("haar cube.npy none.npy");
  assert_int_not_equal(run.status, 0);
  CP_ASSERT_CONTAINS(run.err, "cube.npy");
  assert_int_not_equal(access("none.npy", F_OK), 0);
}

// The original ignores a failed write, and exits with 0.
static void a_failed_write_is_an_error_and_keeps_the_old_file(void** state) {
  (void)state;
  cp_assert_fails("haar cell.txt nowhere/out.npy", 1, "nowhere/out.npy");
  signal(SIGXFSZ, SIG_IGN);
  const char* const names[] = {"kept.data", "kept.txt"};
  for (size_t i = 0; i < CP_COUNT(names); ++i) {
    char line[128];
    cp_scratch_write(names[i], CELL, strlen(CELL));
    snprintf(line, sizeof line, "haar image.npy %s", names[i]);
    const CpRun run = cp_run_under("prlimit --fsize=4096", line);
    assert_int_equal(run.status, 1);
    CP_ASSERT_CONTAINS(run.err, names[i]);
    assert_string_equal(cp_read_text(names[i], line, sizeof line), CELL);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_one_step_and_says_where),
      cmocka_unit_test(utf16_text_reads_as_plain_text_does),
      cmocka_unit_test(an_odd_image_comes_back_through_every_exact_format),
      cmocka_unit_test(an_inverse_never_guesses_its_steps),
      cmocka_unit_test(a_vector_is_one_row),
      cmocka_unit_test(takes_the_originals_spellings),
      cmocka_unit_test(refuses_wrong_calls),
      cmocka_unit_test(a_failed_write_is_an_error_and_keeps_the_old_file),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
