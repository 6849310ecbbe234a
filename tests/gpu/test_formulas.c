// The shared formulas and the CPU's products, against plain arithmetic in double precision.
#include "gpu/lattice/step.h"
#include "gpu/pitch_net/product_cpu.h"
#include "tests/support/random.h"
#include "tests/support/testing.h"

static void exp_and_log_are_as_precise_as_stated(void** state) {
  (void)state;
  for (int i = -3999; i < 4000; ++i) {
    const float x = (float)i / 100;
    CP_ASSERT_NEAR(cp_exp(x) / exp((double)x), 1, 1e-5);
    CP_ASSERT_NEAR(cp_log(expf(x)), x, 1e-5);
  }
  assert_true(isnormal(cp_exp(-1e30F)) && isnormal(cp_exp(1e30F)));
}

static void windows_have_unit_gain(void** state) {
  (void)state;
  for (int window = 0; window < CP_NET_WINDOWS; ++window) {
    double sum = 0;
    for (int i = 0; i < CP_NET_FFT; ++i) {
      sum += cp_net_window(window, i);
    }
    CP_ASSERT_NEAR(sum, 1, 1e-4);
  }
}

static void bands_stay_inside_the_spectrum_at_any_tuning(void** state) {
  (void)state;
  for (int cents = -150; cents <= 150; cents += 10) {
    for (int i = 0; i < CP_NET_BANDS; ++i) {
      const CpBand band = cp_net_band(i, (float)cents / 100);
      assert_true(band.first_bin >= 0 && band.end_bin <= CP_NET_BINS);
      assert_true(cp_net_band_weight(band, band.first_bin - 1) == 0);
    }
  }
}

static void products_agree_with_plain_sums(void** state) {
  (void)state;
  enum {
    N_IN = 7,
    N_OUT = 8,
    COLUMNS = 112
  };
  static float numbers[N_IN + COLUMNS + N_IN * N_OUT + N_OUT];
  static float out[N_OUT][COLUMNS];
  CpRandom random = cp_random(1);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) {
    numbers[i] = (float)cp_random_normal(&random);
  }
  const float* in[N_IN];
  for (int i = 0; i < N_IN; ++i) {
    in[i] = numbers + i;
  }
  const float* const weights = numbers + N_IN + COLUMNS;
  const float* const bias = weights + N_IN * N_OUT;
  cp_product_run(&(CpProduct){in, weights, bias, *out, N_IN, N_OUT, COLUMNS});
  for (int j = 0; j < N_OUT; ++j) {
    for (int c = 0; c < COLUMNS; ++c) {
      double sum = bias[j];
      for (int i = 0; i < N_IN; ++i) {
        sum += (double)weights[i * N_OUT + j] * in[i][c];
      }
      CP_ASSERT_NEAR(out[j][c], sum, 1e-5);
    }
  }
}

static void a_cell_keeps_its_mass_and_leaves_when_due(void** state) {
  (void)state;
  const CpLatticeHop hop = {.belief = &(CpBelief){.scale = 1}};
  CpCell cell = {1, -1, {logf(2), 0.01F}, .survival = 1};
  CpFlow left = {0};
  int median_hops = 0;
  for (int age = 0; age < 1000; ++age) {
    float mass;
    left = cp_flow_add(
        left, cp_cell_step(&cell, &hop, (CpRowTerms){.written_hops = 40}, &(CpMatch){0}, &mass), 1);
    CP_ASSERT_NEAR(left.mass + cell.mass, 1, 1e-4);
    median_hops += left.mass < 0.5F;
  }
  CP_ASSERT_NEAR(median_hops, 80, 4);
  assert_true(cell.mass > 0); // A pause may last for ever
}

static void a_late_ending_slows_the_tempo_but_a_fermata_hardly_more(void** state) {
  (void)state;
  const CpStretch stretch = {0, 0.01F};
  const float early = cp_ending(50, 40, stretch, 0).stretch.mean;
  const float late = cp_ending(50, 62, stretch, 0).stretch.mean;
  const float fermata = cp_ending(50, 500, stretch, 0).stretch.mean;
  assert_true(early < -0.02F && late > 0.02F);
  assert_true(fermata < 2 * late);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exp_and_log_are_as_precise_as_stated),
      cmocka_unit_test(windows_have_unit_gain),
      cmocka_unit_test(bands_stay_inside_the_spectrum_at_any_tuning),
      cmocka_unit_test(products_agree_with_plain_sums),
      cmocka_unit_test(a_cell_keeps_its_mass_and_leaves_when_due),
      cmocka_unit_test(a_late_ending_slows_the_tempo_but_a_fermata_hardly_more),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
