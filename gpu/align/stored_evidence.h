// The stored evidence: what the aligner keeps of each hop's attacks and sounding notes.
#ifndef COLLAPARTE_GPU_ALIGN_STORED_EVIDENCE_H
#define COLLAPARTE_GPU_ALIGN_STORED_EVIDENCE_H

#include "gpu/lattice/layout.h"

#include <stddef.h>

enum {
  CP_STORED_AGES = 18,       ///< Hops for which the pitch network remembers an attack
  CP_STORED_ATTACK_UNIT = 5, ///< Steps in a unit of evidence
};

typedef struct {
  int8_t attack[CP_NET_PITCHES]; ///< All that the later hops said of an attack in this one
  uint8_t sounding[CP_NET_PITCHES];
  uint8_t confidence; ///< The follower's, in 255ths
  uint8_t quiet_hops; ///< As in CpBelief, but at most 255
} CpStoredHop;

/// Starts as zeros.
typedef struct {
  CpStoredHop* hops;
  int count;
  size_t room;
  float open[CP_STORED_AGES][CP_NET_PITCHES]; ///< The attacks that are still gathering evidence
} CpStoredEvidence;

/// Returns false if memory runs out.
bool cp_stored_add(CpStoredEvidence* stored, const CpEvidence* evidence, const CpBelief* belief);
/// Settles the last hops' attacks on what has been heard of them.
void cp_stored_close(CpStoredEvidence* stored);

/// The evidence that a pitch was struck in a hop.
static inline float cp_stored_attack(const CpStoredEvidence* stored, int hop, int pitch) {
  return stored->hops[hop].attack[pitch] * (1.F / CP_STORED_ATTACK_UNIT);
}

/// Gives the evidence that an event was struck in each of `count` hops. The notes of a chord need
/// not be together, so this peaks at their median.
void cp_stored_match_attack(const CpStoredEvidence* stored, const CpLatticeEvent* event, int first,
                            int count, float* matches);

/// Gives the evidence that an event sounds from `first` until each of `count` hops.
void cp_stored_match_sound(const CpStoredEvidence* stored, const CpLatticeEvent* event, int first,
                           int count, float* sums);

#endif
