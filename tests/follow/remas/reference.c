#include "tests/follow/remas/reference.h"

#include "tests/support/require.h"

#include <float.h>
#include <math.h>

static double term(double x, double y, double beta) {
  if (beta == 0) {
    return x / y - log(x / y) - 1;
  }
  if (beta == 1) {
    return x * log(x / y) - x + y;
  }
  return (pow(x, beta) + (beta - 1) * pow(y, beta) - beta * x * pow(y, beta - 1)) /
         (beta * (beta - 1));
}

static double distance(const double* x, const double* basis, double beta) {
  double fit = 0;
  double norm = 0;
  for (int band = 0; band < CASE_BANDS; ++band) {
    fit += x[band] * pow(basis[band], beta - 1);
    norm += pow(basis[band], beta);
  }
  double sum = 0;
  for (int band = 0; band < CASE_BANDS; ++band) {
    sum += term(x[band], fit / norm * basis[band], beta);
  }
  return sum;
}

static bool starts(const CpCase* data, const double* bands, double beta, double* silence) {
  const double exponent = beta == 0 ? 1 : beta;
  double norm = 0;
  for (int band = 0; band < CASE_BANDS; ++band) {
    norm += pow(bands[band], exponent);
  }
  double x[CASE_BANDS];
  for (int band = 0; band < CASE_BANDS; ++band) {
    x[band] = bands[band] / pow(norm, 1 / exponent);
  }
  const double odds =
      1 / (1 + exp(distance(x, data->bases[0], beta) - distance(x, data->bases[1], beta)));
  const double quiet = odds * fmax(0.8 * *silence, 0.2 * (1 - *silence));
  const double loud = (1 - odds) * fmax(0.2 * *silence, 0.8 * (1 - *silence));
  *silence = quiet / (quiet + loud);
  return quiet <= loud;
}

static void find_costs(const CpCase* data, const double* bands, double beta, double* costs) {
  double distances[CASE_BASES];
  for (int unit = 0; unit < CASE_BASES; ++unit) {
    distances[unit] = distance(bands, data->bases[unit], beta);
  }
  double squares = 0;
  for (int state = 0; state < data->n_states; ++state) {
    for (int64_t frame = data->starts[state]; frame <= data->ends[state]; ++frame) {
      costs[frame] = fabs(distances[data->units[state]]);
      squares += costs[frame] * costs[frame];
    }
  }
  for (int frame = 0; frame < data->n_frames; ++frame) {
    costs[frame] = 1 - exp(-CASE_ALPHA * costs[frame] / (sqrt(squares) + DBL_EPSILON));
  }
}

/// Fills in row `t` of the table, and returns its best cell.
static CpReferenceEnd add_row(double* table, int width, int t, const double* costs) {
  double* const row = &table[t * width];
  int best = 0;
  for (int j = 0; j < width; ++j) {
    row[j] = INFINITY;
    for (int r = 1; r <= 4; ++r) {
      row[j] = j >= r ? fmin(row[j], table[(t - 1) * width + j - r] + costs[j]) : row[j];
      row[j] =
          j >= 1 && t >= r ? fmin(row[j], table[(t - r) * width + j - 1] + r * costs[j]) : row[j];
    }
    best = row[j] < row[best] ? j : best;
  }
  CpReferenceEnd end = {.frame = best};
  for (int i = 0, j = best - CP_REFERENCE_REACH; j <= best + CP_REFERENCE_REACH; ++i, ++j) {
    end.excess[i] = j >= 0 && j < width ? row[j] - row[best] : INFINITY;
  }
  return end;
}

void cp_reference_follow(const CpCase* data, const float* samples, int n_hops, double beta,
                         CpReferenceEnd* ends) {
  const int width = data->n_frames;
  double* const table = cp_allocate((size_t)(n_hops + 1) * (size_t)width, sizeof *table);
  double* const costs = cp_allocate((size_t)width, sizeof *costs);
  for (int j = 1; j < width; ++j) {
    table[j] = INFINITY;
  }
  double silence = 0.75;
  for (int hop = 0, t = 0; hop < n_hops; ++hop) {
    const int first_sample = (hop + 1) * CASE_HOP - CASE_WINDOW;
    ends[hop] = (CpReferenceEnd){.frame = -1};
    if (first_sample >= 0) {
      double bands[CASE_BANDS];
      cp_case_bands(data, samples + first_sample, bands);
      if (t > 0 || starts(data, bands, beta, &silence)) {
        find_costs(data, bands, beta, costs);
        ends[hop] = add_row(table, width, ++t, costs);
      }
    }
  }
  free(costs);
  free(table);
}
