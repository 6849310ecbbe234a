#include "tests/follow/remas/case.h"

#include "tests/harness.h"
#include "tests/support/require.h"

/// Two notes of three partials. The player's tone is darker than the bases'.
static double chord(int64_t unit, double seconds, double darkness) {
  const int64_t pitches[] = {45 + unit, 70 + unit * 7 % CASE_BASES};
  double sum = 0;
  for (int note = 0; note < 2; ++note) {
    for (int partial = 1; partial <= 3; ++partial) {
      sum += sin(2 * M_PI * cp_case_hertz((double)pitches[note]) * partial * seconds) /
             (1 + darkness * (partial - 1));
    }
  }
  return unit ? 0.1 * sum : 0;
}

static void make_spectra(CpCase* data) {
  for (int unit = 0; unit < CASE_BASES; ++unit) {
    float samples[CASE_WINDOW];
    for (int i = 0; i < CASE_WINDOW; ++i) {
      samples[i] = (float)chord(unit, (double)i / CASE_RATE, 1);
    }
    cp_case_bands(data, samples, data->bases[unit]);
    for (int band = 0; band < CASE_BANDS; ++band) {
      data->bases[unit][band] += 0.3;
    }
  }
  for (int unit = CASE_BASES; unit < CASE_MAX_BASES; ++unit) {
    memcpy(data->bases[unit], data->bases[unit % CASE_BASES], sizeof *data->bases);
  }
  data->n_bases = CASE_BASES;
}

CpCase* cp_case_new(int n_states) {
  CpCase* const data = cp_case_blank(CASE_MAX_BASES, n_states);
  make_spectra(data);
  CpRandom random = cp_random(5);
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

CpScore* cp_case_load(const CpCase* data, bool is_single) {
  cp_case_write(data, ".", is_single);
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
