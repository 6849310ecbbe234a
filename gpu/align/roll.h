// What the aligner keeps of each hop: a piano roll of attacks and sounding notes, in 178 bytes.
#ifndef COLLAPARTE_GPU_ALIGN_ROLL_H
#define COLLAPARTE_GPU_ALIGN_ROLL_H

#include "gpu/lattice/layout.h"

#include <stddef.h>

enum {
  CP_ROLL_AGES = 18,       ///< Hops for which the ear remembers an attack
  CP_ROLL_ATTACK_UNIT = 5, ///< Steps in a unit of evidence
};

typedef struct {
  int8_t attack[CP_EAR_PITCHES]; ///< All that the later hops said of an attack in this one
  uint8_t sounding[CP_EAR_PITCHES];
  uint8_t confidence; ///< The follower's, in 255ths
  uint8_t quiet_hops; ///< As in CpBelief, but at most 255
} CpRollHop;

/// Starts as zeros.
typedef struct {
  CpRollHop* hops;
  int count;
  size_t room;
  float open[CP_ROLL_AGES][CP_EAR_PITCHES]; ///< The attacks that are still gathering evidence
} CpRoll;

/// Returns false if memory runs out.
bool cp_roll_add(CpRoll* roll, const CpEvidence* evidence, const CpBelief* belief);
/// Settles the last hops' attacks on what has been heard of them.
void cp_roll_close(CpRoll* roll);

/// The evidence that a pitch was struck in a hop.
static inline float cp_roll_attack(const CpRoll* roll, int hop, int pitch) {
  return roll->hops[hop].attack[pitch] * (1.F / CP_ROLL_ATTACK_UNIT);
}

/// Gives the evidence that an event was struck in each of `count` hops. The notes of a chord need
/// not be together, so this peaks at their median.
void cp_roll_match_attack(const CpRoll* roll, const CpEvent* event, int first, int count,
                          float* matches);

/// Gives the evidence that an event sounds from `first` until each of `count` hops.
void cp_roll_match_sound(const CpRoll* roll, const CpEvent* event, int first, int count,
                         float* sums);

#endif
