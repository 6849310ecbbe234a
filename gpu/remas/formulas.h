// The arithmetic of ReMAS, for both back ends.
//
// A spectrum x and a basis s are both scaled so that the mean of their beta-th powers is 1 (for
// beta 0, their geometric mean). With s at the gain that fits x best, their beta-divergence, as a
// mean over the bands, then follows from one dot product p = w . x:
//
//     beta    w                      divergence
//     0       1 / (s F)              ln p
//     1       ln s / F               mean(x ln x) - p
//     other   s^(beta - 1) / F       (1 - p^beta) / (beta (beta - 1))
#ifndef COLLAPARTE_GPU_REMAS_FORMULAS_H
#define COLLAPARTE_GPU_REMAS_FORMULAS_H

#include "base/remas_model.h"
#include "gpu/formula.h"

enum {
  CP_REMAS_WIDTH = 128,           ///< The bands, and zeros up to a whole number of vectors
  CP_REMAS_STRIDE = 116,          ///< Between bases' weights. A vector's overhang meets those zeros
  CP_REMAS_STEP = 4,              ///< The longest step, along either axis
  CP_REMAS_UNREACHED_BYTE = 0x7E, ///< Four of these are a float too large for any cost to change
};

#define CP_REMAS_WEIGHTS(n_bases) (((size_t)(n_bases)-1) * CP_REMAS_STRIDE + CP_REMAS_WIDTH)
#define CP_REMAS_UNREACHED 1e30F ///< No path has a total this high

CP_FORMULA float cp_remas_power(float x, float exponent) {
  return cp_exp(exponent * cp_log(x));
}

/// A band's share of the loudest. The floor lies under an FFT's rounding errors; it keeps
/// logarithms finite, and makes digital silence flat, as the basis of a rest is.
CP_FORMULA float cp_remas_share(float magnitude, float peak) {
  return cp_max(magnitude / cp_max(peak, 1e-18F), 1e-7F);
}

/// What each share adds to the sum that cp_remas_gain() takes.
CP_FORMULA float cp_remas_size(float share, float beta) {
  return beta == 0 ? cp_log(share) : cp_remas_power(share, beta);
}

/// The factor that turns shares into x or s.
CP_FORMULA float cp_remas_gain(float sizes, float beta) {
  const float mean = sizes / CP_REMAS_BANDS;
  return beta == 0 ? cp_exp(-mean) : cp_remas_power(mean, -1 / beta);
}

CP_FORMULA float cp_remas_weight(float s, float beta) {
  return (beta == 1 ? cp_log(s) : cp_remas_power(s, beta - 1)) / CP_REMAS_BANDS;
}

/// `self_product` is the dot product of x with its own weights, which only beta 1 needs.
CP_FORMULA float cp_remas_divergence(float product, float self_product, float beta) {
  if (beta == 1) {
    return self_product - product;
  }
  return beta == 0 ? cp_log(product) : (1 - cp_remas_power(product, beta)) / (beta * (beta - 1));
}

/// `squares` is the sum of the squared divergences of all the score's frames.
CP_FORMULA float cp_remas_cost_rate(float alpha, float squares) {
  return alpha / sqrtf(squares + 1e-20F);
}

/// 1 - e^-x. The costs that decide are tiny, and only a series keeps their digits.
CP_FORMULA float cp_remas_cost(float divergence, float rate) {
  const float x = rate * fabsf(divergence);
  return x < 0.05F ? x * (1 - x * (0.5F - x * (1.F / 6 - x * (1.F / 24)))) : 1 - cp_exp(-x);
}

/// The totals from which a cell can be reached in 1 to 4 hops.
typedef struct {
  float totals[CP_REMAS_STEP];
} CpRemasOrigins;

/// Each row is stored less the least totals of all rows before it, so that totals near the best
/// stay small and precise. Given those of the last rows, newest first, this finds by how much each
/// of these rows lies above the next row's base.
CP_FORMULA CpRemasOrigins cp_remas_bases(const float least[CP_REMAS_STEP]) {
  CpRemasOrigins bases;
  float sum = 0;
  CP_UNROLLED
  for (int i = 0; i < CP_REMAS_STEP; ++i) {
    sum += least[i] < CP_REMAS_UNREACHED ? least[i] : 0;
    bases.totals[i] = sum;
  }
  return bases;
}

/// `rows` are the last four, newest first. Each has four unreached cells before its first.
CP_FORMULA CpRemasOrigins cp_remas_origins(const float* const rows[CP_REMAS_STEP], int cell,
                                           CpRemasOrigins bases) {
  const float* const last = rows[0] + cell;
  const CpRemasOrigins origins = {
      {cp_min(cp_min(last[-1], last[-2]), cp_min(last[-3], last[-4])) - bases.totals[0],
       rows[1][cell - 1] - bases.totals[1], rows[2][cell - 1] - bases.totals[2],
       rows[3][cell - 1] - bases.totals[3]}};
  return origins;
}

/// A step pays the cell's cost once for each hop that it takes.
CP_FORMULA float cp_remas_total(CpRemasOrigins from, float cost) {
  return cp_min(cp_min(from.totals[0] + cost, from.totals[1] + 2 * cost),
                cp_min(from.totals[2] + 3 * cost, from.totals[3] + 4 * cost));
}

/// How many cells a path can have reached after one more hop.
CP_FORMULA int cp_remas_reach(int reach, int n_frames) {
  return reach + CP_REMAS_STEP < n_frames ? reach + CP_REMAS_STEP : n_frames;
}

#endif
