#include "gpu/remas/spectrum_cpu.h"

#include "base/memory.h"
#include "gpu/fft_cpu.h"

#include <float.h>

struct CpRemasAnalyser {
  float windowed[CP_REMAS_FFT];
  fftwf_complex bins[CP_REMAS_BINS];
  const CpRemasAnalysis* analysis;
  fftwf_plan plan;
};

CpRemasAnalyser* cp_remas_analyser_new(const CpRemasAnalysis* analysis) {
  CpRemasAnalyser* const self = cp_aligned_zeros(sizeof *self);
  if (self) {
    self->analysis = analysis;
    self->plan = cp_fft_new(CP_REMAS_FFT, self->windowed, self->bins);
  }
  return self;
}

void cp_remas_analyser_free(CpRemasAnalyser* analyser) {
  if (analyser) {
    cp_fft_free(analyser->plan);
    free(analyser);
  }
}

CP_VECTORISED static void analyse(CpRemasAnalyser* self, const float* window, float* bands) {
  const CpRemasAnalysis* const analysis = self->analysis;
  for (int i = 0; i < CP_REMAS_WINDOW; ++i) {
    self->windowed[i] = window[i] * analysis->window[i];
  }
  fftwf_execute(self->plan);
  const float* const parts = (const float*)self->bins;
  for (int band = 0; band < CP_REMAS_BANDS; ++band) {
    float power = 0;
    for (int i = 2 * analysis->first_bins[band]; i < 2 * analysis->last_bins[band] + 2; ++i) {
      power += parts[i] * parts[i];
    }
    bands[band] = sqrtf(power);
  }
}

void cp_remas_analyse(CpRemasAnalyser* analyser, const float* window, float bands[CP_REMAS_BANDS]) {
  analyse(analyser, window, bands);
}

void cp_remas_slide(float window[CP_REMAS_WINDOW], const float* hop) {
  static const float silence[CP_REMAS_HOP];
  const size_t kept = CP_REMAS_WINDOW - CP_REMAS_HOP;
  memmove(window, window + CP_REMAS_HOP, kept * sizeof(float));
  memcpy(window + kept, hop ? hop : silence, sizeof silence);
}

void cp_remas_scale(const float bands[CP_REMAS_BANDS], float beta, CpRemasSpectrum* spectrum) {
  *spectrum = (CpRemasSpectrum){.beta = beta};
  float peak = 0;
  for (int i = 0; i < CP_REMAS_BANDS; ++i) {
    peak = cp_max(peak, bands[i]);
  }
  float sizes = 0;
  for (int i = 0; i < CP_REMAS_BANDS; ++i) {
    spectrum->x[i] = cp_remas_share(bands[i], peak);
    sizes += cp_remas_size(spectrum->x[i], beta);
  }
  const float gain = cp_remas_gain(sizes, beta);
  for (int i = 0; i < CP_REMAS_BANDS; ++i) {
    spectrum->x[i] *= gain;
    spectrum->self_product += spectrum->x[i] * cp_remas_weight(spectrum->x[i], 1);
  }
}

void cp_remas_weigh(const float basis[CP_REMAS_BANDS], float beta, float weights[CP_REMAS_BANDS]) {
  CpRemasSpectrum scaled;
  cp_remas_scale(basis, beta, &scaled);
  for (int i = 0; i < CP_REMAS_BANDS; ++i) {
    weights[i] = cp_remas_weight(scaled.x[i], beta);
  }
}

CP_FORMULA void diverge_by(float* products, int count, float self_product, float beta) {
  for (int i = 0; i < count; ++i) {
    // A rough product that is tiny can fall below zero.
    const float product = beta == 1 ? products[i] : cp_max(products[i], FLT_MIN);
    products[i] = cp_remas_divergence(product, self_product, beta);
  }
}

// Each form needs a loop of its own to be vectorised.
CP_VECTORISED static void diverge(float* products, int count, float self_product, float beta) {
  if (beta == 0) {
    diverge_by(products, count, 0, 0);
  } else if (beta == 1) {
    diverge_by(products, count, self_product, 1);
  } else {
    diverge_by(products, count, 0, beta);
  }
}

void cp_remas_diverge(const CpRemasSpectrum* spectrum, int count, float* products) {
  diverge(products, count, spectrum->self_product, spectrum->beta);
}

CP_VECTORISED static void multiply(CpRemasSpectrum spectrum, const float* weights, int count,
                                   float* restrict products) {
  for (int basis = 0; basis < count; ++basis, weights += CP_REMAS_STRIDE) {
    float product = 0;
    CP_UNROLLED
    for (int i = 0; i < CP_REMAS_WIDTH; ++i) {
      product += weights[i] * spectrum.x[i];
    }
    products[basis] = product;
  }
}

void cp_remas_compare(const CpRemasSpectrum* spectrum, const float* weights, int count,
                      float* divergences) {
  multiply(*spectrum, weights, count, divergences);
  cp_remas_diverge(spectrum, count, divergences);
}
