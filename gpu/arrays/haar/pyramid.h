// The Haar pyramid's formulas and layout, and how it is cut into passes, for both back ends.
//
// A step turns each 2 x 2 cell into a sum and three details. A side of odd length repeats its last
// sample, as in PyWavelets and MATLAB. The details across such a pair are zero and are not stored,
// so there are exactly as many coefficients as samples.
#ifndef COLLAPARTE_GPU_ARRAYS_HAAR_PYRAMID_H
#define COLLAPARTE_GPU_ARRAYS_HAAR_PYRAMID_H

#include "gpu/formula.h"

#include <stddef.h>
#include <sys/param.h>

enum {
  CP_HAAR_MAX_PASSES = 32
};

/// Samples, a b over c d; or coefficients, each in the place of its quarter of the array.
typedef struct {
  float a, b, c, d;
} CpHaarCell;

/// Its own inverse, when `scale` is a half.
CP_FORMULA CpHaarCell cp_haar_mix(CpHaarCell x, float scale) {
  const float top_sum = x.a + x.b;
  const float top_difference = x.a - x.b;
  const float bottom_sum = x.c + x.d;
  const float bottom_difference = x.c - x.d;
  const CpHaarCell mixed = {
      scale * (top_sum + bottom_sum), scale * (top_difference + bottom_difference),
      scale * (top_sum - bottom_sum), scale * (top_difference - bottom_difference)};
  return mixed;
}

/// What is left of a side after `steps`.
CP_FORMULA uint32_t cp_haar_side(uint32_t side, int steps) {
  return ((side - 1) >> steps) + 1;
}

/// Several steps that read and write memory once. They turn `fine` into `coarse` and details,
/// or back.
typedef struct {
  float* fine;
  float* coarse;
  float* coefficients;    ///< The whole array of them
  uint32_t width, height; ///< Of `fine`, whose rows have no gaps
  uint32_t coarse_pitch, pitch;
  int steps;
} CpHaarPass;

/// One step of a pass.
typedef struct {
  uint32_t width, height;           ///< Of what it splits
  uint32_t half_width, half_height; ///< Of its sums, which is also where the details start
  float scale;
} CpHaarStep;

CP_FORMULA CpHaarStep cp_haar_step(const CpHaarPass* pass, int index, bool inverse) {
  const uint32_t width = cp_haar_side(pass->width, index);
  const uint32_t height = cp_haar_side(pass->height, index);
  // A lone row or column is paired with itself, and this scale leaves it the 1-D transform.
  const float lone_scale = inverse ? 0.70710678F : 0.35355339F;
  const CpHaarStep step = {width, height, cp_haar_side(width, 1), cp_haar_side(height, 1),
                           width == 1 || height == 1 ? lone_scale : 0.5F};
  return step;
}

/// A whole transform. No step is taken on a single sample.
typedef struct {
  uint32_t width, height;
  int steps;
  bool inverse;
} CpHaarPyramid;

static inline size_t cp_haar_samples(const CpHaarPyramid* pyramid) {
  return (size_t)pyramid->width * pyramid->height;
}

/// How many steps a back end takes in one pass over an array of this size.
typedef int CpHaarDepth(uint32_t width, uint32_t height);

/// The floats of scratch memory that hold the sums between passes.
static inline size_t cp_haar_scratch_floats(const CpHaarPyramid* pyramid, CpHaarDepth* depth) {
  const int steps = depth(pyramid->width, pyramid->height);
  return 2 * (size_t)cp_haar_side(pyramid->width, steps) * cp_haar_side(pyramid->height, steps);
}

/// Lists the passes from fine to coarse, which the inverse takes backwards. Returns how many.
static inline int cp_haar_passes(const CpHaarPyramid* pyramid, CpHaarDepth* depth, const float* in,
                                 float* out, float* scratch, CpHaarPass* passes) {
  float* const coefficients = pyramid->inverse ? (float*)in : out;
  float* const halves[] = {scratch, scratch + cp_haar_scratch_floats(pyramid, depth) / 2};
  float* fine = pyramid->inverse ? out : (float*)in;
  int count = 0;
  for (int done = 0; done < pyramid->steps; ++count) {
    CpHaarPass* const pass = &passes[count];
    pass->width = cp_haar_side(pyramid->width, done);
    pass->height = cp_haar_side(pyramid->height, done);
    const int most = depth(pass->width, pass->height);
    const bool is_last = done + most >= pyramid->steps;
    pass->steps = is_last ? pyramid->steps - done : most;
    pass->fine = fine;
    pass->coarse = fine = is_last ? coefficients : halves[count % 2];
    pass->coarse_pitch = is_last ? pyramid->width : cp_haar_side(pass->width, most);
    pass->coefficients = coefficients;
    pass->pitch = pyramid->width;
    done += pass->steps;
  }
  return count;
}

#endif
