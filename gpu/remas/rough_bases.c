// A weight is stored as its place among evenly spaced bit patterns, from the least weight's to the
// greatest's. That keeps the same relative precision throughout, which beta below 1 needs: there
// the least weights meet the loudest bands. From 1 on, the greatest count most, so all weights are
// first lifted into four octaves. A narrower range is lowered until it fills those.
#include "gpu/remas/rough_bases.h"

#include "base/memory.h"

#include <float.h>
#include <limits.h>
#include <sys/param.h>

#define LIFT 0.08F // Where the least weight is put, as a share of their range

enum {
  LANES = 16, // Of a vector
  WORD_CODES = 4,
  MIN_SHIFT = 16,             // And at most 22, so each byte of a word always moves the same way
  GROUP = LANES * WORD_CODES, // Bases that lie side by side, so that no sum runs across a vector
};

// Weights are scaled so that the least is this. Of its bits only one is set, above any code's.
#define LEAST 2.F

struct CpRoughBases {
  int count;
  float lift, scale;
  int shift; // Between two codes lie 2^shift bit patterns
  _Alignas(CP_CACHE_LINE) uint32_t words[][CP_REMAS_BANDS][LANES];
};

static int32_t place_of(const CpRoughBases* self, float weight) {
  return cp_bits(cp_max((weight + self->lift) / self->scale, LEAST)) - cp_bits(LEAST);
}

static void choose_code(CpRoughBases* self, const float* weights, float beta) {
  float least = FLT_MAX;
  float most = -FLT_MAX;
  for (int basis = 0; basis < self->count; ++basis, weights += CP_REMAS_STRIDE) {
    for (int band = 0; band < CP_REMAS_BANDS; ++band) {
      least = cp_min(least, weights[band]);
      most = cp_max(most, weights[band]);
    }
  }
  const float lift = LIFT * (most - least) - least;
  self->lift = beta < 1 ? cp_min(lift, 0) : lift;
  self->shift = MIN_SHIFT;
  self->scale = cp_max(least + self->lift, 1e-20F) / LEAST; // All bases may be flat
  while (place_of(self, most) >> self->shift >= UINT8_MAX) {
    ++self->shift;
  }
}

CpRoughBases* cp_rough_bases_new(const float* weights, int count, float beta) {
  CpRoughBases* const self =
      cp_aligned_zeros(sizeof *self + (size_t)howmany(count, GROUP) * sizeof *self->words);
  if (!self) {
    return NULL;
  }
  self->count = count;
  choose_code(self, weights, beta);
  const int32_t half = (1 << self->shift) / 2;
  for (int basis = 0; basis < count; ++basis, weights += CP_REMAS_STRIDE) {
    for (int band = 0; band < CP_REMAS_BANDS; ++band) {
      const uint32_t code = (uint32_t)((place_of(self, weights[band]) + half) >> self->shift);
      self->words[basis / GROUP][band][basis % LANES] |= code << (basis % GROUP / LANES * CHAR_BIT);
    }
  }
  return self;
}

CP_FORMULA float weight_in(uint32_t word, int index, int shift) {
  const int start = index * CHAR_BIT;
  const uint32_t moved = start <= MIN_SHIFT ? word << (shift - start) : word >> (start - shift);
  return cp_from_bits((int32_t)(moved & (uint32_t)UINT8_MAX << shift) | cp_bits(LEAST));
}

CP_VECTORISED static void multiply(const CpRoughBases* self, const float* x, float* products) {
  float scaled[CP_REMAS_BANDS];
  float lifted = 0; // What the lift adds to every product
  for (int band = 0; band < CP_REMAS_BANDS; ++band) {
    scaled[band] = self->scale * x[band];
    lifted += self->lift * x[band];
  }
  for (int first = 0; first < self->count; first += GROUP) {
    float sums[GROUP];
    for (int i = 0; i < GROUP; ++i) {
      sums[i] = -lifted;
    }
    for (int band = 0; band < CP_REMAS_BANDS; ++band) {
      const uint32_t* const words = self->words[first / GROUP][band];
#pragma omp simd
      for (int i = 0; i < LANES; ++i) {
        CP_UNROLLED
        for (int k = 0; k < WORD_CODES; ++k) {
          sums[k * LANES + i] += scaled[band] * weight_in(words[i], k, self->shift);
        }
      }
    }
    memcpy(products + first, sums, (size_t)MIN(GROUP, self->count - first) * sizeof *sums);
  }
}

void cp_rough_bases_compare(const CpRoughBases* bases, const CpRemasSpectrum* spectrum,
                            float* divergences) {
  multiply(bases, spectrum->x, divergences);
  cp_remas_diverge(spectrum, bases->count, divergences);
}
