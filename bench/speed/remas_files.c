#include "bench/speed/remas_files.h"

#include "tests/support/require.h"

#include <complex.h>
#include <fftw3.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
  FFT_SIZE = 16384,
  LOWEST_BAND = 24, // As a MIDI note
};

CpCaseData cp_case_data(size_t n_bases, size_t n_states) {
  return (CpCaseData){
      .n_bases = n_bases,
      .n_states = n_states,
      .bases = cp_allocate(n_bases, CP_CASE_BANDS * sizeof(double)),
      .starts = cp_allocate(n_states, sizeof(int64_t)),
      .ends = cp_allocate(n_states, sizeof(int64_t)),
      .state_bases = cp_allocate(n_states, sizeof(int64_t)),
      .anchors = cp_allocate(n_states, sizeof(int64_t)),
  };
}

void cp_case_data_clear(CpCaseData* data) {
  free(data->bases);
  free(data->starts);
  free(data->ends);
  free(data->state_bases);
  free(data->anchors);
  *data = (CpCaseData){0};
}

static double hann(int i) {
  return 0.5 - 0.5 * cos(2 * M_PI * i / CP_CASE_WINDOW);
}

static double bin_at(double band) {
  return 440 * exp2((LOWEST_BAND + band - 69) / 12) * FFT_SIZE / CP_CASE_RATE;
}

static int64_t first_bin(int band) {
  return (int64_t)ceil(bin_at(band - 0.5));
}

static int64_t last_bin(int band) {
  return (int64_t)fmin(fmax(floor(bin_at(band + 0.5)), (double)first_bin(band)), FFT_SIZE / 2.0);
}

void cp_case_band_powers(const float* samples, double powers[CP_CASE_BANDS]) {
  float padded[FFT_SIZE] = {0};
  float complex bins[FFT_SIZE / 2 + 1];
  fftwf_plan plan = fftwf_plan_dft_r2c_1d(FFT_SIZE, padded, bins, FFTW_ESTIMATE);
  for (int i = 0; i < CP_CASE_WINDOW; ++i) {
    padded[i] = (float)hann(i) * samples[i];
  }
  fftwf_execute(plan);
  fftwf_destroy_plan(plan);
  for (int band = 0; band < CP_CASE_BANDS; ++band) {
    powers[band] = 0;
    for (int64_t bin = first_bin(band); bin <= last_bin(band); ++bin) {
      powers[band] += pow(cabsf(bins[bin]), 2);
    }
  }
}

typedef struct {
  const void* items; // Of eight bytes each
  size_t count;
  char path[PATH_MAX];
} DataFile;

static void write_data(DataFile* data, const char* folder, size_t number) {
  snprintf(data->path, sizeof data->path, "%s/%zu.bin", folder, number);
  FILE* const file = fopen(data->path, "wbe");
  cp_require(file && fwrite(data->items, 8, data->count, file) == data->count && fclose(file) == 0,
             "cannot write the ReMAS data to a temporary folder");
}

static void write_parameters(const char* path, const CpCaseData* data, const DataFile* files,
                             size_t n_files) {
  FILE* const file = fopen(path, "we");
  cp_require(file != NULL, "cannot create the ReMAS parameter file");
  fprintf(file, "%zu %zu 0.15 11.5129\n%s\nunused.wav\n", data->n_bases, data->n_states,
          files[0].path);
  for (size_t i = 1; i < n_files; ++i) {
    fprintf(file, "%s\n", files[i].path);
  }
  fputs("0 none 0 0\n", file); // No sound card, and no OSC
  cp_require(fclose(file) == 0, "cannot write the ReMAS parameter file");
}

CpScore* cp_case_load(const CpCaseData* data) {
  double window[CP_CASE_WINDOW];
  for (int i = 0; i < CP_CASE_WINDOW; ++i) {
    window[i] = hann(i);
  }
  int64_t firsts[CP_CASE_BANDS];
  int64_t lasts[CP_CASE_BANDS];
  for (int band = 0; band < CP_CASE_BANDS; ++band) {
    firsts[band] = first_bin(band);
    lasts[band] = last_bin(band);
  }
  // In the parameter file's order.
  DataFile files[] = {
      {window, CP_CASE_WINDOW, ""},
      {data->bases, data->n_bases * CP_CASE_BANDS, ""},
      {lasts, CP_CASE_BANDS, ""},
      {firsts, CP_CASE_BANDS, ""},
      {data->ends, data->n_states, ""},
      {data->starts, data->n_states, ""},
      {data->state_bases, data->n_states, ""},
      {data->anchors, data->n_states, ""},
  };
  const size_t n_files = sizeof files / sizeof *files;
  char folder[] = P_tmpdir "/collaparte-bench-XXXXXX";
  cp_require(mkdtemp(folder) != NULL, "cannot create a temporary folder");
  for (size_t i = 0; i < n_files; ++i) {
    write_data(&files[i], folder, i);
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/parameters.dat", folder);
  write_parameters(path, data, files, n_files);

  CpScore* score = NULL;
  CpError error;
  const CpStatus status = cp_score_load(path, &score, &error);
  for (size_t i = 0; i < n_files; ++i) {
    unlink(files[i].path);
  }
  unlink(path);
  rmdir(folder);
  cp_require(status == CP_OK, error.message);
  return score;
}
