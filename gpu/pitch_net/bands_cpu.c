#include "gpu/pitch_net/bands_cpu.h"

#include "base/memory.h"
#include "gpu/fft_cpu.h"
#include "gpu/pitch_net/formulas.h"

enum {
  RUN = 8,                                         // Bins that are weighed at once
  MAX_RUNS = CP_NET_BANDS + 2 * CP_NET_BINS / RUN, // A bin lies under two triangles
};

struct CpBands {
  float windows[CP_NET_WINDOWS][CP_NET_FFT];
  float samples[CP_NET_FFT];
  float windowed[CP_NET_FFT];
  fftwf_complex spectrum[CP_NET_BINS]; // Aligned like the above, as FFTW's vector code needs
  float weights[MAX_RUNS][RUN];
  float powers[CP_NET_WINDOWS][CP_NET_BINS + RUN];
  CpBand triangles[CP_NET_BANDS];
  float tuning;
  fftwf_plan plan;
};

static void tune(CpBands* bands, float tuning) {
  bands->tuning = tuning;
  int run = 0;
  for (int band = 0; band < CP_NET_BANDS; ++band) {
    const CpBand triangle = bands->triangles[band] = cp_net_band(band, tuning);
    for (int bin = triangle.first_bin; bin < triangle.end_bin; bin += RUN, ++run) {
      for (int i = 0; i < RUN; ++i) {
        bands->weights[run][i] = cp_net_band_weight(triangle, bin + i);
      }
    }
  }
}

CpBands* cp_bands_new(void) {
  CpBands* const bands = cp_aligned_zeros(sizeof *bands);
  if (!bands) {
    return NULL;
  }
  for (int window = 0; window < CP_NET_WINDOWS; ++window) {
    for (int i = 0; i < CP_NET_FFT; ++i) {
      bands->windows[window][i] = cp_net_window(window, i);
    }
  }
  tune(bands, 0);
  bands->plan = cp_fft_new(CP_NET_FFT, bands->windowed, bands->spectrum);
  return bands;
}

void cp_bands_free(CpBands* bands) {
  if (bands) {
    cp_fft_free(bands->plan);
    free(bands);
  }
}

CP_VECTORISED static void transform(CpBands* bands, int window) {
  for (int i = 0; i < CP_NET_FFT; ++i) {
    bands->windowed[i] = bands->samples[i] * bands->windows[window][i];
  }
  fftwf_execute(bands->plan);
  for (int bin = 0; bin < CP_NET_BINS; ++bin) {
    const float* const value = bands->spectrum[bin];
    bands->powers[window][bin] = value[0] * value[0] + value[1] * value[1];
  }
}

CP_VECTORISED static void weigh(const CpBands* bands, const float* powers, float* restrict levels) {
  typedef float Run __attribute__((vector_size(RUN * sizeof(float)), aligned(4), may_alias));
  const Run* weights = (const Run*)bands->weights;
  Run sums[CP_NET_BANDS];
  for (int band = 0; band < CP_NET_BANDS; ++band) {
    const CpBand* const triangle = &bands->triangles[band];
    Run sum = {0};
    for (int bin = triangle->first_bin; bin < triangle->end_bin; bin += RUN) {
      sum += *weights++ * *(const Run*)&powers[bin];
    }
    sums[band] = sum;
  }
  for (int band = 0; band < CP_NET_BANDS; ++band) {
    float power = 0;
    for (int i = 0; i < RUN; ++i) {
      power += sums[band][i];
    }
    levels[band] = power;
  }
  for (int band = 0; band < CP_NET_BANDS; ++band) {
    levels[band] = cp_net_level(levels[band]);
  }
}

void cp_bands_hear(CpBands* bands, const float* samples, float tuning,
                   float levels[CP_NET_WINDOWS][CP_NET_BANDS]) {
  if (tuning != bands->tuning) {
    tune(bands, tuning);
  }
  const size_t kept = CP_NET_FFT - CP_NET_HOP;
  memmove(bands->samples, bands->samples + CP_NET_HOP, kept * sizeof(float));
  memcpy(bands->samples + kept, samples, CP_NET_HOP * sizeof(float));
  for (int window = 0; window < CP_NET_WINDOWS; ++window) {
    transform(bands, window);
    weigh(bands, bands->powers[window], levels[window]);
  }
}
