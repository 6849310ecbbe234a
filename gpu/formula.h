// The small formulas that several of the numerical modules share, for both back ends.
#ifndef COLLAPARTE_GPU_FORMULA_H
#define COLLAPARTE_GPU_FORMULA_H

#include "base/vector_math.h"

/// The squared magnitude of a complex number.
CP_FORMULA float cp_power(float real, float imaginary) {
  return real * real + imaginary * imaginary;
}

CP_FORMULA float cp_sigmoid(float x) {
  return 1 / (1 + cp_exp(-x));
}

#endif
