#include "io/arrays/output.h"
#include "io/whole_file.h"
#include "tests/io/arrays.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>

enum {
  HEIGHT = 301,
  WIDTH = 257,
  COUNT = HEIGHT * WIDTH
};

static const char* const paths[] = {"o.npy", "o.FITS", "o.png", "o.data", "o.Txt", "o.raw"};
static const CpArrayLayout image = {.shape = {2, {HEIGHT, WIDTH}}, .type = CP_FLOAT64};
static double levels[COUNT];

static int set_up(void** state) {
  for (unsigned i = 0; i < COUNT; ++i) {
    levels[i] = i * i * 2654435761U >> 16;
  }
  return cp_scratch_enter(state);
}

static void assert_no_draft(void) {
  glob_t found;
  assert_int_equal(glob(".[!.]*", 0, NULL, &found), GLOB_NOMATCH);
}

static void assert_levels(const char* path) {
  cp_assert_array(path, strstr(path, ".raw") ? "301x257" : NULL, image.shape, levels);
}

static void every_format_takes_runs_in_any_order(void** state) {
  (void)state;
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    CpArrayOutput* output = NULL;
    assert_int_equal(cp_array_output_open(paths[i], &image, &output, NULL), CP_OK);
    assert_int_equal(cp_array_output_write(output, 7, COUNT - 7, levels + 7, NULL), CP_OK);
    assert_int_equal(cp_array_output_write(output, 0, 7, levels, NULL), CP_OK);
    assert_int_equal(cp_array_output_close(output, CP_OK, NULL), CP_OK);
    assert_levels(paths[i]);
  }
}

static void text_loses_no_digit(void** state) {
  (void)state;
  const float values[] = {1.0F / 3, -1e-30F, 16777215};
  const CpArrayLayout layout = {.shape = {1, {3}}, .is_text = true};
  assert_int_equal(cp_array_save("digits", &layout, values, NULL), CP_OK);
  CpArrayFile* const file = cp_open_array("digits", NULL);
  float found[3];
  assert_int_equal(cp_array_file_read(file, 0, 3, CP_FLOAT32, found, NULL), CP_OK);
  assert_memory_equal(found, values, sizeof values);
  cp_array_file_free(file);
}

static void a_picture_is_stretched_unless_it_holds_levels(void** state) {
  (void)state;
  static const double cases[][2][4] = {
      {{-1, 4, 0, NAN}, {0, 255, 51, 0}},
      {{1e-4, 0, 5e-4, INFINITY}, {51, 0, 255, 255}},
      {{-1e-4, 6.9999, 200.0001, 3}, {0, 7, 200, 3}},
      {{0.5, 0.5, 0.5, 0.5}, {0, 0, 0, 0}},
  };
  const CpArrayLayout layout = {.shape = {2, {2, 2}}, .type = CP_FLOAT64};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    assert_int_equal(cp_array_save("p.png", &layout, cases[i][0], NULL), CP_OK);
    cp_assert_array("p.png", NULL, layout.shape, cases[i][1]);
  }
}

static void a_failure_leaves_the_old_file(void** state) {
  (void)state;
  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  signal(SIGXFSZ, SIG_IGN);
  for (size_t i = 0; i < CP_COUNT(paths); ++i) {
    assert_int_equal(cp_array_save(paths[i], &image, levels, NULL), CP_OK);
    CpError error = {""};
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max});
    const CpStatus status = cp_array_save(paths[i], &image, levels, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, CP_ERR_IO);
    CP_ASSERT_CONTAINS(error.message, paths[i]);
    CP_ASSERT_CONTAINS(error.message, "File too large");

    CpArrayOutput* output = NULL;
    assert_int_equal(cp_array_output_open(paths[i], &image, &output, NULL), CP_OK);
    assert_int_equal(cp_array_output_write(output, 0, 1, levels, NULL), CP_OK);
    assert_int_not_equal(cp_array_output_close(output, CP_OK, NULL), CP_OK);
    assert_levels(paths[i]);
    assert_no_draft();
  }
}

static void unsuitable_outputs_are_refused(void** state) {
  (void)state;
  CpError error = {""};
  cp_scratch_write("in.npy", "x", 1);
  assert_int_equal(symlink("in.npy", "link.npy"), 0);
  const char* const inputs[] = {NULL, "in.npy"};
  static const char* const cases[][2] = {{"./in.npy", "would replace"},
                                         {"link.npy", "would replace"},
                                         {".", "not a plain file"},
                                         {"in.npy/o.npy", "Not a directory"},
                                         {"nowhere/o.npy", "No such file"}};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    assert_int_not_equal(cp_array_output_check(cases[i][0], inputs, 2, &error), CP_OK);
    CP_ASSERT_CONTAINS(error.message, cases[i][1]);
  }
  assert_int_equal(cp_array_output_check("new.npy", inputs, 2, NULL), CP_OK);
  assert_int_equal(cp_array_output_check("in.npy", inputs, 1, NULL), CP_OK);

  assert_int_equal(cp_array_save("o.wav", &image, levels, NULL), CP_ERR_ARGUMENT);
  const CpArrayLayout cube = {.shape = {3, {2, 2, 2}}};
  assert_int_equal(cp_array_save("cube.png", &cube, levels, &error), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "two axes");
  assert_no_draft();
}

static void a_signal_handler_can_remove_drafts(void** state) {
  (void)state;
  CpArrayOutput* output = NULL;
  assert_int_equal(cp_array_output_open("o.npy", &image, &output, NULL), CP_OK);
  cp_whole_file_remove_drafts();
  assert_no_draft();
  cp_array_output_close(output, CP_ERR_IO, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_format_takes_runs_in_any_order),
      cmocka_unit_test(text_loses_no_digit),
      cmocka_unit_test(a_picture_is_stretched_unless_it_holds_levels),
      cmocka_unit_test(a_failure_leaves_the_old_file),
      cmocka_unit_test(unsuitable_outputs_are_refused),
      cmocka_unit_test(a_signal_handler_can_remove_drafts),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
