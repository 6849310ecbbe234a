// collaparte spectrogram, from file to file.
#include "io/arrays/file.h"
#include "io/arrays/output.h"
#include "offline/arrays/spectrogram_cairo.h"
#include "tests/arrays/spectrogram/reference.h"
#include "tests/cli/run.h"
#include "tests/scratch.h"

#include <sndfile.h>

static void save(const char* path, CpShape shape, const float* values) {
  const CpArrayLayout layout = {.shape = shape, .type = CP_FLOAT32};
  assert_int_equal(cp_array_save(path, &layout, values, NULL), CP_OK);
}

static void save_audio(const char* path, const float* samples, size_t n_samples) {
  SF_INFO info = {.samplerate = 8000, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE* const file = sf_open(path, SFM_WRITE, &info);
  assert_int_equal(sf_writef_float(file, samples, (sf_count_t)n_samples), n_samples);
  sf_close(file);
}

/// The values last until the next load. A list has a `width` of 0.
static const float* load(const char* path, size_t height, size_t width) {
  static CpArrayFile* file;
  cp_array_file_free(file);
  assert_int_equal(cp_array_file_open(path, NULL, &file, NULL), CP_OK);
  const CpShape* const shape = &cp_array_file_info(file)->shape;
  assert_int_equal(shape->dims[0], height);
  assert_int_equal(shape->rank > 1 ? shape->dims[1] : 0, width);
  const void* values = NULL;
  assert_int_equal(cp_array_file_load(file, CP_FLOAT32, &values, NULL), CP_OK);
  return values;
}

static CpRun run(const char* files, const char* options) {
  char arguments[256];
  snprintf(arguments, sizeof arguments, "spectrogram %s %s", files, options);
  const CpRun result = cp_run(arguments);
  if (result.status != 0) {
    CP_FAIL_TEST("%s: %s", arguments, result.err);
  }
  return result;
}

static int set_up(void** state) {
  const int failure = cp_scratch_enter(state);
  float samples[300];
  for (int n = 0; n < 300; ++n) {
    samples[n] = (float)((7 * n * n + n) % 23 - 5);
  }
  if (!failure) {
    save("x.npy", (CpShape){1, {300}}, samples);
    save("x.raw", (CpShape){1, {300}}, samples);
    save("short.npy", (CpShape){1, {20}}, samples);
    save("image.npy", (CpShape){2, {15, 20}}, samples);
  }
  return failure;
}

static void each_option_gives_what_scipy_gives(void** state) {
  (void)state;
  // From scipy.signal.spectrogram of x in float64: its shape, its sum and its last value.
  static const struct {
    const char* options;
    size_t n_bins, n_frames;
    double sum, last;
  } cases[] = {
      {"", 129, 1, 11272.173, 0.31241139},
      {"--rate 8000 --segment 100 --overlap 33 --fft 135", 68, 3, 2.2104899, 0.0014598408},
      {"--detrend linear --scaling spectrum", 129, 1, 48.526176, 0.0013448832},
      {"--detrend none --segment 51 --parameter 0.6", 26, 6, 18415.961, 84.620195},
      {"--window boxcar --segment 45", 23, 7, 13805.111, 215.37144},
      {"--window hann --segment 45", 23, 7, 13768.398, 79.07426},
      {"--window hamming --segment 45", 23, 7, 13786.849, 94.845372},
      {"--window blackman --segment 45", 23, 7, 13685.904, 73.98796},
      {"--window blackmanharris --segment 45", 23, 7, 13616.272, 78.492838},
      {"--window nuttall --segment 45", 23, 7, 13621.692, 77.97852},
      {"--window flattop --segment 45", 23, 7, 13463.337, 150.02659},
      {"--window bartlett --segment 45", 23, 7, 13813.192, 113.0312},
      {"--window kaiser --parameter 8 --segment 45", 23, 7, 13701.49, 75.191079},
      {"--window gaussian --parameter 8 --segment 45", 23, 7, 13701.552, 82.500231},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    run(i % 2 ? "x.raw s.npy" : "x.npy s.npy", cases[i].options);
    const size_t count = cases[i].n_bins * cases[i].n_frames;
    const float* const levels = load("s.npy", cases[i].n_bins, cases[i].n_frames);
    double sum = 0;
    for (size_t j = 0; j < count; ++j) {
      sum += levels[j];
    }
    CP_ASSERT_NEAR(sum / cases[i].sum, 1, 1e-6);
    CP_ASSERT_NEAR(levels[count - 1] / cases[i].last, 1, 1e-4);
  }
}

static void streamed_audio_equals_one_run(void** state) {
  (void)state;
  const size_t n_samples = 250000; // With this hop, two pieces
  float* const samples = cp_test_signal(n_samples, 1);
  save_audio("long.wav", samples, n_samples);
  run("long.wav s.fits --device cpu", "--overlap 253 --decibels --times t.npy --frequencies f.npy");
  CpSpectrogramOptions options = cp_spectrogram_defaults();
  options.rate_hz = 8000;
  options.overlap = 253;
  options.decibels = true;
  CpSpectrogram* const plan = cp_test_plan(&options);
  const size_t n_frames = cp_spectrogram_frames(plan, n_samples);
  float* const levels = cp_test_levels(plan, samples, n_samples);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): the same bits
  assert_true(memcmp(load("s.fits", 129, n_frames), levels, 129 * n_frames * sizeof *levels) == 0);
  CP_ASSERT_NEAR(load("t.npy", n_frames, 0)[83000], (128 + 3 * 83000) / 8000.0, 1e-5);
  CP_ASSERT_NEAR(load("f.npy", 129, 0)[128], 4000, 0);
  free(levels);
  free(samples);
  cp_spectrogram_free(plan);
}

