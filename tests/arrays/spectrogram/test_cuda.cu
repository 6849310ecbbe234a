// What only a GPU has: both methods against cuFFT in float64, graphs, and too little memory.
// An argument picks tests by a pattern.
#include "tests/arrays/spectrogram/reference.h"

#include <algorithm>
#include <complex>
#include <cuda_runtime.h>
#include <cufft.h>
#include <math.h>
#include <stdio.h>
#include <vector>

extern "C" {
#include "tests/gpu/full_card.h"
#include "tests/harness.h"
#include "tests/support/gpu.h"
}

static CpSpectrogramOptions on_gpu(int segment) {
  CpSpectrogramOptions options = cp_spectrogram_defaults();
  options.segment = segment;
  options.device.kind = CP_DEVICE_GPU;
  return options;
}

/// Memory that both sides can use, full of NaN.
template <typename T> static T* new_shared(size_t count) {
  T* values = nullptr;
  assert_int_equal(cudaMallocManaged(&values, count * sizeof(T)), cudaSuccess);
  memset(values, 0xFF, count * sizeof(T));
  return values;
}

static void fill(float* samples, size_t n_samples, unsigned seed) {
  float* const signal = cp_test_signal(n_samples, seed);
  memcpy(samples, signal, n_samples * sizeof(float));
  free(signal);
}

static void check_against_cufft(int size, int n_frames) {
  CpSpectrogramOptions options = on_gpu(size);
  options.overlap = 0;
  options.window = CP_WINDOW_BOXCAR;
  options.detrend = CP_DETREND_NONE;
  options.scaling = CP_SCALING_POWER;
  CpSpectrogram* const plan = cp_test_plan(&options);
  const int n_bins = size / 2 + 1;
  float* const samples = new_shared<float>(size * n_frames);
  float* const levels = new_shared<float>(n_bins * n_frames + 1);
  double* const reals = new_shared<double>(size * n_frames);
  double2* const bins = new_shared<double2>(n_bins * n_frames);
  fill(samples, size * n_frames, size);
  std::copy_n(samples, size * n_frames, reals);
  assert_int_equal(cp_spectrogram_run(plan, samples, size * n_frames, levels, NULL, NULL), CP_OK);
  cufftHandle fft;
  assert_int_equal(cufftPlan1d(&fft, size, CUFFT_D2Z, n_frames), CUFFT_SUCCESS);
  assert_int_equal(cufftExecD2Z(fft, reals, bins), CUFFT_SUCCESS);
  assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
  double errors = 0;
  double squares = 0;
  for (int i = 0; i < n_bins * n_frames; ++i) {
    const double expected = hypot(bins[i].x, bins[i].y);
    const float found = sqrtf(levels[i % n_bins * n_frames + i / n_bins]);
    // The signal's mean makes a bin of about twice the size, whose rounding reaches a few others.
    CP_ASSERT_NEAR(found, expected, 1e-6 * expected + 1e-5 * sqrt(size) + 3e-7 * size);
    errors += pow(found - expected, 2);
    squares += pow(expected, 2);
  }
  CP_ASSERT_NEAR(sqrt(errors / squares), 0, 1e-6);
  assert_true(isnan(levels[n_bins * n_frames]));
  cufftDestroy(fft);
  cudaFree(bins);
  cudaFree(reals);
  cudaFree(levels);
  cudaFree(samples);
  cp_spectrogram_free(plan);
}

static void the_kernel_agrees_with_cufft(void**) {
  for (int size = 32; size <= 262144; size *= 2) {
    check_against_cufft(size, 1);
    check_against_cufft(size, 3);
    check_against_cufft(size, (1 << 22) / size + 5); // Enough for wide tiles
  }
  for (const int size : {400, 441, 2003, 4410, 44100, 100003}) {
    check_against_cufft(size, (1 << 22) / size + 5);
  }
}

static void every_short_size_agrees_with_cufft(void**) {
  for (int size = 2; size <= 20; ++size) {
    check_against_cufft(size, 9);
  }
}

// With a hop of 1, a sliding DFT gives every frame of a bin cheaply.
static void a_long_run_leaves_no_gap(void**) {
  for (const int size : {32, 256, 307, 2000, 2048, 4096, 8192, 16384}) {
    CpSpectrogramOptions options = on_gpu(size);
    options.overlap = size - 1;
    options.window = CP_WINDOW_BOXCAR;
    options.detrend = CP_DETREND_NONE;
    options.scaling = CP_SCALING_POWER;
    CpSpectrogram* const plan = cp_test_plan(&options);
    const size_t n_bins = size / 2 + 1;
    const size_t n_frames = size > 4096 ? 9001 : size > 256 ? 70001 : 300007;
    const size_t n_samples = n_frames + size - 1;
    float* const samples = new_shared<float>(n_samples);
    float* levels = nullptr;
    assert_int_equal(cudaMalloc(&levels, n_bins * n_frames * sizeof(float)), cudaSuccess);
    assert_int_equal(cudaMemset(levels, 0xFF, n_bins * n_frames * sizeof(float)), cudaSuccess);
    fill(samples, n_samples, 1);
    assert_int_equal(cp_spectrogram_run(plan, samples, n_samples, levels, NULL, NULL), CP_OK);
    std::vector<float> row(n_frames);
    const size_t step = size > 32 ? n_bins / 16 + 1 : 1;
    for (size_t bin = 0; bin < n_bins; bin += step) {
      assert_int_equal(cudaMemcpy(row.data(), levels + bin * n_frames, n_frames * sizeof(float),
                                  cudaMemcpyDeviceToHost),
                       cudaSuccess);
      const std::complex<double> turn = std::polar(1.0, 2 * M_PI * bin / size);
      std::complex<double> sum = 0;
      for (int n = 1 - size; n < (int)n_frames; ++n) {
        sum = turn * (sum + (double)samples[n + size - 1] - (n > 0 ? (double)samples[n - 1] : 0));
        if (n >= 0) {
          CP_ASSERT_NEAR(sqrtf(row[n]), abs(sum), 1e-5 * size);
        }
      }
    }
    cudaFree(levels);
    cudaFree(samples);
    cp_spectrogram_free(plan);
  }
}

