// Where a run ends, and which plans are refused.
#include "tests/arrays/clean/case.h"

static void large_scales_alone_do_not_repeat_one_component(void** state) {
  (void)state;
  const CpImage sky = cp_keep(cp_image(128, 128));
  *cp_pixel(sky, 3, 60) = *cp_pixel(sky, 70, 64) = 5;
  CpCase c = cp_case_observe(sky, cp_sky_psf(63, 63, 1));
  cp_case_set_scales(&c, 3, (double[]){10, 25, 50});
  cp_image_add_noise(c.dirty, 0.05);
  cp_case_clean(&c);
  assert_int_equal(c.result.end, CP_CLEAN_NOISE);
  assert_in_range(c.result.iterations, 1, 1000);
}

static void noise_alone_or_nothing_ends_promptly(void** state) {
  (void)state;
  CpCase c = cp_case_observe(cp_keep(cp_image(256, 256)), cp_sky_psf(21, 21, 1));
  cp_case_clean(&c);
  assert_int_equal(c.result.iterations, 0);
  assert_true(cp_image_flux_near(c.restored, 0, 0, INFINITY) == 0);
  cp_image_add_noise(c.dirty, 1);
  const CpImage white = c.dirty;
  const CpImage padded = cp_keep(cp_image(256, 256));
  memcpy(padded.pixels, white.pixels, cp_image_count(white) / 3 * sizeof(float));
  const CpImage noises[] = {white, padded, cp_keep(cp_sky_convolve(white, cp_shape_image(4)))};
  for (size_t i = 0; i < CP_COUNT(noises); ++i) {
    c.dirty = noises[i];
    c.options.sigmas = 4;
    cp_case_clean(&c);
    assert_int_equal(c.result.end, CP_CLEAN_NOISE);
    assert_true(c.result.iterations < 30 && isfinite(c.result.flux));
    c.options.sigmas = cp_clean_defaults().sigmas; // Which one pixel of noise in 370 passes
    cp_case_clean(&c);
    assert_int_equal(c.result.end, CP_CLEAN_NOISE);
    assert_in_range(c.result.iterations, 0, cp_image_count(white) / 100);
  }
}

static void a_threshold_below_the_noise_ends_at_the_noise(void** state) {
  (void)state;
  CpCase c = cp_case_observe(cp_mixed_sky(), cp_usual_psf());
  cp_image_add_noise(c.dirty, 0.02);
  c.options.threshold = 1e-4, c.options.sigmas = 3, c.options.iterations = 1000000;
  cp_case_clean(&c);
  assert_int_equal(c.result.end, CP_CLEAN_NOISE);
  assert_in_range(c.result.iterations, 10, 2000);
}

static void divergence_is_stopped(void** state) {
  (void)state;
  const CpImage psf = cp_image(5, 1);
  memcpy(psf.pixels, (float[]){-0.9F, -0.9F, 1, -0.9F, -0.9F}, 5 * sizeof(float));
  CpCase c = cp_case_observe(cp_mixed_sky(), psf);
  cp_case_set_scales(&c, 2, (double[]){0, 6});
  cp_case_clean(&c);
  assert_int_equal(c.info.n_scales, 1); // This PSF turns the larger scale negative
  assert_int_equal(c.result.end, CP_CLEAN_DIVERGED);
  assert_true(cp_image_largest(c.residual) < 3 * cp_image_largest(c.dirty));
}

static void assert_refused(CpCleanOptions options, CpStatus status, const char* cause) {
  CpClean* plan = NULL;
  CpError error;
  assert_int_equal(cp_clean_new(&options, &plan, &error), status);
  CP_ASSERT_CONTAINS(error.message, cause);
}

static void wrong_plans_are_refused(void** state) {
  (void)state;
  CpCase c = cp_case_observe(cp_empty_sky(), cp_image(5, 5));
  assert_refused(c.options, CP_ERR_FORMAT, "nothing but zeros");
  c.psf.pixels[12] = 1;
  cp_case_set_scales(&c, 1, (double[]){40});
  assert_refused(c.options, CP_ERR_ARGUMENT, "more than the image");
  c.options.scales[0] = 10, c.options.patch = 8;
  assert_refused(c.options, CP_ERR_ARGUMENT, "a patch of at least 19");
  c.options.width = c.options.height = CP_CLEAN_MAX_SIDE;
  cp_case_set_scales(&c, 3, (double[]){0, 2, 3});
  assert_refused(c.options, CP_ERR_LIMIT, "2^31");
  c.options.gain = NAN;
  assert_refused(c.options, CP_ERR_ARGUMENT, "gain");
}

int main(int argc, char** argv) {
  cp_case_read_arguments(argc, argv);
  const struct CMUnitTest tests[] = {
      CP_CASE_TEST(large_scales_alone_do_not_repeat_one_component),
      CP_CASE_TEST(noise_alone_or_nothing_ends_promptly),
      CP_CASE_TEST(a_threshold_below_the_noise_ends_at_the_noise),
      CP_CASE_TEST(divergence_is_stopped),
      CP_CASE_TEST(wrong_plans_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
