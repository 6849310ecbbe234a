// Mixes an engine's sound with its input, as the player heard the two together.
#ifndef COLLAPARTE_IO_TAKES_DUET_H
#define COLLAPARTE_IO_TAKES_DUET_H

#include "collaparte/engine.h"

/// Set the first field.
typedef struct {
  CpSubscription* sound; ///< To CP_EVENT_SOUND, with samples
  const CpEvent* event;  ///< The one that is partly used, or NULL
  uint64_t frame;        ///< Of the next input
} CpDuet;

/// Makes frames of left and right from the next input. Sound that was lost is left out.
void cp_duet_mix(CpDuet* duet, const float* input, size_t n_frames, float* output);

#endif
