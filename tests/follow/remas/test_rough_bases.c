// The divergences from bases in a byte a weight, against those from floats.
#include "gpu/remas/rough_bases.h"
#include "tests/harness.h"
#include "tests/support/random.h"

enum {
  N_BASES = 150
};

/// A few peaks over a floor 60 dB down.
static void invent(CpRandom* random, float bands[CP_REMAS_BANDS]) {
  for (int band = 0; band < CP_REMAS_BANDS; ++band) {
    bands[band] = (float)(1e-3 + pow(cp_random_uniform(random), 12));
  }
}

static void errors_are_small_beside_a_usual_divergence(void** state) {
  (void)state;
  static const float betas[] = {-2, 0, 0.5F, 0.99F, 1, 1.01F, 1.5F, 2, 5, 100};
  static float weights[CP_REMAS_WEIGHTS(N_BASES)];
  CpRandom random = cp_random(1);
  for (size_t i = 0; i < CP_COUNT(betas); ++i) {
    float bands[CP_REMAS_BANDS];
    for (size_t basis = 0; basis < N_BASES; ++basis) {
      invent(&random, bands);
      cp_remas_weigh(bands, betas[i], weights + basis * CP_REMAS_STRIDE);
    }
    CpRemasSpectrum spectrum;
    cp_remas_scale(bands, betas[i], &spectrum); // It is the last basis
    float exact[N_BASES];
    float rough[N_BASES];
    cp_remas_compare(&spectrum, weights, N_BASES, exact);
    CpRoughBases* const bases = cp_rough_bases_new(weights, N_BASES, betas[i]);
    cp_rough_bases_compare(bases, &spectrum, rough);
    free(bases);
    double errors = 0;
    double squares = 0;
    for (size_t basis = 0; basis < N_BASES; ++basis) {
      errors += pow(rough[basis] - exact[basis], 2);
      squares += pow(exact[basis], 2);
    }
    CP_ASSERT_NEAR(sqrt(errors / squares), 0, 0.004);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(errors_are_small_beside_a_usual_divergence)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
