#include "gpu/arrays/clean/shapes.h"

#include <stdlib.h>

#define LOBE_LEVEL 0.35        // The main lobe is the part above this, around the peak
#define FLANKED_LOBE_LEVEL 0.5 // Or this, if sidelobes rise from its flanks and so widen them
#define LEAST_LEVEL 1e-3       // Stands in for a neighbour of the peak that has no logarithm
#define LEAST_ROUNDNESS 1e-4   // The squared ratio of the axes, below which a lobe is a ridge
#define FOUR_LN_2 (4 * M_LN2)

/// Schwab's rational approximation to the prolate spheroidal function, for a squared radius < 1.
static double spheroidal(double squared) {
  static const double p[2][5] = {{0.08203343, -0.3644705, 0.6278660, -0.5335581, 0.2312756},
                                 {0.004028559, -0.03697768, 0.1021332, -0.1201436, 0.06412774}};
  static const double q[2][2] = {{0.8212018, 0.2078043}, {0.9599102, 0.2918724}};
  const int part = squared >= 0.75 * 0.75;
  const double e = squared - (part ? 1 : 0.75 * 0.75);
  double above = 0;
  for (int i = 4; i >= 0; --i) {
    above = above * e + p[part][i];
  }
  return above / (1 + e * (q[part][0] + e * q[part][1]));
}

int cp_clean_shape_reach(double radius) {
  return (int)ceil(fmax(radius, 1)) - 1;
}

double cp_clean_shape_draw(double radius, float* square) {
  const int reach = cp_clean_shape_reach(radius);
  int count = 0;
  double sum = 0;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const double squared = (x * x + y * y) / fmax(radius * radius, 1);
      square[count] = squared < 1 ? (float)((1 - squared) * spheroidal(squared)) : 0;
      sum += square[count++];
    }
  }
  double power = 0;
  for (int i = 0; i < count; ++i) {
    square[i] = (float)(square[i] / sum);
    power += square[i] * square[i];
  }
  return power;
}

/// The normal equations of -ln PSF = a x² + b xy + c y², with their right side as a last column.
typedef struct {
  double sums[3][4];
  int n_pixels;
  double floor;    ///< Of the lobe
  bool is_flanked; ///< Whether the PSF rises again before it falls to that
} Fit;

static double level(const CpCleanSource* psf, int dx, int dy) {
  const int x = psf->origin_x + dx;
  const int y = psf->origin_y + dy;
  return x >= 0 && x < psf->width && y >= 0 && y < psf->height ? cp_clean_read(psf, x, y) : 0;
}

/// Weights by the squared level, which makes errors in the logarithm count as errors in the level.
static void add_pixel(Fit* fit, double x, double y, double value) {
  const double terms[4] = {x * x, x * y, y * y, -log(value)};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 4; ++j) {
      fit->sums[i][j] += value * value * terms[i] * terms[j];
    }
  }
}

/// Whether a pixel is in the main lobe, given the level of its neighbour that is. The lobe ends
/// where it rises again, since a dip before a sidelobe need not be deep.
static bool is_in_lobe(Fit* fit, double value, double inner) {
  fit->is_flanked |= value > inner;
  return value > fit->floor && value <= inner;
}

/// Climbs along the lobe's ridge a row at a time, and goes down both its sides.
static void add_rows(Fit* fit, const CpCleanSource* psf, int first, int step) {
  double last_top = 1;
  for (int y = first, ridge = 0;; y += step) {
    const int way = level(psf, ridge + 1, y) > level(psf, ridge - 1, y) ? 1 : -1;
    while (level(psf, ridge + way, y) > level(psf, ridge, y)) {
      ridge += way;
    }
    if (!is_in_lobe(fit, level(psf, ridge, y), last_top)) {
      return;
    }
    last_top = level(psf, ridge, y);
    int left = ridge;
    int right = ridge;
    while (is_in_lobe(fit, level(psf, left - 1, y), level(psf, left, y))) {
      --left;
    }
    while (is_in_lobe(fit, level(psf, right + 1, y), level(psf, right, y))) {
      ++right;
    }
    for (int x = left; x <= right; ++x, ++fit->n_pixels) {
      add_pixel(fit, x, y, level(psf, x, y));
    }
  }
}

static void solve(Fit* fit, double solution[3]) {
  for (int pivot = 0; pivot < 3; ++pivot) {
    for (int row = 0; row < 3; ++row) {
      const double share = row == pivot ? 0 : fit->sums[row][pivot] / fit->sums[pivot][pivot];
      for (int j = 0; j < 4; ++j) {
        fit->sums[row][j] -= share * fit->sums[pivot][j];
      }
    }
  }
  for (int i = 0; i < 3; ++i) {
    solution[i] = fit->sums[i][3] / fit->sums[i][i];
  }
}

static Fit gather_lobe(const CpCleanSource* psf, double least) {
  Fit fit = {.floor = least};
  add_rows(&fit, psf, 0, 1);
  add_rows(&fit, psf, -1, -1);
  return fit;
}

CpCleanBeam cp_clean_beam_fit(const CpCleanSource* psf) {
  Fit fit = gather_lobe(psf, LOBE_LEVEL);
  if (fit.is_flanked) {
    fit = gather_lobe(psf, FLANKED_LOBE_LEVEL);
  }
  // The peak's neighbours always count, or a coarsely sampled lobe would leave nothing to fit.
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      if (level(psf, x, y) <= fit.floor) {
        add_pixel(&fit, x, y, fmax(level(psf, x, y), LEAST_LEVEL));
      }
    }
  }
  double k[3];
  solve(&fit, k);
  const double mean = (k[0] + k[2]) / 2;
  const double spread = hypot(k[0] - k[2], k[1]) / 2;
  if (mean - spread > LEAST_ROUNDNESS * mean) {
    return (CpCleanBeam){sqrt(FOUR_LN_2 / (mean - spread)), sqrt(FOUR_LN_2 / (mean + spread)),
                         atan2(-k[1], k[2] - k[0]) / 2};
  }
  // No ellipse fits a flat top or a ridge, so take the round beam whose lobe has the same area.
  const double width = sqrt(FOUR_LN_2 * fit.n_pixels / (M_PI * -log(fit.floor)));
  return (CpCleanBeam){width, width, 0};
}

double cp_clean_beam_reach(CpCleanBeam beam) {
  return ceil(2.5 * beam.major);
}

void cp_clean_beam_draw(CpCleanBeam beam, int reach_x, int reach_y, float* pixels) {
  const double cosine = cos(beam.angle);
  const double sine = sin(beam.angle);
  for (int y = -reach_y; y <= reach_y; ++y) {
    for (int x = -reach_x; x <= reach_x; ++x) {
      const double along = (x * cosine + y * sine) / beam.major;
      const double across = (y * cosine - x * sine) / beam.minor;
      *pixels++ = (float)exp(-FOUR_LN_2 * (along * along + across * across));
    }
  }
}
