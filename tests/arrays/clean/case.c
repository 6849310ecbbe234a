#include "tests/arrays/clean/case.h"

#include "gpu/arrays/clean/shapes.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

enum {
  MAX_IMAGES = 64
};

static CpDevice device = {CP_DEVICE_CPU, 0};
static float* kept[MAX_IMAGES]; ///< Freed after each test
static int n_kept;

void cp_case_read_arguments(int argc, char** argv) {
  device = cp_device_of_test(argc, argv);
  cmocka_set_test_filter(argc > 2 ? argv[2] : NULL);
}

CpImage cp_keep(CpImage image) {
  assert_true(n_kept < MAX_IMAGES);
  kept[n_kept++] = image.pixels;
  return image;
}

int cp_free_images(void** state) {
  (void)state;
  while (n_kept) {
    free(kept[--n_kept]);
  }
  return 0;
}

CpCase cp_case_observe(CpImage sky, CpImage psf) {
  CpCase c = {cp_keep(cp_sky_convolve(sky, psf)),       cp_keep(psf),
              cp_keep(cp_image(sky.width, sky.height)), cp_keep(cp_image(sky.width, sky.height)),
              cp_keep(cp_image(sky.width, sky.height)), .options = cp_clean_defaults()};
  c.options.width = (size_t)sky.width, c.options.height = (size_t)sky.height;
  c.options.psf_width = (size_t)psf.width, c.options.psf_height = (size_t)psf.height;
  c.options.psf = psf.pixels;
  c.options.device = device;
  return c;
}

CpImage cp_empty_sky(void) {
  return cp_keep(cp_image(CP_SKY_WIDTH, CP_SKY_HEIGHT));
}

CpImage cp_mixed_sky(void) {
  const CpImage sky = cp_empty_sky();
  *cp_pixel(sky, 12, 47) = 2;
  *cp_pixel(sky, CP_SKY_WIDTH - 1, 3) = -1;
  cp_sky_add_blob(sky, 45, 28, 4, 30);
  return sky;
}

CpImage cp_usual_psf(void) {
  return cp_sky_psf(2 * CP_SKY_WIDTH, 2 * CP_SKY_HEIGHT, 1);
}

void cp_case_set_scales(CpCase* c, int count, const double* scales) {
  memcpy(c->options.scales, scales, (size_t)count * sizeof *scales);
  c->options.n_scales = count;
}

void cp_image_add_noise(CpImage image, double sd) {
  CpRandom random = cp_random(5);
  for (size_t i = 0; i < cp_image_count(image); ++i) {
    image.pixels[i] += (float)(sd * cp_random_normal(&random));
  }
}

CpClean* cp_case_plan(CpCase* c) {
  CpClean* plan = NULL;
  CpError error;
  if (cp_clean_new(&c->options, &plan, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  c->info = *cp_clean_info(plan);
  return plan;
}

void cp_case_run(CpClean* plan, CpCase* c) {
  const CpCleanImages images = {c->dirty.pixels, c->mask, c->model.pixels, c->residual.pixels,
                                c->restored.pixels};
  CpError error;
  if (cp_clean_run(plan, &images, NULL, &c->result, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
}

void cp_case_clean(CpCase* c) {
  CpClean* const plan = cp_case_plan(c);
  cp_case_run(plan, c);
  cp_clean_free(plan);
}

double cp_image_largest(CpImage image) {
  double most = 0;
  for (size_t i = 0; i < cp_image_count(image); ++i) {
    most = fmax(most, fabsf(image.pixels[i]));
  }
  return most;
}

double cp_image_flux_near(CpImage image, int x, int y, double radius) {
  double sum = 0;
  for (int v = 0; v < image.height; ++v) {
    for (int u = 0; u < image.width; ++u) {
      sum += hypot(u - x, v - y) <= radius ? *cp_pixel(image, u, v) : 0;
    }
  }
  return sum;
}

void cp_assert_adds_up(const CpCase* c) {
  const CpImage seen = cp_keep(cp_sky_convolve(c->model, c->psf));
  const double tolerance = 3e-6 * fmax(cp_image_largest(c->dirty), cp_image_largest(seen));
  for (size_t i = 0; i < cp_image_count(seen); ++i) {
    if (isfinite(c->dirty.pixels[i])) {
      CP_ASSERT_NEAR(seen.pixels[i] + c->residual.pixels[i], c->dirty.pixels[i], tolerance);
    }
  }
}

CpImage cp_shape_image(double radius) {
  const int side = 2 * cp_clean_shape_reach(radius) + 1;
  const CpImage image = cp_keep(cp_image(side, side));
  cp_clean_shape_draw(radius, image.pixels);
  return image;
}
