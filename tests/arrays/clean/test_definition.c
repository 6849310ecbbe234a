// The loop's components against their definition.
#include "gpu/arrays/clean/formulas.h"
#include "tests/arrays/clean/case.h"

/// One iteration straight from the definition, with no planes, cross terms or transforms.
static void iterate_plainly(const CpCase* c, const CpImage* shapes, const double* responses,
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

static void assert_follows_definition(CpCase* c) {
  c->options.iterations = 30;
  c->options.gain = 0.3;
  c->options.sigmas = 0;
  cp_image_add_noise(c->dirty, 0.01); // Breaks ties
  cp_case_clean(c);
  CpImage shapes[CP_CLEAN_MAX_SCALES] = {0};
  double responses[CP_CLEAN_MAX_SCALES] = {0};
  for (int s = 0; s < c->options.n_scales; ++s) {
    shapes[s] = cp_shape_image(c->options.scales[s]);
    responses[s] = cp_sky_convolved(cp_keep(cp_sky_convolve(c->psf, shapes[s])), shapes[s],
                                    c->psf.width / 2, c->psf.height / 2);
    assert_true(c->result.components[s] > 0);
  }
  const CpImage model = cp_empty_sky();
  for (int i = 0; i < c->options.iterations; ++i) {
    iterate_plainly(c, shapes, responses, model);
  }
  for (size_t i = 0; i < cp_image_count(model); ++i) {
    CP_ASSERT_NEAR(c->model.pixels[i], model.pixels[i], 2e-5);
  }
  assert_int_equal(c->result.end, CP_CLEAN_ITERATIONS);
  CP_ASSERT_NEAR(c->result.flux, cp_image_flux_near(model, 0, 0, INFINITY), 1e-3);
}

static void one_scale_is_hogbom(void** state) {
  (void)state;
  CpCase c = cp_case_observe(cp_mixed_sky(), cp_sky_psf(40, 33, 1));
  cp_case_set_scales(&c, 1, (double[]){0});
  assert_follows_definition(&c);
}

static void cross_terms_bias_and_choice_of_scale_follow_the_definition(void** state) {
  (void)state;
  const CpImage sky = cp_mixed_sky();
  cp_sky_add_blob(sky, 15, 15, 1.8, 5);
  CpCase c = cp_case_observe(sky, cp_sky_psf(41, 36, 1));
  *cp_pixel(c.psf, 26, 20) += 0.1F; // So that a mirrored PSF would show
  cp_case_set_scales(&c, 3, (double[]){0, 4, 9});
  assert_follows_definition(&c);
}

static void the_model_gets_the_shape_and_not_the_psf(void** state) {
  (void)state;
  const CpImage point = cp_empty_sky();
  *cp_pixel(point, 30, 25) = 7;
  const CpImage sky = cp_keep(cp_sky_convolve(point, cp_shape_image(8)));
  CpCase c = cp_case_observe(sky, cp_usual_psf());
  cp_case_set_scales(&c, 3, (double[]){0, 4, 8});
  c.options.gain = 1, c.options.bias = 0, c.options.threshold = 1e-4;
  cp_case_clean(&c);
  assert_int_equal(c.result.iterations, 1);
  assert_int_equal(c.result.components[2], 1);
  for (size_t i = 0; i < cp_image_count(sky); ++i) {
    CP_ASSERT_NEAR(c.model.pixels[i], sky.pixels[i], sky.pixels[i] * 1e-5);
  }
  // Half way out, 1 - ρ² is 0.75 and the spheroidal function 0.361.
  CP_ASSERT_NEAR(*cp_pixel(sky, 34, 25) / *cp_pixel(sky, 30, 25), 0.2708, 1e-3);
}

int main(int argc, char** argv) {
  cp_case_read_arguments(argc, argv);
  const struct CMUnitTest tests[] = {
      CP_CASE_TEST(one_scale_is_hogbom),
      CP_CASE_TEST(cross_terms_bias_and_choice_of_scale_follow_the_definition),
      CP_CASE_TEST(the_model_gets_the_shape_and_not_the_psf),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
