// Images, PSFs and patches of every size and place.
#include "tests/arrays/clean/case.h"
#include "tests/support/random.h"

static void any_psf_size_peak_and_patch_reach_the_threshold(void** state) {
  const struct {
    int width, height, patch;
    double peak;
  } psfs[] = {{31, 28, 0, 1},
              {CP_SKY_WIDTH, CP_SKY_HEIGHT, 0, 250},
              {2 * CP_SKY_WIDTH, 2 * CP_SKY_HEIGHT, 25, 1e-6},
              {300, 200, 0, -3},
              {CP_SKY_WIDTH, CP_SKY_HEIGHT, 999, 1}};
  for (size_t i = 0; i < CP_COUNT(psfs); ++i) {
    CpCase c =
        cp_case_observe(cp_mixed_sky(), cp_sky_psf(psfs[i].width, psfs[i].height, psfs[i].peak));
    cp_case_set_scales(&c, 3, (double[]){0, 4, 8});
    c.options.patch = psfs[i].patch;
    c.options.threshold = 0.05 * fabs(psfs[i].peak);
    c.options.sigmas = 0;
    cp_case_clean(&c);
    assert_int_equal(c.result.end, CP_CLEAN_THRESHOLD);
    CP_ASSERT_NEAR(cp_image_largest(c.residual) / c.options.threshold, 0.75, 0.2501);
    CP_ASSERT_NEAR(c.result.flux, 31, 2);
    CP_ASSERT_NEAR(*cp_pixel(c.restored, 12, 47), 2, 0.1);
    cp_assert_adds_up(&c);
    cp_free_images(state);
  }
}

/// A PSF with its peak at (x, y) and noise out to its edges. `centred` gets it padded with zeros.
static CpImage off_centre_psf(int width, int height, int x, int y, CpImage* centred) {
  const CpImage psf = cp_keep(cp_image(width, height));
  cp_image_add_noise(psf, 0.003);
  *centred = cp_image(2 * width, 2 * height);
  for (int v = 0; v < height; ++v) {
    for (int u = 0; u < width; ++u) {
      *cp_pixel(psf, u, v) += (float)cp_gaussian(u - x, v - y, 0.8);
      *cp_pixel(*centred, u - x + width, v - y + height) = *cp_pixel(psf, u, v);
    }
  }
  return psf;
}

static void any_geometry_adds_up(void** state) {
  CpRandom random = cp_random(3);
  for (int trial = 0; trial < 40; ++trial) {
    const int limit = trial % 4 ? 40 : 3;
    const int sides[] = {1 + cp_random_below(&random, limit), 1 + cp_random_below(&random, 40),
                         1 + cp_random_below(&random, 90), 1 + cp_random_below(&random, 90)};
    const int x = cp_random_below(&random, sides[2]);
    const int y = cp_random_below(&random, sides[3]);
    CpImage centred;
    const CpImage psf = off_centre_psf(sides[2], sides[3], x, y, &centred);
    const CpImage sky = cp_keep(cp_image(sides[0], sides[1]));
    cp_image_add_noise(sky, 1);
    CpCase c = cp_case_observe(sky, centred);
    c.options.psf = psf.pixels;
    c.options.psf_width = (size_t)psf.width, c.options.psf_height = (size_t)psf.height;
    c.options.patch = trial % 2 * cp_random_below(&random, 30);
    c.options.iterations = 50, c.options.sigmas = 0;
    cp_case_clean(&c);
    assert_true(c.result.iterations > 0 &&
                cp_image_largest(c.residual) < cp_image_largest(c.dirty));
    assert_true(isfinite(cp_image_flux_near(c.restored, 0, 0, INFINITY)));
    cp_assert_adds_up(&c);
    cp_free_images(state);
  }
}

static void the_first_of_equal_magnitudes_wins_though_negative(void** state) {
  (void)state;
  const CpImage sky = cp_keep(cp_image(4500, 40)); // More tiles across than a GPU has blocks
  *cp_pixel(sky, 4400, 9) = -1;
  *cp_pixel(sky, 4499, 9) = *cp_pixel(sky, 2, 10) = *cp_pixel(sky, 176, 39) = 1;
  CpCase c = cp_case_observe(sky, cp_sky_psf(1, 1, 1));
  cp_case_set_scales(&c, 1, (double[]){0});
  c.options.gain = 1;
  c.options.iterations = 1;
  cp_case_clean(&c);
  CP_ASSERT_NEAR(*cp_pixel(c.model, 4400, 9), -1, 1e-6);
  c.options.iterations = 100;
  cp_case_clean(&c);
  assert_int_equal(c.result.iterations, 4);
  assert_true(cp_image_largest(c.residual) < 1e-6);
}

static void a_long_image_is_cleaned_over_several_batches(void** state) {
  (void)state;
  // At nine scales, a GPU has more tiles than its shared memory holds.
  const CpImage sky = cp_keep(cp_image(30000, 9));
  for (int x = 5; x < sky.width; x += 100) {
    *cp_pixel(sky, x, 4) = 1;
  }
  CpCase c = cp_case_observe(sky, cp_sky_psf(15, 9, 1));
  cp_case_set_scales(&c, 9, (double[]){0, 3.6, 3.8, 4, 4.2, 4.4, 4.6, 4.8, 5});
  c.options.threshold = 0.4;
  cp_case_clean(&c);
  assert_int_equal(c.result.iterations, 300 * 9); // 0.9^9 is the first power below 0.4
  cp_assert_adds_up(&c);
}

int main(int argc, char** argv) {
  cp_case_read_arguments(argc, argv);
  const struct CMUnitTest tests[] = {
      CP_CASE_TEST(any_psf_size_peak_and_patch_reach_the_threshold),
      CP_CASE_TEST(any_geometry_adds_up),
      CP_CASE_TEST(the_first_of_equal_magnitudes_wins_though_negative),
      CP_CASE_TEST(a_long_image_is_cleaned_over_several_batches),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
