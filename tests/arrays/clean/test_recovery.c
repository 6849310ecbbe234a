// What the model and the restored image recover of a sky.
#include "tests/arrays/clean/case.h"

static void the_defaults_recover_the_flux_of_points_and_blobs(void** state) {
  (void)state;
  const int patches[] = {CP_CLEAN_AUTO_PATCH, 0, 32};
  for (size_t i = 0; i < CP_COUNT(patches); ++i) {
    CpCase c = cp_case_observe(cp_mixed_sky(), cp_usual_psf());
    c.options.patch = patches[i];
    cp_image_add_noise(c.dirty, 0.002);
    cp_case_clean(&c);
    assert_int_equal(c.result.end, CP_CLEAN_NOISE);
    CP_ASSERT_NEAR(cp_image_flux_near(c.model, 12, 47, 8), 2, 0.04);
    CP_ASSERT_NEAR(cp_image_flux_near(c.model, CP_SKY_WIDTH - 1, 3, 8), -1, 0.02);
    CP_ASSERT_NEAR(cp_image_flux_near(c.model, 45, 28, 22), 30, 0.6);
    CP_ASSERT_NEAR(*cp_pixel(c.restored, 12, 47), 2, 0.04);
    assert_true(cp_image_largest(c.residual) < 0.012);
    cp_assert_adds_up(&c);
  }
}

static void emission_that_fills_the_image_is_not_taken_for_noise(void** state) {
  (void)state;
  const CpImage sky = cp_empty_sky();
  cp_sky_add_blob(sky, 40, 28, 14, 500);
  CpCase c = cp_case_observe(sky, cp_sky_psf(31, 31, 1));
  cp_image_add_noise(c.dirty, 0.005);
  cp_case_clean(&c);
  assert_int_equal(c.result.end, CP_CLEAN_NOISE);
  CP_ASSERT_NEAR(c.result.flux / cp_image_flux_near(sky, 0, 0, INFINITY), 1, 0.02);
}

static void a_psf_that_wraps_round_its_edges_is_made_whole(void** state) {
  (void)state;
  CpCase c = cp_case_observe(cp_mixed_sky(), cp_sky_psf(41, 36, 1));
  const CpImage wrapped = cp_keep(cp_image(41, 36));
  const int peaks[][2] = {{0, 0}, {40, 0}, {20, 0}, {0, 18}};
  c.options.psf = wrapped.pixels;
  c.options.iterations = 200;
  for (size_t i = 0; i < CP_COUNT(peaks); ++i) {
    for (int y = 0; y < 36; ++y) {
      for (int x = 0; x < 41; ++x) {
        *cp_pixel(wrapped, (x + 21 + peaks[i][0]) % 41, (y + 18 + peaks[i][1]) % 36) =
            *cp_pixel(c.psf, x, y);
      }
    }
    cp_case_clean(&c);
    CP_ASSERT_NEAR(*cp_pixel(c.restored, 12, 47), 2, 0.1);
    CP_ASSERT_NEAR(c.result.flux, 31, 3);
  }
}

static void the_beam_leaves_out_sidelobes_beyond_shallow_dips(void** state) {
  (void)state;
  const int ways[][2] = {{8, 0}, {0, 8}, {6, 6}};
  for (size_t i = 0; i < CP_COUNT(ways); ++i) {
    const CpImage psf = cp_image(41, 41);
    for (int y = -20; y <= 20; ++y) {
      for (int x = -20; x <= 20; ++x) {
        const double sidelobes = cp_gaussian(x - ways[i][0], y - ways[i][1], 2.5) +
                                 cp_gaussian(x + ways[i][0], y + ways[i][1], 2.5);
        *cp_pixel(psf, x + 20, y + 20) = (float)(cp_gaussian(x, y, 2.5) + 0.6 * sidelobes);
      }
    }
    CpCase c = cp_case_observe(cp_keep(cp_image(16, 16)), psf);
    cp_clean_free(cp_case_plan(&c));
    CP_ASSERT_NEAR(c.info.beam.major / (2.35482 * 2.5), 1.1, 0.15);
  }
}

static void the_beam_is_fitted_and_restores_the_model(void** state) {
  (void)state;
  const CpImage psf = cp_image(41, 41);
  for (int y = -20; y <= 20; ++y) {
    for (int x = -20; x <= 20; ++x) {
      const double along = x * cos(0.5) + y * sin(0.5);
      const double across = y * cos(0.5) - x * sin(0.5);
      *cp_pixel(psf, x + 20, y + 20) = (float)cp_gaussian(along / 3, across / 1.2, 1);
    }
  }
  CpCase c = cp_case_observe(cp_mixed_sky(), psf);
  c.options.iterations = 100;
  cp_case_clean(&c);
  CP_ASSERT_NEAR(c.info.beam.major, 2.35482 * 3, 1e-3);
  CP_ASSERT_NEAR(c.info.beam.minor, 2.35482 * 1.2, 1e-3);
  CP_ASSERT_NEAR(c.info.beam.angle, 0.5, 1e-4);
  assert_true(c.result.flux > 15);
  for (size_t i = 0; i < cp_image_count(c.dirty); ++i) { // Because here the beam is the PSF
    CP_ASSERT_NEAR(c.restored.pixels[i], c.dirty.pixels[i], 1e-4);
  }
}

static void components_keep_inside_the_mask_and_off_blanks(void** state) {
  (void)state;
  CpCase c = cp_case_observe(cp_mixed_sky(), cp_usual_psf());
  const CpImage mask = cp_empty_sky();
  for (int y = 10; y < 46; ++y) {
    for (int x = 27; x < 64; ++x) {
      *cp_pixel(mask, x, y) = 1;
    }
  }
  *cp_pixel(mask, 12, 47) = *cp_pixel(c.dirty, 54, 28) = NAN;
  cp_case_set_scales(&c, 3, (double[]){0, 4, 8});
  c.options.iterations = 300;
  c.mask = mask.pixels;
  CpClean* const plan = cp_case_plan(&c);
  cp_case_run(plan, &c);
  for (size_t i = 0; i < cp_image_count(mask); ++i) {
    assert_true(c.model.pixels[i] == 0 || (mask.pixels[i] == 1 && !isnan(c.dirty.pixels[i])));
    assert_int_equal(!isnan(c.restored.pixels[i]), !isnan(c.dirty.pixels[i]));
  }
  CP_ASSERT_NEAR(c.result.flux, 30, 3);
  cp_assert_adds_up(&c);

  c.mask = cp_empty_sky().pixels; // The plan keeps nothing of one run for the next
  cp_case_run(plan, &c);
  assert_int_equal(c.result.end, CP_CLEAN_NO_ROOM);
  assert_true(cp_image_largest(c.model) == 0);
  c.mask = NULL;
  cp_case_run(plan, &c);
  CP_ASSERT_NEAR(cp_image_flux_near(c.model, 12, 47, 8), 2, 0.3);
  cp_clean_free(plan);
}

int main(int argc, char** argv) {
  cp_case_read_arguments(argc, argv);
  const struct CMUnitTest tests[] = {
      CP_CASE_TEST(the_defaults_recover_the_flux_of_points_and_blobs),
      CP_CASE_TEST(emission_that_fills_the_image_is_not_taken_for_noise),
      CP_CASE_TEST(a_psf_that_wraps_round_its_edges_is_made_whole),
      CP_CASE_TEST(the_beam_leaves_out_sidelobes_beyond_shallow_dips),
      CP_CASE_TEST(the_beam_is_fitted_and_restores_the_model),
      CP_CASE_TEST(components_keep_inside_the_mask_and_off_blanks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