static void float64_keeps_what_rides_on_an_offset(void** state) {
  (void)state;
  double raised[300];
  const float* const samples = load("x.npy", 300, 0);
  for (int n = 0; n < 300; ++n) {
    raised[n] = 1e12 + samples[n];
  }
  const CpArrayLayout layout = {.shape = {1, {300}}, .type = CP_FLOAT64};
  assert_int_equal(cp_array_save("raised.npy", &layout, raised, NULL), CP_OK);
  run("x.npy s.npy", "");
  const float expected = load("s.npy", 129, 1)[11];
  run("raised.npy s.npy", "");
  CP_ASSERT_NEAR(load("s.npy", 129, 1)[11] / expected, 1, 1e-5);
}

static double wide_level(const char* path, size_t index) {
  CpArrayFile* file = NULL;
  double level = NAN;
  assert_int_equal(cp_array_file_open(path, NULL, &file, NULL), CP_OK);
  assert_int_equal(cp_array_file_read(file, index, 1, CP_FLOAT64, &level, NULL), CP_OK);
  cp_array_file_free(file);
  return level;
}

static double plotted_pixel(const char* path) {
  return wide_level(path, (CP_PLOT_TOP + 300) * CP_PICTURE_WIDTH + CP_PLOT_LEFT + 500);
}

static void a_signal_may_have_any_scale(void** state) {
  (void)state;
  run("x.npy s.npy", "");
  run("x.npy s.png", "");
  const double level = wide_level("s.npy", 11);
  const double pixel = plotted_pixel("s.png");
  const double scales[] = {1e-21, 1e-100, 1e40};
  for (size_t i = 0; i < CP_COUNT(scales); ++i) {
    double scaled[300];
    for (size_t n = 0; n < 300; ++n) {
      scaled[n] = scales[i] * wide_level("x.npy", n);
    }
    const CpArrayLayout layout = {.shape = {1, {300}}, .type = CP_FLOAT64};
    assert_int_equal(cp_array_save("scaled.npy", &layout, scaled, NULL), CP_OK);
    run("scaled.npy s.npy", "");
    CP_ASSERT_NEAR(wide_level("s.npy", 11) / level / pow(scales[i], 2), 1, 1e-5);
    run("scaled.npy s.fits", "--decibels");
    CP_ASSERT_NEAR(wide_level("s.fits", 11), 10 * log10(level) + 20 * log10(scales[i]), 1e-3);
    run("scaled.npy s.png", "");
    CP_ASSERT_NEAR(plotted_pixel("s.png"), pixel, 2);
    cp_assert_fails("spectrogram scaled.npy no.raw", 1, "no.raw cannot hold its powers");
  }
}

