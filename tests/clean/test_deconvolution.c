// The library on either back end: `test_clean_deconvolution [cpu|gpu [FILTER]]`.
#include "collaparte/clean.h"
#include "gpu/clean/shapes.h"
#include "tests/clean/sky.h"
#include "tests/harness.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

#include <stdio.h>

enum {
  WIDTH = 75,
  HEIGHT = 61,
  MAX_IMAGES = 64,
};

static CpDevice device = {CP_DEVICE_CPU, 0};
static float* kept[MAX_IMAGES]; ///< Freed after each test
static int n_kept;

static CpImage keep(CpImage image) {
  assert_true(n_kept < MAX_IMAGES);
  kept[n_kept++] = image.pixels;
  return image;
}

static int free_images(void** state) {
  (void)state;
  while (n_kept) {
    free(kept[--n_kept]);
  }
  return 0;
}

typedef struct {
  CpImage dirty, psf, model, residual, restored;
  const float* mask;
  CpCleanOptions options;
  CpCleanInfo info;
  CpCleanResult result;
} Case;

static Case observe(CpImage sky, CpImage psf) {
  Case c = {keep(cp_sky_convolve(sky, psf)),       keep(psf),
            keep(cp_image(sky.width, sky.height)), keep(cp_image(sky.width, sky.height)),
            keep(cp_image(sky.width, sky.height)), .options = cp_clean_defaults()};
  c.options.width = (size_t)sky.width, c.options.height = (size_t)sky.height;
  c.options.psf_width = (size_t)psf.width, c.options.psf_height = (size_t)psf.height;
  c.options.psf = psf.pixels;
  c.options.device = device;
  return c;
}

static CpImage empty_sky(void) {
  return keep(cp_image(WIDTH, HEIGHT));
}

/// A point of flux 2, one of -1 at the edge, and a blob of 30.
static CpImage mixed_sky(void) {
  const CpImage sky = empty_sky();
  *cp_pixel(sky, 12, 47) = 2;
  *cp_pixel(sky, WIDTH - 1, 3) = -1;
  cp_sky_add_blob(sky, 45, 28, 4, 30);
  return sky;
}

static CpImage usual_psf(void) {
  return cp_sky_psf(2 * WIDTH, 2 * HEIGHT, 1);
}

static void set_scales(Case* c, int count, const double* scales) {
  memcpy(c->options.scales, scales, (size_t)count * sizeof *scales);
  c->options.n_scales = count;
}

static void add_noise(CpImage image, double sd) {
  CpRandom random = cp_random(5);
  for (size_t i = 0; i < cp_image_count(image); ++i) {
    image.pixels[i] += (float)(sd * cp_random_normal(&random));
  }
}

