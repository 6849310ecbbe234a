// Synthetic PSFs and skies, and convolution by its definition.
#ifndef COLLAPARTE_TESTS_ARRAYS_CLEAN_SKY_H
#define COLLAPARTE_TESTS_ARRAYS_CLEAN_SKY_H

#include "tests/support/require.h"

#include <math.h>

typedef struct {
  int width, height;
  float* pixels;
} CpImage;

static inline size_t cp_image_count(CpImage image) {
  return (size_t)image.width * (size_t)image.height;
}

static inline CpImage cp_image(int width, int height) {
  return (CpImage){width, height, cp_allocate((size_t)width * (size_t)height, sizeof(float))};
}

static inline float* cp_pixel(CpImage image, int x, int y) {
  return image.pixels + (size_t)y * (size_t)image.width + (size_t)x;
}

static inline double cp_gaussian(double x, double y, double sd) {
  return exp(-(x * x + y * y) / (2 * sd * sd));
}

/// A main lobe 4 pixels wide and fringes that reach far. Like a real PSF, it has no negative power.
static inline CpImage cp_sky_psf(int width, int height, double peak) {
  const CpImage psf = cp_image(width, height);
  const int centre_x = width / 2;
  const int centre_y = height / 2;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const double x = column - centre_x;
      const double y = row - centre_y;
      const double fringes =
          cos(0.5 * x + 0.2 * y) + cos(0.6 * y - 0.3 * x) + cos(0.4 * x - 0.5 * y);
      *cp_pixel(psf, column, row) =
          (float)(peak * (0.91 * cp_gaussian(x, y, 1.7) + 0.03 * fringes * exp(-hypot(x, y) / 20)));
    }
  }
  return psf;
}

/// Adds a round Gaussian with this total flux.
static inline void cp_sky_add_blob(CpImage sky, int x, int y, double sd, double flux) {
  const int reach = (int)(5 * sd);
  for (int v = y > reach ? -reach : -y; v <= reach && y + v < sky.height; ++v) {
    for (int u = x > reach ? -reach : -x; u <= reach && x + u < sky.width; ++u) {
      *cp_pixel(sky, x + u, y + v) += (float)(flux * cp_gaussian(u, v, sd) / (2 * M_PI * sd * sd));
    }
  }
}

/// One pixel of sky * kernel, where the kernel's origin is its centre.
static inline double cp_sky_convolved(CpImage sky, CpImage kernel, int x, int y) {
  const int last_x = x + kernel.width / 2;
  const int last_y = y + kernel.height / 2;
  double sum = 0;
  for (int v = (int)fmax(0, last_y - sky.height + 1); v < kernel.height && v <= last_y; ++v) {
    for (int u = (int)fmax(0, last_x - sky.width + 1); u < kernel.width && u <= last_x; ++u) {
      sum += (double)*cp_pixel(kernel, u, v) * *cp_pixel(sky, last_x - u, last_y - v);
    }
  }
  return sum;
}

static inline CpImage cp_sky_convolve(CpImage sky, CpImage kernel) {
  const CpImage seen = cp_image(sky.width, sky.height);
  for (int y = 0; y < sky.height; ++y) {
    for (int x = 0; x < sky.width; ++x) {
      *cp_pixel(seen, x, y) = (float)cp_sky_convolved(sky, kernel, x, y);
    }
  }
  return seen;
}

#endif
