#include "follow/remas/start.h"

// ReMAS's own chances, in a Markov chain of silence and the chord.
static const double FIRST_SILENCE = 0.75;
static const double STAY = 0.8, SWITCH = 0.2;

bool cp_remas_start_init(CpRemasStart* start, const CpRemasModel* model, float beta) {
  *start = (CpRemasStart){.analyser = cp_remas_analyser_new(&model->analysis),
                          .beta = beta,
                          .missing_hops = CP_REMAS_WINDOW / CP_REMAS_HOP};
  cp_remas_weigh(model->bases[CP_REMAS_SILENCE], beta, start->weights);
  return start->analyser;
}

void cp_remas_start_clear(CpRemasStart* start) {
  cp_remas_analyser_free(start->analyser);
}

void cp_remas_start_expect(CpRemasStart* start, const float basis[CP_REMAS_BANDS]) {
  cp_remas_weigh(basis, start->beta, start->weights + CP_REMAS_STRIDE);
  start->silence = FIRST_SILENCE;
  memset(start->window, 0, sizeof start->window);
}

/// How likely a window is to be silence and not the chord.
static double observe(CpRemasStart* start, const float* window) {
  float bands[CP_REMAS_BANDS];
  CpRemasSpectrum spectrum;
  float divergences[2];
  cp_remas_analyse(start->analyser, window, bands);
  cp_remas_scale(bands, start->beta, &spectrum);
  cp_remas_compare(&spectrum, start->weights, 2, divergences);
  // ReMAS sums over bands whose powers sum to 1. That is our mean, unless level has no effect.
  const double scale = start->beta == 0 ? CP_REMAS_BANDS : 1;
  return 1 / (1 + exp(scale * (divergences[0] - divergences[1])));
}

bool cp_remas_start_hear(CpRemasStart* start, const float* hop) {
  float window[CP_REMAS_WINDOW];
  memcpy(window, start->window, sizeof window);
  cp_remas_slide(window, hop);
  start->missing_hops -= start->missing_hops > 0;
  if (start->missing_hops == 0) {
    const double odds = observe(start, window);
    const double silence = odds * fmax(STAY * start->silence, SWITCH * (1 - start->silence));
    const double sound = (1 - odds) * fmax(SWITCH * start->silence, STAY * (1 - start->silence));
    if (sound >= silence) {
      return true;
    }
    start->silence = silence / (silence + sound);
  }
  memcpy(start->window, window, sizeof window);
  return false;
}