static void a_run_keeps_within_its_rows(void**) {
  constexpr size_t GUARD = 16;
  for (const int size : {64, 441, 2048, 4410, 8192}) {
    CpSpectrogramOptions options = on_gpu(size);
    options.overlap = size - 3;
    options.device.kind = CP_DEVICE_CPU;
    CpSpectrogram* const on_cpu = cp_test_plan(&options);
    options.device.kind = CP_DEVICE_GPU;
    CpSpectrogram* const plan = cp_test_plan(&options);
    for (const size_t n_frames : {127, 128, 129}) {
      const size_t n_samples = 3 * n_frames + options.overlap;
      const size_t count = cp_spectrogram_bins(plan) * n_frames;
      const size_t start = GUARD - n_frames % 7;
      float* const samples = new_shared<float>(n_samples);
      float* const memory = new_shared<float>(count + 2 * GUARD);
      fill(samples, n_samples, size);
      float* const expected = cp_test_levels(on_cpu, samples, n_samples);
      assert_int_equal(cp_spectrogram_run(plan, samples, n_samples, memory + start, NULL, NULL),
                       CP_OK);
      assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
      for (size_t i = 0; i < count + 2 * GUARD; ++i) {
        if (i - start < count) {
          CP_ASSERT_NEAR(sqrtf(memory[i]), sqrtf(expected[i - start]), 1e-4);
        } else {
          assert_true(isnan(memory[i]));
        }
      }
      free(expected);
      cudaFree(memory);
      cudaFree(samples);
    }
    cp_spectrogram_free(plan);
    cp_spectrogram_free(on_cpu);
  }
}

// The original's graph also works out both axes on every launch.
static void a_captured_run_is_one_kernel(void**) {
  const CpSpectrogramOptions options = on_gpu(256);
  CpSpectrogram* const plan = cp_test_plan(&options);
  float* const values = new_shared<float>(2000);
  cudaStream_t stream;
  cudaGraph_t graph;
  size_t n_nodes = 0;
  assert_int_equal(cudaStreamCreate(&stream), cudaSuccess);
  assert_int_equal(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  assert_int_equal(cp_spectrogram_run(plan, values, 1000, values + 1000, stream, NULL), CP_OK);
  assert_int_equal(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  assert_int_equal(cudaGraphGetNodes(graph, nullptr, &n_nodes), cudaSuccess);
  assert_int_equal(n_nodes, 1);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  cudaFree(values);
  cp_spectrogram_free(plan);
}

static void a_replay_sees_new_samples(void**) {
  for (const int segment : {256, 300, 307, 2048, 8192, 65536}) {
    CpSpectrogramOptions options = on_gpu(segment);
    options.detrend = CP_DETREND_LINEAR;
    CpSpectrogram* const plan = cp_test_plan(&options);
    const size_t n_samples = 5 * segment;
    float* const memory = new_shared<float>(2 * n_samples);
    float* const samples = memory + 1; // Aligned to no more than a float
    float* const levels = samples + n_samples;
    assert_int_equal(cp_spectrogram_record(plan, samples, n_samples, levels, NULL), CP_OK);
    for (unsigned seed = 0; seed < 2; ++seed) {
      fill(samples, n_samples, seed);
      assert_int_equal(cp_spectrogram_replay(plan, NULL, NULL), CP_OK);
      assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
      cp_assert_spectrogram(plan, samples, n_samples, levels);
    }
    std::vector<float> host(n_samples);
    assert_int_equal(cp_spectrogram_record(plan, host.data(), n_samples, levels, NULL),
                     CP_ERR_ARGUMENT);
    cudaFree(memory);
    cp_spectrogram_free(plan);
  }
}

// github.com/pytorch/pytorch/issues/119420
static void a_full_gpu_is_said_to_be_full(void**) {
  for (const int segment : {120011, 32768}) {
    const CpSpectrogramOptions options = on_gpu(segment);
    cp_spectrogram_free(cp_test_plan(&options)); // Loads the kernels
    CpBallast ballast = cp_fill_card(8 << 20);
    CpSpectrogram* plan = nullptr;
    CpError error;
    const CpStatus status = cp_spectrogram_new(&options, &plan, &error);
    cp_empty_card(&ballast);
    assert_int_equal(status, CP_ERR_MEMORY);
    CP_ASSERT_CONTAINS(error.message, "is out of memory: the job needs");
    cp_spectrogram_free(cp_test_plan(&options));
  }
}

int main(int argc, char** argv) {
  cp_skip_without_gpu();
  cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_kernel_agrees_with_cufft),
      cmocka_unit_test(every_short_size_agrees_with_cufft),
      cmocka_unit_test(a_long_run_leaves_no_gap),
      cmocka_unit_test(a_run_keeps_within_its_rows),
      cmocka_unit_test(a_captured_run_is_one_kernel),
      cmocka_unit_test(a_replay_sees_new_samples),
      cmocka_unit_test(a_full_gpu_is_said_to_be_full),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
