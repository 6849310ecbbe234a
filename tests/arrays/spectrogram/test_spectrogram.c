// The library call, on the device that the argument names: cpu or gpu.
#include "gpu/arrays/spectrogram/window.h"
#include "tests/arrays/spectrogram/reference.h"
#include "tests/harness.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

#include <stdio.h>

static CpSpectrogramOptions defaults;

static void check(const CpSpectrogramOptions* options, size_t n_samples) {
  CpSpectrogram* const plan = cp_test_plan(options);
  float* const samples = cp_test_signal(n_samples, (unsigned)options->segment);
  float* const levels = cp_test_levels(plan, samples, n_samples);
  cp_assert_spectrogram(plan, samples, n_samples, levels);
  free(levels);
  free(samples);
  cp_spectrogram_free(plan);
}

static void every_power_of_two_follows_the_definition(void** state) {
  (void)state;
  CpSpectrogramOptions options = defaults;
  for (int size = 1; size <= 65536; size *= 2) {
    for (options.detrend = 0; options.detrend <= CP_DETREND_NONE; ++options.detrend) {
      options.fft_size = size;
      options.segment = options.detrend == CP_DETREND_LINEAR ? size - size / 5 : size;
      check(&options, 5 * (size_t)size + 3);
    }
  }
}

static void awkward_sizes_follow_the_definition(void** state) {
  (void)state;
  static const int sizes[] = {6,    9,    23,   441,  480,  1009,  1023, 1125,
                              2000, 4099, 4410, 8000, 9600, 17920, 20011};
  CpSpectrogramOptions options = defaults;
  for (size_t i = 0; i < CP_COUNT(sizes); ++i) {
    for (options.detrend = 0; options.detrend <= CP_DETREND_NONE; ++options.detrend) {
      options.fft_size = sizes[i];
      options.segment = sizes[i] - (options.detrend == CP_DETREND_LINEAR ? sizes[i] / 5 : 0);
      check(&options, 5 * (size_t)sizes[i] + 3);
    }
  }
}

static void random_options_follow_the_definition(void** state) {
  (void)state;
  CpRandom random = cp_random(1);
  for (int trial = 0; trial < 24; ++trial) {
    CpSpectrogramOptions options = defaults;
    options.rate_hz = 1 + cp_random_below(&random, 96000);
    options.fft_size = trial % 4 ? 32 << trial % 7 : 3 + cp_random_below(&random, 1000);
    options.segment = options.fft_size - trial % 3 * cp_random_below(&random, options.fft_size / 3);
    options.overlap = cp_random_below(&random, options.segment);
    options.window = (CpWindow)(trial % CP_WINDOW_GAUSSIAN);
    options.detrend = (CpDetrend)cp_random_below(&random, 3);
    options.scaling = (CpScaling)cp_random_below(&random, 3);
    check(&options, (size_t)options.segment + (size_t)cp_random_below(&random, 50000));
  }
}

static void a_long_signal_is_right_to_its_end(void** state) {
  (void)state;
  CpSpectrogramOptions options = defaults;
  for (options.segment = 494; options.segment <= 512; options.segment += 9) { // 503 is a prime
    options.overlap = options.segment - 3;
    check(&options, 200000);
  }
}

// The original's time axis ends at 4.9873 s.
static void the_original_example_has_its_shape_and_axes(void** state) {
  (void)state;
  CpSpectrogramOptions options = defaults;
  options.rate_hz = 10000;
  options.window = CP_WINDOW_BOXCAR;
  options.detrend = CP_DETREND_NONE;
  options.scaling = CP_SCALING_POWER;
  CpSpectrogram* const plan = cp_test_plan(&options);
  assert_int_equal(cp_spectrogram_frames(plan, 100000), 446);
  assert_int_equal(cp_spectrogram_bins(plan), 129);
  CP_ASSERT_NEAR(cp_spectrogram_time_s(plan, 445), 9.9808, 1e-12);
  CP_ASSERT_NEAR(cp_spectrogram_frequency_hz(plan, 128), 5000, 0);
  cp_spectrogram_free(plan);
  check(&options, 100000);
}

// github.com/scipy/scipy/pull/5011
static void padding_moves_the_frequencies_but_not_the_times(void** state) {
  (void)state;
  CpSpectrogramOptions options = defaults;
  options.fft_size = 1024;
  CpSpectrogram* const plan = cp_test_plan(&options);
  CP_ASSERT_NEAR(cp_spectrogram_time_s(plan, 0), 128, 0);
  CP_ASSERT_NEAR(cp_spectrogram_time_s(plan, 2), 128 + 2 * 224, 0);
  CP_ASSERT_NEAR(cp_spectrogram_frequency_hz(plan, 1), 1.0 / 1024, 0);
  assert_int_equal(cp_spectrogram_frames(plan, 480), 2);
  cp_spectrogram_free(plan);
}

// github.com/scipy/scipy/issues/25608
static void a_short_signal_is_refused_for_being_short(void** state) {
  (void)state;
  CpSpectrogram* const plan = cp_test_plan(&defaults);
  float values[20] = {0};
  CpError error;
  assert_int_equal(cp_spectrogram_run(plan, values, 20, values, NULL, &error), CP_ERR_ARGUMENT);
  CP_ASSERT_CONTAINS(error.message, "of 20 samples, is shorter than a segment of 256");
  assert_int_equal(cp_spectrogram_replay(plan, NULL, &error), CP_ERR_ARGUMENT);
  cp_spectrogram_free(plan);
}

