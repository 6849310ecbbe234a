// The library call against the definition: `test_haar_pyramid [cpu|gpu [FILTER]]`.
#include "collaparte/haar.h"
#include "tests/harness.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

#include <sys/mman.h>

static CpDevice device = {CP_DEVICE_CPU, 0};

typedef struct {
  size_t height, width;
} Size;

static CpHaar* plan_for(Size size, int steps, bool inverse) {
  CpHaar* plan = NULL;
  CpError error;
  if (cp_haar_new(&(CpHaarOptions){size.width, size.height, steps, inverse, device}, &plan,
                  &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  return plan;
}

/// The result is for free(). Fails if anything is written past its end.
static float* transform(const float* in, Size size, int steps, bool inverse) {
  const size_t count = size.width * size.height;
  float* const out = cp_allocate(count + 1, sizeof *out);
  memset(out, 0xFF, (count + 1) * sizeof *out);
  CpHaar* const plan = plan_for(size, steps, inverse);
  assert_int_equal(cp_haar_run(plan, in, out, NULL, NULL), CP_OK);
  cp_haar_free(plan);
  assert_true(isnan(out[count]));
  return out;
}

static float* noise(Size size, double scale) {
  CpRandom random = cp_random((unsigned)(size.width + size.height));
  float* const values = cp_allocate(size.width * size.height, sizeof *values);
  for (size_t i = 0; i < size.width * size.height; ++i) {
    values[i] = (float)(scale * (2 * cp_random_uniform(&random) - 1));
  }
  return values;
}

/// One step along one row or column.
static void split_line(double* line, size_t length, size_t stride) {
  double* const split = cp_allocate(length + 1, sizeof *split);
  const size_t half = (length + 1) / 2;
  for (size_t i = 0; i < half; ++i) {
    const double first = line[2 * i * stride];
    const double second = 2 * i + 1 < length ? line[(2 * i + 1) * stride] : first;
    split[i] = (first + second) * M_SQRT1_2;
    split[half + i] = (first - second) * M_SQRT1_2;
  }
  for (size_t i = 0; i < length && length > 1; ++i) {
    line[i * stride] = split[i];
  }
  free(split);
}

/// The definition: rows, then columns, on a shrinking corner.
static double* reference(const float* in, Size size, int steps) {
  double* const values = cp_allocate(size.width * size.height, sizeof *values);
  for (size_t i = 0; i < size.width * size.height; ++i) {
    values[i] = in[i];
  }
  Size corner = size;
  for (int step = 0; step < (steps > 0 ? steps : 32); ++step) {
    for (size_t y = 0; y < corner.height; ++y) {
      split_line(values + y * size.width, corner.width, 1);
    }
    for (size_t x = 0; x < corner.width; ++x) {
      split_line(values + x, corner.height, size.width);
    }
    corner = (Size){(corner.height + 1) / 2, (corner.width + 1) / 2};
  }
  return values;
}

/// Checks the coefficients and the way back, to a tolerance that follows the data's scale.
static void check(Size size, int steps, double scale) {
  float* const samples = noise(size, scale);
  double* const expected = reference(samples, size, steps);
  float* const coefficients = transform(samples, size, steps, false);
  float* const back = transform(coefficients, size, steps, true);
  for (size_t i = 0; i < size.width * size.height; ++i) {
    // Repeating an odd edge doubles its sums at each step, and their rounding errors with them.
    if (!(fabs(coefficients[i] - expected[i]) <= 1e-4 * scale + 1e-6 * fabs(expected[i])) ||
        !(fabsf(back[i] - samples[i]) <= 2e-6 * scale)) {
      CP_FAIL_TEST("%zu x %zu, %d steps, at %zu: %g for %g, and back %g for %g", size.height,
                   size.width, steps, i, coefficients[i], expected[i], back[i], samples[i]);
    }
  }
  free(samples);
  free(expected);
  free(coefficients);
  free(back);
}

static void assert_transforms_to(const float* in, Size size, int steps, const double* expected) {
  float* const out = transform(in, size, steps, false);
  for (size_t i = 0; i < size.width * size.height; ++i) {
    CP_ASSERT_NEAR(out[i], expected[i], 1e-5);
  }
  free(out);
}

static void has_the_signs_and_quarters_of_pywavelets(void** state) {
  (void)state;
  assert_transforms_to((const float[]){1, 2, 3, 5}, (Size){2, 2}, 1,
                       (const double[]){5.5, -1.5, -2.5, 0.5});
}

// PDWT's users got other coefficients than MATLAB's. These are from pywt.wavedec2() in MATLAB's
// default mode, "symmetric", less the details that are zero by construction.
static void treats_an_odd_edge_as_matlab_and_pywavelets_do(void** state) {
  (void)state;
  const float in[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9};
  assert_transforms_to(
      in, (Size){3, 5}, 1,
      (const double[]){7.5, 8, 8, 4.5, 2, 13, 16, 18, -3, 2, -3.5, -3, 2, -2.5, 1});
}

// Taking all the row steps and then all the column steps is another transform.
static void later_steps_leave_earlier_details_alone(void** state) {
  (void)state;
  const Size size = {16, 16};
  float* const samples = noise(size, 1);
  float* const one = transform(samples, size, 1, false);
  float* const all = transform(samples, size, CP_HAAR_ALL_STEPS, false);
  for (size_t i = 0; i < size.width * size.height; ++i) {
    assert_true((one[i] == all[i]) == (i / 16 >= 8 || i % 16 >= 8));
  }
  free(samples);
  free(one);
  free(all);
}

static void keeps_the_energy_of_even_sides_and_lone_rows(void** state) {
  (void)state;
  const Size sizes[] = {{64, 64}, {8, 512}, {256, 2}, {1, 1024}};
  for (size_t s = 0; s < CP_COUNT(sizes); ++s) {
    float* const samples = noise(sizes[s], 1);
    float* const out = transform(samples, sizes[s], CP_HAAR_ALL_STEPS, false);
    double before = 0;
    double after = 0;
    for (size_t i = 0; i < sizes[s].width * sizes[s].height; ++i) {
      before += (double)samples[i] * samples[i];
      after += (double)out[i] * out[i];
    }
    CP_ASSERT_NEAR(after / before, 1, 1e-6);
    free(samples);
    free(out);
  }
}

// PyWavelets gives 129 x 255 back as 130 x 256, and the original drops an odd corner's last row.
static void odd_sizes_come_back_whole(void** state) {
  (void)state;
  for (int steps = 1; steps <= 8; ++steps) {
    check((Size){129, 255}, steps, 1);
    check((Size){100, 100}, steps, 1);
  }
}

static void is_right_across_tiles_and_passes(void** state) {
  (void)state;
  const Size sizes[] = {{1, 1},     {1, 2},     {2, 1},    {1, 70001}, {70001, 1},
                        {17, 5001}, {5001, 17}, {4099, 2}, {16, 4096}, {4096, 64},
                        {65, 4099}, {4099, 66}, {256, 384}};
  const int steps[] = {1, 3, 5, 6, 7, CP_HAAR_ALL_STEPS};
  for (size_t s = 0; s < CP_COUNT(sizes); ++s) {
    for (size_t i = 0; i < CP_COUNT(steps); ++i) {
      check(sizes[s], steps[i], 1);
    }
  }
  // Enough for every core, and for the GPU's large tiles.
  check((Size){1027, 2050}, CP_HAAR_ALL_STEPS, 1);
  check((Size){1026, 2051}, 2, 1);
}

// Long enough for the GPU to fit its tiles to them.
static void is_right_on_thin_arrays(void** state) {
  (void)state;
  const Size sizes[] = {{39001, 2}, {39001, 3}, {39002, 5}, {39003, 17}, {19301, 67}, {13001, 130}};
  for (size_t s = 0; s < CP_COUNT(sizes); ++s) {
    const int steps = s % 3 == 2 ? 2 : CP_HAAR_ALL_STEPS;
    check(sizes[s], steps, 1);
    check((Size){sizes[s].width, sizes[s].height}, steps, 1);
  }
  check((Size){4301, 515}, 5, 1);
}

// Large enough for the GPU to set details aside and gather them, and for the CPU to fetch ahead.
static void is_right_on_large_narrow_arrays(void** state) {
  (void)state;
  check((Size){80003, 67}, CP_HAAR_ALL_STEPS, 1);
  if (device.kind != CP_DEVICE_GPU) {
    return;
  }
  check((Size){1400001, 3}, CP_HAAR_ALL_STEPS, 1);
  check((Size){2100001, 2}, 9, 1);
  check((Size){44203, 95}, CP_HAAR_ALL_STEPS, 1);
  check((Size){63003, 67}, 2, 1);
  check((Size){66000, 64}, 5, 1);
}

static void is_right_at_random_sizes(void** state) {
  (void)state;
  CpRandom random = cp_random(1);
  for (int i = 0; i < 150; ++i) {
    const size_t height = (size_t)exp(6 * cp_random_uniform(&random));
    const size_t width = (size_t)exp(6 * cp_random_uniform(&random));
    check((Size){height, width}, cp_random_below(&random, 11), 1);
  }
}

// The original holds its results to an absolute 1e-6, whatever the data.
static void is_as_right_at_any_scale(void** state) {
  (void)state;
  check((Size){96, 160}, CP_HAAR_ALL_STEPS, 1e30);
  check((Size){96, 160}, CP_HAAR_ALL_STEPS, 1e-25);
}

static void a_blank_spoils_only_the_cells_that_hold_it(void** state) {
  (void)state;
  const Size size = {64, 64};
  float* const samples = noise(size, 1);
  samples[1000] = NAN;
  float* const out = transform(samples, size, 3, false);
  int n_blanks = 0;
  for (size_t i = 0; i < size.width * size.height; ++i) {
    n_blanks += isnan(out[i]) != 0;
  }
  assert_int_equal(n_blanks, 3 * 3 + 1);
  free(samples);
  free(out);
}

static void too_few_or_too_many_steps_mean_all(void** state) {
  (void)state;
  const int cases[][2] = {{-1, 8}, {0, 8}, {1, 1}, {7, 7}, {8, 8}, {9, 8}, {1000, 8}};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpHaar* const plan = plan_for((Size){5, 129}, cases[i][0], false);
    assert_int_equal(cp_haar_steps(plan), cases[i][1]);
    cp_haar_free(plan);
  }
}

static void refuses_sizes_out_of_range(void** state) {
  (void)state;
  CpHaar* plan = NULL;
  CpError error;
  assert_int_equal(cp_haar_new(&(CpHaarOptions){.height = 4}, &plan, &error), CP_ERR_ARGUMENT);
  const CpHaarOptions wide = {.width = ((size_t)1 << 32) + 2, .height = 2};
  assert_int_equal(cp_haar_new(&wide, &plan, &error), CP_ERR_LIMIT);
  CP_ASSERT_CONTAINS(error.message, "4294967298 columns");
  assert_null(plan);
}

/// Addresses with no memory behind them.
static float* reserve(size_t count) {
  void* const start = mmap(NULL, count * sizeof(float), PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  assert_true(start != MAP_FAILED);
  return start;
}

// The original's sizes are 32-bit, in which this array is empty and could not overlap anything.
static void counts_past_32_bits_and_refuses_overlap(void** state) {
  (void)state;
  const size_t count = (size_t)1 << 32;
  float* const arrays = reserve(count);
  CpHaar* const plan = plan_for((Size){1 << 16, 1 << 16}, 1, false);
  CpError error;
  assert_int_equal(cp_haar_run(plan, arrays, arrays + count - 1, NULL, &error), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "overlap");
  cp_haar_free(plan);
  munmap(arrays, count * sizeof *arrays);
}

// With the GPU's memory nearly full, pypwt returned black images and no error.
static void says_how_much_gpu_memory_is_lacking(void** state) {
  (void)state;
  if (device.kind != CP_DEVICE_GPU) {
    skip();
  }
  const size_t count = (size_t)1 << 37;
  float* const arrays = reserve(2 * count);
  CpHaar* const plan = plan_for((Size){1 << 18, 1 << 19}, 1, false);
  CpError error;
  assert_int_equal(cp_haar_run(plan, arrays, arrays + count, NULL, &error), CP_ERR_MEMORY);
  CP_ASSERT_CONTAINS(error.message, "needs 10");
  cp_haar_free(plan);
  munmap(arrays, 2 * count * sizeof *arrays);
  check((Size){64, 64}, 2, 1); // The failure does not stick
}

int main(int argc, char** argv) {
  device = cp_device_of_test(argc, argv);
  cmocka_set_test_filter(argc > 2 ? argv[2] : NULL);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(has_the_signs_and_quarters_of_pywavelets),
      cmocka_unit_test(treats_an_odd_edge_as_matlab_and_pywavelets_do),
      cmocka_unit_test(later_steps_leave_earlier_details_alone),
      cmocka_unit_test(keeps_the_energy_of_even_sides_and_lone_rows),
      cmocka_unit_test(odd_sizes_come_back_whole),
      cmocka_unit_test(is_right_across_tiles_and_passes),
      cmocka_unit_test(is_right_on_thin_arrays),
      cmocka_unit_test(is_right_on_large_narrow_arrays),
      cmocka_unit_test(is_right_at_random_sizes),
      cmocka_unit_test(is_as_right_at_any_scale),
      cmocka_unit_test(a_blank_spoils_only_the_cells_that_hold_it),
      cmocka_unit_test(too_few_or_too_many_steps_mean_all),
      cmocka_unit_test(refuses_sizes_out_of_range),
      cmocka_unit_test(counts_past_32_bits_and_refuses_overlap),
      cmocka_unit_test(says_how_much_gpu_memory_is_lacking),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
