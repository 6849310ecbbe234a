// The bands of the latest window of samples, and their comparison with a basis, on the CPU.
#ifndef COLLAPARTE_GPU_REMAS_SPECTRUM_CPU_H
#define COLLAPARTE_GPU_REMAS_SPECTRUM_CPU_H

#include "gpu/remas/formulas.h"

typedef struct CpRemasAnalyser CpRemasAnalyser;

/// A spectrum that is ready to be compared.
typedef struct {
  float x[CP_REMAS_WIDTH];
  float self_product;
  float beta;
} CpRemasSpectrum;

/// Returns NULL if memory ran out. The analysis must outlive the analyser.
CpRemasAnalyser* cp_remas_analyser_new(const CpRemasAnalysis* analysis);
void cp_remas_analyser_free(CpRemasAnalyser* analyser);

/// Finds the magnitudes of the bands of CP_REMAS_WINDOW samples.
void cp_remas_analyse(CpRemasAnalyser* analyser, const float* window, float bands[CP_REMAS_BANDS]);

/// Moves a window on by a hop of samples, or of silence if `hop` is NULL.
void cp_remas_slide(float window[CP_REMAS_WINDOW], const float* hop);

void cp_remas_scale(const float bands[CP_REMAS_BANDS], float beta, CpRemasSpectrum* spectrum);

/// Turns a basis into the weights that a spectrum is multiplied by.
void cp_remas_weigh(const float basis[CP_REMAS_BANDS], float beta, float weights[CP_REMAS_BANDS]);

/// Turns a spectrum's products with weights into divergences.
void cp_remas_diverge(const CpRemasSpectrum* spectrum, int count, float* products);

/// Finds a spectrum's divergence from each of `count` bases, given CP_REMAS_WEIGHTS(count) weights.
void cp_remas_compare(const CpRemasSpectrum* spectrum, const float* weights, int count,
                      float* divergences);

#endif