static void an_offset_costs_no_precision(void** state) {
  (void)state;
  float* const samples = cp_test_signal(2000, 1);
  for (int n = 0; n < 2000; ++n) {
    samples[n] += 1e6F;
  }
  CpSpectrogram* const plan = cp_test_plan(&defaults);
  float* const levels = cp_test_levels(plan, samples, 2000);
  cp_assert_spectrogram(plan, samples, 2000, levels);
  free(levels);
  free(samples);
  cp_spectrogram_free(plan);
}

static void decibels_have_a_floor_and_a_nan_stays_in_its_frame(void** state) {
  (void)state;
  static const size_t segments[] = {61, 62, 63, 64, 16384};
  for (size_t i = 0; i < CP_COUNT(segments); ++i) {
    const size_t segment = segments[i];
    float* const samples = cp_test_signal(3 * segment, 1);
    samples[segment] = NAN;
    memset(samples + 2 * segment, 0, segment * sizeof *samples);
    CpSpectrogramOptions options = defaults;
    options.segment = (int)segment;
    options.overlap = 0;
    CpSpectrogram* const linear = cp_test_plan(&options);
    options.decibels = true;
    CpSpectrogram* const logarithmic = cp_test_plan(&options);
    float* const powers = cp_test_levels(linear, samples, 3 * segment);
    float* const levels = cp_test_levels(logarithmic, samples, 3 * segment);
    for (size_t bin = 0; bin <= segment / 2; ++bin) {
      CP_ASSERT_NEAR(levels[3 * bin], 10 * log10f(powers[3 * bin]), 1e-4);
      assert_true(isnan(levels[3 * bin + 1]));
      CP_ASSERT_NEAR(levels[3 * bin + 2], CP_SPECTROGRAM_FLOOR_DB, 0);
    }
    free(levels);
    free(powers);
    free(samples);
    cp_spectrogram_free(logarithmic);
    cp_spectrogram_free(linear);
  }
}

static void own_weights_serve_as_the_window(void** state) {
  (void)state;
  CpSpectrogramOptions options = defaults;
  options.segment = 2;
  options.weights = (const float[]){2, 3};
  options.detrend = CP_DETREND_NONE;
  options.scaling = CP_SCALING_POWER;
  CpSpectrogram* const plan = cp_test_plan(&options);
  float* const levels = cp_test_levels(plan, (const float[]){5, 1}, 2);
  CP_ASSERT_NEAR(levels[0], 13 * 13, 1e-4);
  CP_ASSERT_NEAR(levels[1], 7 * 7, 1e-4);
  free(levels);
  cp_spectrogram_free(plan);
}

// The window is made by many small steps around a circle.
static void the_longest_window_is_as_precise_as_a_float(void** state) {
  (void)state;
  static float weights[CP_SPECTROGRAM_MAX_FFT];
  cp_window_fill(CP_WINDOW_BLACKMAN, 0, CP_SPECTROGRAM_MAX_FFT, weights);
  for (int n = 0; n < CP_SPECTROGRAM_MAX_FFT; n += 1001) {
    const double angle = 2 * M_PI * n / CP_SPECTROGRAM_MAX_FFT;
    CP_ASSERT_NEAR(weights[n], 0.42 - 0.5 * cos(angle) + 0.08 * cos(2 * angle), 4e-8);
  }
}

static void wrong_options_are_refused_by_name(void** state) {
  (void)state;
  static const float zeros[8] = {0};
  static const struct {
    CpSpectrogramOptions options;
    const char* cause;
  } cases[] = {
      {{.rate_hz = NAN, .segment = 8}, "sample rate"},
      {{.rate_hz = 1}, "at least 1 sample"},
      {{.rate_hz = 1, .segment = 8, .overlap = 8}, "the overlap, 8"},
      {{.rate_hz = 1, .segment = 8, .fft_size = 7}, "the FFT size, 7"},
      {{.rate_hz = 1, .segment = 1 << 30}, "past the limit"},
      {{.rate_hz = 1, .segment = 8, .window_parameter = 2}, "taper"},
      {{.rate_hz = 1, .segment = 8, .window = CP_WINDOW_GAUSSIAN}, "deviation"},
      {{.rate_hz = 1, .segment = 8, .weights = zeros}, "cannot be scaled"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    CpSpectrogram* plan = NULL;
    CpError error;
    assert_int_not_equal(cp_spectrogram_new(&cases[i].options, &plan, &error), CP_OK);
    assert_null(plan);
    CP_ASSERT_CONTAINS(error.message, cases[i].cause);
  }
}

int main(int argc, char** argv) {
  defaults = cp_spectrogram_defaults();
  defaults.device = cp_device_of_test(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_power_of_two_follows_the_definition),
      cmocka_unit_test(awkward_sizes_follow_the_definition),
      cmocka_unit_test(random_options_follow_the_definition),
      cmocka_unit_test(a_long_signal_is_right_to_its_end),
      cmocka_unit_test(the_original_example_has_its_shape_and_axes),
      cmocka_unit_test(padding_moves_the_frequencies_but_not_the_times),
      cmocka_unit_test(a_short_signal_is_refused_for_being_short),
      cmocka_unit_test(an_offset_costs_no_precision),
      cmocka_unit_test(decibels_have_a_floor_and_a_nan_stays_in_its_frame),
      cmocka_unit_test(own_weights_serve_as_the_window),
      cmocka_unit_test(the_longest_window_is_as_precise_as_a_float),
      cmocka_unit_test(wrong_options_are_refused_by_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
