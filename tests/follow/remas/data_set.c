#include "tests/follow/remas/data_set.h"

#include "tests/support/require.h"

#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

double cp_case_hertz(double pitch) {
  return 440 * exp2((pitch - 69) / 12);
}

CpCase* cp_case_blank(int n_bases, int n_states) {
  const size_t n_values = (size_t)n_bases * CASE_BANDS + 4 * (size_t)n_states;
  CpCase* const data = cp_allocate(1, sizeof *data + n_values * sizeof(double));
  data->n_bases = n_bases;
  data->n_states = n_states;
  data->starts = (void*)(data->bases + n_bases);
  data->ends = data->starts + n_states;
  data->units = data->ends + n_states;
  data->anchors = data->units + n_states;
  for (int i = 0; i < CASE_WINDOW; ++i) {
    data->window[i] = pow(sin(M_PI * i / CASE_WINDOW), 2);
  }
  for (int band = 0; band < CASE_BANDS; ++band) {
    const double low = ceil(cp_case_hertz(band + 23.5) * CASE_FFT / CASE_RATE);
    const double high = floor(cp_case_hertz(band + 24.5) * CASE_FFT / CASE_RATE);
    data->low[band] = (int64_t)low;
    data->high[band] = (int64_t)fmin(fmax(low, high), CASE_FFT / 2.0);
  }
  return data;
}

/// Radix 2, by decimation in frequency. The bins come out in bit-reversed order.
static void transform(double complex* values) {
  for (int half = CASE_FFT / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k) {
      const double complex turn = cexp(-M_PI * k / half * (double complex)I);
      for (int i = k; i < CASE_FFT; i += 2 * half) {
        const double complex difference = values[i] - values[i + half];
        values[i] += values[i + half];
        values[i + half] = difference * turn;
      }
    }
  }
}

static int64_t reversed(int64_t bin) {
  int64_t index = 0;
  for (int bit = 1; bit < CASE_FFT; bit *= 2) {
    index = 2 * index + ((bin & bit) != 0);
  }
  return index;
}

void cp_case_bands(const CpCase* data, const float* samples, double bands[CASE_BANDS]) {
  static double complex values[CASE_FFT];
  for (int i = 0; i < CASE_FFT; ++i) {
    values[i] = i < CASE_WINDOW ? samples[i] * data->window[i] : 0;
  }
  transform(values);
  for (int band = 0; band < CASE_BANDS; ++band) {
    double power = 0;
    for (int64_t bin = data->low[band]; bin <= data->high[band]; ++bin) {
      const double complex value = values[reversed(bin)];
      power += creal(value * conj(value));
    }
    bands[band] = sqrt(power);
  }
}

static void write_file(const char* folder, const char* name, const void* bytes, size_t size) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE* const file = fopen(path, "wbe");
  cp_require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0,
             "cannot write the ReMAS data to a temporary folder");
}

static void write_reals(const char* folder, const char* name, const void* doubles, size_t count,
                        bool is_single) {
  float* const singles = cp_allocate(count, sizeof *singles);
  for (size_t i = 0; i < count; ++i) {
    singles[i] = (float)((const double*)doubles)[i];
  }
  write_file(folder, name, is_single ? singles : doubles, count * (is_single ? 4 : 8));
  free(singles);
}

void cp_case_write(const CpCase* data, const char* folder, bool is_single) {
  const size_t column_bytes = (size_t)data->n_states * sizeof(int64_t);
  write_reals(folder, "window.bin", data->window, CASE_WINDOW, is_single);
  write_reals(folder, "bases.bin", data->bases, (size_t)data->n_bases * CASE_BANDS, is_single);
  write_file(folder, "low.bin", data->low, sizeof data->low);
  write_file(folder, "high.bin", data->high, sizeof data->high);
  write_file(folder, "starts.bin", data->starts, column_bytes);
  write_file(folder, "ends.bin", data->ends, column_bytes);
  write_file(folder, "units.bin", data->units, column_bytes);
  write_file(folder, "anchors.bin", data->anchors, column_bytes);
  char text[256];
  const int length = snprintf(text, sizeof text, "%d %d 0.15 %g " CASE_PATHS " 0 none 30 0\n",
                              data->n_bases, data->n_states, CASE_ALPHA);
  write_file(folder, "params.dat", text, (size_t)length);
}
