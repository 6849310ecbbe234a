// The player's speed, as the Theil-Sen slope through the latest anchors.
#ifndef COLLAPARTE_FOLLOW_REMAS_TEMPO_H
#define COLLAPARTE_FOLLOW_REMAS_TEMPO_H

#include <stdint.h>

enum {
  CP_REMAS_ANCHORS = 12
};

typedef struct {
  int64_t hop;
  int frame;
} CpRemasAnchor;

/// Set the speed, and leave the rest zero.
typedef struct {
  double speed;                            ///< Score frames a hop; 1 is the written tempo
  CpRemasAnchor anchors[CP_REMAS_ANCHORS]; ///< Oldest first
  int n_anchors;
} CpRemasTempo;

/// Takes the moment at which the path entered an anchor state. Anchors at or past its frame were
/// false, and are forgotten.
void cp_remas_tempo_add(CpRemasTempo* tempo, CpRemasAnchor anchor);

#endif
