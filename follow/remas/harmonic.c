#include "follow/remas/harmonic.h"

#include "base/error.h"
#include "follow/remas/chords.h"
#include "gpu/arrays/spectrogram/window.h"
#include "gpu/remas/spectrum_cpu.h"

#include <complex.h>

// This share of a basis's peak is added to every band. More forgives more sound that the score does
// not have, and tells chords apart less well.
static const float FLOOR = 0.003F;

enum {
  PARTIALS = 12 // Of a tone, each as much weaker as it is higher
};

// ReMAS's own choices.
static const float ALPHA = 11.5129F;
static const double ANCHOR_COSINE = 0.7;
enum {
  ANCHOR_FRAMES = 5,
  LOWEST_BAND_PITCH = 24,
};

typedef struct {
  float powers[CP_PITCHES][CP_REMAS_BANDS];
  float samples[CP_REMAS_WINDOW];
} Tones;

static double cycles_a_sample(double pitch) {
  return 440 * exp2((pitch - 69) / 12) / CP_REMAS_RATE;
}

/// A periodic Hann window, and semitone bands.
static void set_analysis(CpRemasAnalysis* analysis) {
  cp_window_fill(CP_WINDOW_HANN, 0, CP_REMAS_WINDOW, analysis->window);
  for (int band = 0; band < CP_REMAS_BANDS; ++band) {
    const double first = ceil(cycles_a_sample(LOWEST_BAND_PITCH + band - 0.5) * CP_REMAS_FFT);
    const double last = floor(cycles_a_sample(LOWEST_BAND_PITCH + band + 0.5) * CP_REMAS_FFT);
    analysis->first_bins[band] = (int)first;
    analysis->last_bins[band] = (int)fmin(fmax(first, last), CP_REMAS_BINS - 1);
  }
}

static void synthesise(double pitch, float samples[CP_REMAS_WINDOW]) {
  const double cycles = cycles_a_sample(pitch);
  memset(samples, 0, CP_REMAS_WINDOW * sizeof(float));
  for (int partial = 1; partial <= PARTIALS && partial * cycles < 0.5; ++partial) {
    const double complex turn = cexp(2 * M_PI * partial * cycles * (double complex)I);
    double complex value = 1.0 / partial;
    for (int i = 0; i < CP_REMAS_WINDOW; ++i, value *= turn) {
      samples[i] += (float)cimag(value);
    }
  }
}

static void hear_tones(CpRemasAnalyser* analyser, double semitones, Tones* tones) {
  for (int pitch = 0; pitch < CP_PITCHES; ++pitch) {
    float* const bands = tones->powers[pitch];
    synthesise(pitch + semitones, tones->samples);
    cp_remas_analyse(analyser, tones->samples, bands);
    for (int band = 0; band < CP_REMAS_BANDS; ++band) {
      bands[band] *= bands[band];
    }
  }
}

static void mix_basis(const Tones* tones, CpPitchSet chord, float basis[CP_REMAS_BANDS]) {
  float powers[CP_REMAS_BANDS] = {0};
  for (int pitch = 0; pitch < CP_PITCHES; ++pitch) {
    for (int band = 0; cp_pitch_set_has(chord, pitch) && band < CP_REMAS_BANDS; ++band) {
      powers[band] += tones->powers[pitch][band];
    }
  }
  float peak = 0;
  for (int band = 0; band < CP_REMAS_BANDS; ++band) {
    peak = cp_max(peak, powers[band]);
  }
  for (int band = 0; band < CP_REMAS_BANDS; ++band) {
    basis[band] = peak > 0 ? sqrtf(powers[band] / peak) + FLOOR : 1;
  }
}

static double dot(const float* a, const float* b) {
  double sum = 0;
  for (int band = 0; band < CP_REMAS_BANDS; ++band) {
    sum += a[band] * b[band];
  }
  return sum;
}

/// An anchor is long enough to be found, and unlike the sound before it.
static void mark_anchors(CpRemasModel* model) {
  const float* before = model->bases[CP_REMAS_SILENCE];
  for (int i = 0; i < model->n_states; ++i) {
    CpRemasState* const state = &model->states[i];
    if (state->basis != CP_REMAS_SILENCE) {
      const float* const basis = model->bases[state->basis];
      const double cosine = dot(basis, before) / sqrt(dot(basis, basis) * dot(before, before));
      state->is_anchor =
          state->end_frame - state->first_frame >= ANCHOR_FRAMES && cosine < ANCHOR_COSINE;
      before = basis;
    }
  }
}

static CpStatus make_bases(const CpPitchSet* chords, double semitones, CpRemasModel* model,
                           CpError* error) {
  Tones* const tones = calloc(1, sizeof *tones);
  CpRemasAnalyser* const analyser = cp_remas_analyser_new(&model->analysis);
  model->bases = calloc((size_t)model->n_bases, sizeof *model->bases);
  const bool has_memory = tones && analyser && model->bases;
  if (has_memory) {
    hear_tones(analyser, semitones, tones);
    for (int i = 0; i < model->n_bases; ++i) {
      mix_basis(tones, chords[i], model->bases[i]);
    }
    mark_anchors(model);
  }
  cp_remas_analyser_free(analyser);
  free(tones);
  return has_memory ? CP_OK : CP_OUT_OF_MEMORY(error);
}

CpStatus cp_remas_model_notes(const CpScore* score, double semitones, CpRemasModel* model,
                              CpError* error) {
  model->alpha = ALPHA;
  set_analysis(&model->analysis);
  CpPitchSet* chords = NULL;
  CpStatus status = cp_remas_find_chords(score, model, &chords, error);
  status = status ? status : make_bases(chords, semitones, model, error);
  free(chords);
  return status;
}
