// What the pitch network heard in a take, kept so that each note can be looked up afterwards.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_REPORT_EVIDENCE_H
#define COLLAPARTE_OFFLINE_EXPORTS_REPORT_EVIDENCE_H

#include "collaparte/insight.h"

/// The roots of probabilities, in 255ths, so that a faint note differs from none.
typedef struct {
  uint8_t struck[CP_FEATURE_PITCHES]; ///< From 6 to 17 hops ago, by when the network is sure
  uint8_t sounding[CP_FEATURE_PITCHES];
} CpHeardHop;

/// Starts as zeros.
typedef struct {
  CpHeardHop* hops; ///< For free()
  size_t count;
} CpTakeEvidence;

/// Takes an observer's features.
CpStatus cp_take_evidence_add(CpTakeEvidence* evidence, const float* features, CpError* error);

/// The probability that a MIDI pitch was struck between two times.
double cp_take_evidence_struck(const CpTakeEvidence* evidence, int pitch, double from_s,
                               double to_s);

/// The same for the very moment. It is less sure of a clear attack, but notices fainter ones.
double cp_take_evidence_struck_at(const CpTakeEvidence* evidence, int pitch, double seconds);

/// The share of the time for which it sounded.
double cp_take_evidence_sounding(const CpTakeEvidence* evidence, int pitch, double from_s,
                                 double to_s);

#endif