// github.com/scipy/scipy/issues/25608
static void a_short_signal_never_blames_the_overlap(void** state) {
  (void)state;
  CP_ASSERT_CONTAINS(run("short.npy s.npy", "").err, "all of it is one segment");
  load("s.npy", 11, 1);
  cp_assert_fails("spectrogram short.npy no.npy --overlap 128", 1,
                  "short.npy: the signal, of 20 samples, is shorter than a segment of 256");
  cp_assert_fails("spectrogram short.npy no.npy --segment 64 --overlap 32", 1, "is shorter than");
  run("short.npy short.png", "--log-frequency");
}

/// The height of the brightest pixel at a share of the plot's width, as a share of its height.
static double ridge(const float* picture, double across) {
  const float* const column =
      picture + CP_PLOT_TOP * CP_PICTURE_WIDTH + CP_PLOT_LEFT + (int)(across * CP_PLOT_WIDTH);
  int brightest = 0;
  for (int row = 0; row < CP_PLOT_HEIGHT; ++row) {
    if (column[row * CP_PICTURE_WIDTH] > column[brightest * CP_PICTURE_WIDTH]) {
      brightest = row;
    }
  }
  return 1 - (brightest + 0.5) / CP_PLOT_HEIGHT;
}

static void a_picture_shows_each_tone_in_its_place(void** state) {
  (void)state;
  static float samples[80000];
  for (size_t n = 0; n < CP_COUNT(samples); ++n) {
    samples[n] = (float)sin(2 * M_PI * (n < 40000 ? 400 : 1000) * (double)n / 8000);
  }
  save_audio("tones.wav", samples, CP_COUNT(samples));
  run("tones.wav linear.png", "--max-frequency 2000");
  const float* picture = load("linear.png", CP_PICTURE_HEIGHT, CP_PICTURE_WIDTH);
  CP_ASSERT_NEAR(ridge(picture, 0.48), 0.2, 0.005);
  CP_ASSERT_NEAR(ridge(picture, 0.52), 0.5, 0.005);

  run("tones.wav log.png", "--log-frequency --segment 400"); // From 40 to 4000 Hz
  picture = load("log.png", CP_PICTURE_HEIGHT, CP_PICTURE_WIDTH);
  CP_ASSERT_NEAR(ridge(picture, 0.25), 0.5, 0.005);
  size_t n_inked = 0;
  for (int i = CP_PLOT_TOP + CP_PLOT_HEIGHT + 10; i < CP_PICTURE_HEIGHT; ++i) {
    for (int x = 0; x < CP_PICTURE_WIDTH; ++x) {
      n_inked += picture[i * CP_PICTURE_WIDTH + x] < 128;
    }
  }
  assert_in_range(n_inked, 200, 5000); // The time axis's labels
}

static void bad_calls_name_the_cause_and_write_nothing(void** state) {
  (void)state;
  cp_assert_fails("spectrogram image.npy no.npy", 1, "image.npy: a signal has one axis");
  cp_assert_fails("spectrogram missing.wav no.npy", 1, "missing.wav");
  cp_assert_fails("spectrogram x.npy x.npy", 2, "would replace the input");
  cp_assert_fails("spectrogram x.npy no.npy --times no.npy", 2, "two outputs");
  cp_assert_fails("spectrogram x.npy no.npy --times t.jpg", 2, "t.jpg");
  cp_assert_fails("spectrogram x.npy no.npy --overlap 256", 2, "less than the segment");
  cp_assert_fails("spectrogram x.npy no.npy --window kaiser", 2, "needs a --parameter");
  cp_assert_fails("spectrogram x.npy no.npy --window hann --parameter 1", 2, "takes no");
  run("x.npy s.npy", "");
  assert_int_equal(symlink("s.npy", "link.npy"), 0);
  cp_assert_fails("spectrogram x.npy s.npy --times link.npy", 2, "two outputs");
  cp_assert_fails("spectrogram x.npy no.npy --log-frequency", 2, "for a .png");
  assert_int_not_equal(access("no.npy", F_OK), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_option_gives_what_scipy_gives),
      cmocka_unit_test(streamed_audio_equals_one_run),
      cmocka_unit_test(float64_keeps_what_rides_on_an_offset),
      cmocka_unit_test(a_signal_may_have_any_scale),
      cmocka_unit_test(a_short_signal_never_blames_the_overlap),
      cmocka_unit_test(a_picture_shows_each_tone_in_its_place),
      cmocka_unit_test(bad_calls_name_the_cause_and_write_nothing),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