static CpClean* plan_for(Case* c) {
  CpClean* plan = NULL;
  CpError error;
  if (cp_clean_new(&c->options, &plan, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  c->info = *cp_clean_info(plan);
  return plan;
}

static void run_plan(CpClean* plan, Case* c) {
  const CpCleanImages images = {c->dirty.pixels, c->mask, c->model.pixels, c->residual.pixels,
                                c->restored.pixels};
  CpError error;
  if (cp_clean_run(plan, &images, NULL, &c->result, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
}

static void clean(Case* c) {
  CpClean* const plan = plan_for(c);
  run_plan(plan, c);
  cp_clean_free(plan);
}

static double largest(CpImage image) {
  double most = 0;
  for (size_t i = 0; i < cp_image_count(image); ++i) {
    most = fmax(most, fabsf(image.pixels[i]));
  }
  return most;
}

static double flux_near(CpImage image, int x, int y, double radius) {
  double sum = 0;
  for (int v = 0; v < image.height; ++v) {
    for (int u = 0; u < image.width; ++u) {
      sum += hypot(u - x, v - y) <= radius ? *cp_pixel(image, u, v) : 0;
    }
  }
  return sum;
}

static void assert_adds_up(const Case* c) {
  const CpImage seen = keep(cp_sky_convolve(c->model, c->psf));
  const double tolerance = 3e-6 * fmax(largest(c->dirty), largest(seen));
  for (size_t i = 0; i < cp_image_count(seen); ++i) {
    if (isfinite(c->dirty.pixels[i])) {
      CP_ASSERT_NEAR(seen.pixels[i] + c->residual.pixels[i], c->dirty.pixels[i], tolerance);
    }
  }
}

static CpImage shape(double radius) {
  const int side = 2 * cp_clean_shape_reach(radius) + 1;
  const CpImage image = keep(cp_image(side, side));
  cp_clean_shape_draw(radius, image.pixels);
  return image;
}

/// One iteration straight from the definition, with no planes, cross terms or transforms.
static void iterate_plainly(const Case* c, const CpImage* shapes, const double* responses,
                            CpImage model) {
  const CpImage residual = cp_sky_convolve(model, c->psf);
  for (size_t i = 0; i < cp_image_count(model); ++i) {
    residual.pixels[i] = c->dirty.pixels[i] - residual.pixels[i];
  }
  const int n = c->options.n_scales;
  double best_score = -1;
  CpCleanPeak best = {0};
  for (int s = 0; s < n; ++s) {
    const double bias = 1 - 0.6 * c->options.scales[s] / fmax(1, c->options.scales[n - 1]);
    const int reach = shapes[s].width / 2;
    for (int y = reach; y < model.height - reach; ++y) {
      for (int x = reach; x < model.width - reach; ++x) {
        const double value = cp_sky_convolved(residual, shapes[s], x, y);
        if (bias * value * value / responses[s] > best_score) {
          best_score = bias * value * value / responses[s];
          best = (CpCleanPeak){s, x, y, (float)(c->options.gain * value / responses[s])};
        }
      }
    }
  }
  const CpImage stamp = shapes[best.scale];
  for (int v = 0; v < stamp.height; ++v) {
    for (int u = 0; u < stamp.width; ++u) {
      *cp_pixel(model, best.x + u - stamp.width / 2, best.y + v - stamp.height / 2) +=
          best.value * *cp_pixel(stamp, u, v);
    }
  }
  free(residual.pixels);
}

static void assert_follows_definition(Case* c) {
  c->options.iterations = 30;
  c->options.gain = 0.3;
  c->options.sigmas = 0;
  add_noise(c->dirty, 0.01); // Breaks ties
  clean(c);
  CpImage shapes[CP_CLEAN_MAX_SCALES] = {0};
  double responses[CP_CLEAN_MAX_SCALES] = {0};
  for (int s = 0; s < c->options.n_scales; ++s) {
    shapes[s] = shape(c->options.scales[s]);
    responses[s] = cp_sky_convolved(keep(cp_sky_convolve(c->psf, shapes[s])), shapes[s],
                                    c->psf.width / 2, c->psf.height / 2);
    assert_true(c->result.components[s] > 0);
  }
  const CpImage model = empty_sky();
  for (int i = 0; i < c->options.iterations; ++i) {
    iterate_plainly(c, shapes, responses, model);
  }
  for (size_t i = 0; i < cp_image_count(model); ++i) {
    CP_ASSERT_NEAR(c->model.pixels[i], model.pixels[i], 2e-5);
  }
  assert_int_equal(c->result.end, CP_CLEAN_ITERATIONS);
  CP_ASSERT_NEAR(c->result.flux, flux_near(model, 0, 0, INFINITY), 1e-3);
}

static void one_scale_is_hogbom(void** state) {
  (void)state;
  Case c = observe(mixed_sky(), cp_sky_psf(40, 33, 1));
  set_scales(&c, 1, (double[]){0});
  assert_follows_definition(&c);
}

static void cross_terms_bias_and_choice_of_scale_follow_the_definition(void** state) {
  (void)state;
  const CpImage sky = mixed_sky();
  cp_sky_add_blob(sky, 15, 15, 1.8, 5);
  Case c = observe(sky, cp_sky_psf(41, 36, 1));
  *cp_pixel(c.psf, 26, 20) += 0.1F; // So that a mirrored PSF would show
  set_scales(&c, 3, (double[]){0, 4, 9});
  assert_follows_definition(&c);
}

static void the_model_gets_the_shape_and_not_the_psf(void** state) {
  (void)state;
  const CpImage point = empty_sky();
  *cp_pixel(point, 30, 25) = 7;
  const CpImage sky = keep(cp_sky_convolve(point, shape(8)));
  Case c = observe(sky, usual_psf());
  set_scales(&c, 3, (double[]){0, 4, 8});
  c.options.gain = 1, c.options.bias = 0, c.options.threshold = 1e-4;
  clean(&c);
  assert_int_equal(c.result.iterations, 1);
  assert_int_equal(c.result.components[2], 1);
  for (size_t i = 0; i < cp_image_count(sky); ++i) {
    CP_ASSERT_NEAR(c.model.pixels[i], sky.pixels[i], sky.pixels[i] * 1e-5);
  }
  // Half way out, 1 - ρ² is 0.75 and the spheroidal function 0.361.
  CP_ASSERT_NEAR(*cp_pixel(sky, 34, 25) / *cp_pixel(sky, 30, 25), 0.2708, 1e-3);
}

static void the_defaults_recover_the_flux_of_points_and_blobs(void** state) {
  (void)state;
  for (int patch = 0; patch <= 32; patch += 32) {
    Case c = observe(mixed_sky(), usual_psf());
    c.options.patch = patch;
    add_noise(c.dirty, 0.002);
    clean(&c);
    assert_int_equal(c.result.end, CP_CLEAN_NOISE);
    CP_ASSERT_NEAR(flux_near(c.model, 12, 47, 8), 2, 0.04);
    CP_ASSERT_NEAR(flux_near(c.model, WIDTH - 1, 3, 8), -1, 0.02);
    CP_ASSERT_NEAR(flux_near(c.model, 45, 28, 22), 30, 0.6);
    CP_ASSERT_NEAR(*cp_pixel(c.restored, 12, 47), 2, 0.04);
    assert_true(largest(c.residual) < 0.012);
    assert_adds_up(&c);
  }
}

static void any_psf_size_peak_and_patch_reach_the_threshold(void** state) {
  const struct {
    int width, height, patch;
    double peak;
  } psfs[] = {{31, 28, 0, 1},
              {WIDTH, HEIGHT, 0, 250},
              {2 * WIDTH, 2 * HEIGHT, 25, 1e-6},
              {300, 200, 0, -3},
              {WIDTH, HEIGHT, 999, 1}};
  for (size_t i = 0; i < CP_COUNT(psfs); ++i) {
    Case c = observe(mixed_sky(), cp_sky_psf(psfs[i].width, psfs[i].height, psfs[i].peak));
    set_scales(&c, 3, (double[]){0, 4, 8});
    c.options.patch = psfs[i].patch;
    c.options.threshold = 0.05 * fabs(psfs[i].peak);
    c.options.sigmas = 0;
    clean(&c);
    assert_int_equal(c.result.end, CP_CLEAN_THRESHOLD);
    CP_ASSERT_NEAR(largest(c.residual) / c.options.threshold, 0.75, 0.2501);
    CP_ASSERT_NEAR(c.result.flux, 31, 2);
    CP_ASSERT_NEAR(*cp_pixel(c.restored, 12, 47), 2, 0.1);
    assert_adds_up(&c);
    free_images(state);
  }
}

/// A PSF with its peak at (x, y) and noise out to its edges. `centred` gets it padded with zeros.
static CpImage off_centre_psf(int width, int height, int x, int y, CpImage* centred) {
  const CpImage psf = keep(cp_image(width, height));
  add_noise(psf, 0.003);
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
    const CpImage sky = keep(cp_image(sides[0], sides[1]));
    add_noise(sky, 1);
    Case c = observe(sky, centred);
    c.options.psf = psf.pixels;
    c.options.psf_width = (size_t)psf.width, c.options.psf_height = (size_t)psf.height;
    c.options.patch = trial % 2 * cp_random_below(&random, 30);
    c.options.iterations = 50, c.options.sigmas = 0;
    clean(&c);
    assert_true(c.result.iterations > 0 && largest(c.residual) < largest(c.dirty));
    assert_true(isfinite(flux_near(c.restored, 0, 0, INFINITY)));
    assert_adds_up(&c);
    free_images(state);
  }
}

static void the_first_of_equal_magnitudes_wins_though_negative(void** state) {
  (void)state;
  const CpImage sky = keep(cp_image(4500, 40)); // More tiles across than a GPU has blocks
  *cp_pixel(sky, 4400, 9) = -1;
  *cp_pixel(sky, 4499, 9) = *cp_pixel(sky, 2, 10) = *cp_pixel(sky, 176, 39) = 1;
  Case c = observe(sky, cp_sky_psf(1, 1, 1));
  set_scales(&c, 1, (double[]){0});
  c.options.gain = 1;
  c.options.iterations = 1;
  clean(&c);
  CP_ASSERT_NEAR(*cp_pixel(c.model, 4400, 9), -1, 1e-6);
  c.options.iterations = 100;
  clean(&c);
  assert_int_equal(c.result.iterations, 4);
  assert_true(largest(c.residual) < 1e-6);
}

static void a_tall_image_is_cleaned_over_several_stretches(void** state) {
  (void)state;
  const CpImage sky = keep(cp_image(9, 30000)); // More rows of tiles than shared memory holds
  for (int y = 5; y < sky.height; y += 100) {
    *cp_pixel(sky, 4, y) = 1;
  }
  Case c = observe(sky, cp_sky_psf(9, 15, 1));
  set_scales(&c, 3, (double[]){0, 4, 5});
  c.options.threshold = 0.4;
  clean(&c);
  assert_int_equal(c.result.iterations, 300 * 9); // 0.9^9 is the first power below 0.4
  assert_adds_up(&c);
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
  Case c = observe(mixed_sky(), psf);
  c.options.iterations = 100;
  clean(&c);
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
  Case c = observe(mixed_sky(), usual_psf());
  const CpImage mask = empty_sky();
  for (int y = 10; y < 46; ++y) {
    for (int x = 27; x < 64; ++x) {
      *cp_pixel(mask, x, y) = 1;
    }
  }
  *cp_pixel(mask, 12, 47) = *cp_pixel(c.dirty, 54, 28) = NAN;
  set_scales(&c, 3, (double[]){0, 4, 8});
  c.options.iterations = 300;
  c.mask = mask.pixels;
  CpClean* const plan = plan_for(&c);
  run_plan(plan, &c);
  for (size_t i = 0; i < cp_image_count(mask); ++i) {
    assert_true(c.model.pixels[i] == 0 || (mask.pixels[i] == 1 && !isnan(c.dirty.pixels[i])));
    assert_int_equal(!isnan(c.restored.pixels[i]), !isnan(c.dirty.pixels[i]));
  }
  CP_ASSERT_NEAR(c.result.flux, 30, 3);
  assert_adds_up(&c);

  c.mask = empty_sky().pixels; // The plan keeps nothing of one run for the next
  run_plan(plan, &c);
  assert_int_equal(c.result.end, CP_CLEAN_NO_ROOM);
  assert_true(largest(c.model) == 0);
  c.mask = NULL;
  run_plan(plan, &c);
  CP_ASSERT_NEAR(flux_near(c.model, 12, 47, 8), 2, 0.3);
  cp_clean_free(plan);
}

static void large_scales_alone_do_not_repeat_one_component(void** state) {
  (void)state;
  const CpImage sky = keep(cp_image(128, 128));
  *cp_pixel(sky, 3, 60) = *cp_pixel(sky, 70, 64) = 5;
  Case c = observe(sky, cp_sky_psf(63, 63, 1));
  set_scales(&c, 3, (double[]){10, 25, 50});
  add_noise(c.dirty, 0.05);
  clean(&c);
  assert_int_equal(c.result.end, CP_CLEAN_NOISE);
  assert_in_range(c.result.iterations, 1, 1000);
}

static void noise_alone_or_nothing_ends_promptly(void** state) {
  (void)state;
  Case c = observe(keep(cp_image(256, 256)), cp_sky_psf(21, 21, 1));
  clean(&c);
  assert_int_equal(c.result.iterations, 0);
  assert_true(flux_near(c.restored, 0, 0, INFINITY) == 0);
  add_noise(c.dirty, 1);
  const CpImage white = c.dirty;
  const CpImage noises[] = {white, keep(cp_sky_convolve(white, shape(4)))};
  for (size_t i = 0; i < CP_COUNT(noises); ++i) {
    c.dirty = noises[i];
    clean(&c);
    assert_int_equal(c.result.end, CP_CLEAN_NOISE);
    assert_true(c.result.iterations < 30 && isfinite(c.result.flux));
  }
}

static void a_threshold_below_the_noise_ends_at_the_noise(void** state) {
  (void)state;
  Case c = observe(mixed_sky(), usual_psf());
  add_noise(c.dirty, 0.02);
  c.options.threshold = 1e-4, c.options.sigmas = 3, c.options.iterations = 1000000;
  clean(&c);
  assert_int_equal(c.result.end, CP_CLEAN_NOISE);
  assert_in_range(c.result.iterations, 10, 2000);
}

static void divergence_is_stopped(void** state) {
  (void)state;
  const CpImage psf = cp_image(5, 1);
  memcpy(psf.pixels, (float[]){-0.9F, -0.9F, 1, -0.9F, -0.9F}, 5 * sizeof(float));
  Case c = observe(mixed_sky(), psf);
  set_scales(&c, 2, (double[]){0, 6});
  clean(&c);
  assert_int_equal(c.info.n_scales, 1); // This PSF turns the larger scale negative
  assert_int_equal(c.result.end, CP_CLEAN_DIVERGED);
  assert_true(largest(c.residual) < 3 * largest(c.dirty));
}

static void assert_refused(CpCleanOptions options, CpStatus status, const char* cause) {
  CpClean* plan = NULL;
  CpError error;
  assert_int_equal(cp_clean_new(&options, &plan, &error), status);
  CP_ASSERT_CONTAINS(error.message, cause);
}

static void wrong_plans_are_refused(void** state) {
  (void)state;
  Case c = observe(empty_sky(), cp_image(5, 5));
  assert_refused(c.options, CP_ERR_FORMAT, "nothing but zeros");
  c.psf.pixels[12] = 1;
  set_scales(&c, 1, (double[]){40});
  assert_refused(c.options, CP_ERR_ARGUMENT, "more than the image");
  c.options.scales[0] = 10, c.options.patch = 8;
  assert_refused(c.options, CP_ERR_ARGUMENT, "a patch of at least 19");
  c.options.width = c.options.height = CP_CLEAN_MAX_SIDE;
  set_scales(&c, 3, (double[]){0, 2, 3});
  assert_refused(c.options, CP_ERR_LIMIT, "2^31");
  c.options.gain = NAN;
  assert_refused(c.options, CP_ERR_ARGUMENT, "gain");
}

#define TEST(name) cmocka_unit_test_teardown(name, free_images)

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "gpu") == 0) {
    device.kind = CP_DEVICE_GPU;
    cp_skip_without_gpu();
  }
  cmocka_set_test_filter(argc > 2 ? argv[2] : NULL);
  const struct CMUnitTest tests[] = {
      TEST(one_scale_is_hogbom),
      TEST(cross_terms_bias_and_choice_of_scale_follow_the_definition),
      TEST(the_model_gets_the_shape_and_not_the_psf),
      TEST(the_defaults_recover_the_flux_of_points_and_blobs),
      TEST(any_psf_size_peak_and_patch_reach_the_threshold),
      TEST(any_geometry_adds_up),
      TEST(the_first_of_equal_magnitudes_wins_though_negative),
      TEST(a_tall_image_is_cleaned_over_several_stretches),
      TEST(the_beam_is_fitted_and_restores_the_model),
      TEST(components_keep_inside_the_mask_and_off_blanks),
      TEST(large_scales_alone_do_not_repeat_one_component),
      TEST(noise_alone_or_nothing_ends_promptly),
      TEST(a_threshold_below_the_noise_ends_at_the_noise),
      TEST(divergence_is_stopped),
      TEST(wrong_plans_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
