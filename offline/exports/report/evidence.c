#include "offline/exports/report/evidence.h"

#include "base/grow.h"

#include <math.h>
#include <sys/param.h>

enum {
  LOWEST_PITCH = 21,
  FIRST_LATE_KIND = 5,
  HELD_KIND = CP_FEATURE_KINDS - 1,
  FIRST_AGE = 6,  // Of those in `struck`
  EDGE_HOPS = 6,  // On each side of that age
  LATER_HOPS = 2, // An attack that is dated a little late must still count in full
  PEAK_HOPS = 3,
  SETTLED_AGE = 10,
};

static uint8_t sum_kinds(const float* features, int pitch, int first, int end) {
  float sum = 0;
  for (int kind = first; kind < end; ++kind) {
    sum += features[kind * CP_FEATURE_PITCHES + pitch];
  }
  return (uint8_t)(UINT8_MAX * sqrtf(MIN(sum, 1)) + 0.5F);
}

static double chance_of(uint8_t root) {
  return root * root * (1.0 / (UINT8_MAX * UINT8_MAX));
}

CpStatus cp_take_evidence_add(CpTakeEvidence* evidence, const float* features, CpError* error) {
  CpHeardHop hop;
  for (int pitch = 0; pitch < CP_FEATURE_PITCHES; ++pitch) {
    hop.struck[pitch] = sum_kinds(features, pitch, FIRST_LATE_KIND, HELD_KIND);
    hop.sounding[pitch] = sum_kinds(features, pitch, 0, CP_FEATURE_KINDS);
  }
  return CP_APPEND(evidence->hops, evidence->count, hop, error);
}

static size_t hop_at(const CpTakeEvidence* evidence, double seconds) {
  return MIN((size_t)fmax(seconds * CP_HOPS_PER_S, 0), evidence->count);
}

static bool is_key(int pitch) {
  return pitch >= LOWEST_PITCH && pitch < LOWEST_PITCH + CP_FEATURE_PITCHES;
}

static double mean_struck(const CpTakeEvidence* evidence, int pitch, long first) {
  double sum = 0;
  for (long hop = MAX(first, 0); hop < MIN(first + EDGE_HOPS, (long)evidence->count); ++hop) {
    sum += chance_of(evidence->hops[hop].struck[pitch - LOWEST_PITCH]);
  }
  return sum / EDGE_HOPS;
}

/// How far `struck` rises, between the hops before an edge and those from `gap` after it.
static double rise(const CpTakeEvidence* evidence, int pitch, long edge, int gap) {
  return mean_struck(evidence, pitch, edge + gap) -
         mean_struck(evidence, pitch, edge - gap - EDGE_HOPS);
}

/// An attack belongs to one hop alone, so that two notes cannot both claim it.
static bool is_steepest(const CpTakeEvidence* evidence, int pitch, long edge) {
  const double own = rise(evidence, pitch, edge, 0);
  for (long other = edge - PEAK_HOPS; other <= edge + PEAK_HOPS; ++other) {
    if (rise(evidence, pitch, other, 0) > own) {
      return false;
    }
  }
  return true;
}

double cp_take_evidence_struck(const CpTakeEvidence* evidence, int pitch, double from_s,
                               double to_s) {
  const size_t end = hop_at(evidence, to_s);
  double best = 0;
  for (size_t hop = hop_at(evidence, from_s); is_key(pitch) && hop < end; ++hop) {
    const long edge = (long)hop + FIRST_AGE;
    const double chance = rise(evidence, pitch, edge, LATER_HOPS);
    best = chance > best && is_steepest(evidence, pitch, edge) ? chance : best;
  }
  return best;
}

double cp_take_evidence_struck_at(const CpTakeEvidence* evidence, int pitch, double seconds) {
  const long first = (long)hop_at(evidence, seconds) + SETTLED_AGE;
  return is_key(pitch) ? mean_struck(evidence, pitch, first) : 0;
}

double cp_take_evidence_sounding(const CpTakeEvidence* evidence, int pitch, double from_s,
                                 double to_s) {
  const size_t first = hop_at(evidence, from_s);
  const size_t end = hop_at(evidence, to_s);
  double sum = 0;
  for (size_t hop = first; is_key(pitch) && hop < end; ++hop) {
    sum += chance_of(evidence->hops[hop].sounding[pitch - LOWEST_PITCH]);
  }
  return end > first ? sum / (double)(end - first) : 0;
}
