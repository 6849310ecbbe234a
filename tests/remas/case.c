#include "tests/remas/case.h"

#include "tests/remas/reference.h"
#include "tests/scratch.h"
#include "tests/support/require.h"

static double hertz(double pitch) {
  return 440 * exp2((pitch - 69) / 12);
}

/// Two notes of three partials. The player's tone is darker than the bases'.
static double chord(int64_t unit, double seconds, double darkness) {
  const int64_t pitches[] = {45 + unit, 70 + unit * 7 % CASE_BASES};
  double sum = 0;
  for (int note = 0; note < 2; ++note) {
    for (int partial = 1; partial <= 3; ++partial) {
      sum += sin(2 * M_PI * hertz((double)pitches[note]) * partial * seconds) /
             (1 + darkness * (partial - 1));
    }
  }
  return unit ? 0.1 * sum : 0;
}

static void make_spectra(CpCase* data) {
  for (int i = 0; i < CASE_WINDOW; ++i) {
    data->window[i] = pow(sin(M_PI * i / CASE_WINDOW), 2);
  }
  for (int band = 0; band < CASE_BANDS; ++band) {
    const double low = ceil(hertz(band + 23.5) * CASE_FFT / CASE_RATE);
    const double high = floor(hertz(band + 24.5) * CASE_FFT / CASE_RATE);
    data->low[band] = (int64_t)low;
    data->high[band] = (int64_t)fmin(fmax(low, high), CASE_FFT / 2.0);
  }
  for (int unit = 0; unit < CASE_BASES; ++unit) {
    float samples[CASE_WINDOW];
    for (int i = 0; i < CASE_WINDOW; ++i) {
      samples[i] = (float)chord(unit, (double)i / CASE_RATE, 1);
    }
    cp_reference_bands(data, samples, data->bases[unit]);
    for (int band = 0; band < CASE_BANDS; ++band) {
      data->bases[unit][band] += 0.3;
    }
  }
}

CpCase* cp_case_new(int n_states) {
  CpCase* const data = cp_allocate(1, sizeof *data);
  make_spectra(data);
  CpRandom random = cp_random(5);
  data->n_states = n_states;
  for (int i = 1; i < n_states; ++i) {
    const int step = i == 1 ? 0 : cp_random_below(&random, CASE_BASES - 2);
    data->units[i] = 1 + (data->units[i - 1] + step) % (CASE_BASES - 1);
    data->starts[i] = data->ends[i - 1] + 1;
    data->ends[i] = data->starts[i] + 5 + cp_random_below(&random, 20);
    data->anchors[i] = data->ends[i] - data->starts[i] >= 8;
  }
  data->n_frames = (int)data->ends[n_states - 1] + 1;
  return data;
}

static void write_reals(const char* path, const void* doubles, size_t count, bool is_single) {
  float* const singles = cp_allocate(count, sizeof *singles);
  for (size_t i = 0; i < count; ++i) {
    singles[i] = (float)((const double*)doubles)[i];
  }
  cp_scratch_write(path, is_single ? singles : doubles, count * (is_single ? 4 : 8));
  free(singles);
}

void cp_case_write(const CpCase* data, bool is_single) {
  const size_t column_bytes = (size_t)data->n_states * sizeof(int64_t);
  write_reals("window.bin", data->window, CASE_WINDOW, is_single);
  const size_t n_bases = CASE_BASES + data->n_unused_bases;
  double(*const bases)[CASE_BANDS] = cp_allocate(n_bases, sizeof *bases);
  for (size_t i = 0; i < n_bases; ++i) {
    memcpy(bases[i], data->bases[i % CASE_BASES], sizeof *bases);
  }
  write_reals("bases.bin", bases, n_bases * CASE_BANDS, is_single);
  free(bases);
  cp_scratch_write("low.bin", data->low, sizeof data->low);
  cp_scratch_write("high.bin", data->high, sizeof data->high);
  cp_scratch_write("starts.bin", data->starts, column_bytes);
  cp_scratch_write("ends.bin", data->ends, column_bytes);
  cp_scratch_write("units.bin", data->units, column_bytes);
  cp_scratch_write("anchors.bin", data->anchors, column_bytes);
  char text[256];
  snprintf(text, sizeof text, "%zu %d 0.15 %g " CASE_PATHS " 0 none 30 0\n", n_bases,
           data->n_states, CASE_ALPHA);
  cp_scratch_write("params.dat", text, strlen(text));
}

CpScore* cp_case_load(const CpCase* data, bool is_single) {
  cp_case_write(data, is_single);
  CpScore* score = NULL;
  CpError error;
  if (cp_score_load("params.dat", &score, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  return score;
}

CpSound cp_case_play(const CpCase* data, int64_t from_frame, double speed, int n_hops, int rate) {
  CpSound sound = {rate, (size_t)n_hops * CASE_HOP * (size_t)rate / CASE_RATE, NULL};
  sound.samples = cp_allocate(sound.n_frames, sizeof(float));
  CpRandom random = cp_random(6);
  int state = 0;
  for (size_t i = 0; i < sound.n_frames; ++i) {
    const double seconds = (double)i / rate;
    const double hops = seconds * CASE_RATE / CASE_HOP - CASE_LEAD_HOPS;
    while (state < data->n_states &&
           (double)(data->ends[state] + 1 - from_frame) <= fmax(hops, 0) * speed) {
      ++state;
    }
    const int64_t unit = hops >= 0 && state < data->n_states ? data->units[state] : 0;
    sound.samples[i] = (float)(chord(unit, seconds, 1.5) + 1e-3 * cp_random_normal(&random));
  }
  return sound;
}
