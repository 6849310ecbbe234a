// Twins: passages of the score that are the same but for a few notes, in any key.
#ifndef COLLAPARTE_GPU_ALIGN_TWINS_H
#define COLLAPARTE_GPU_ALIGN_TWINS_H

#include "gpu/align/path.h"

/// Some marks of one passage, and where they would lie in another.
typedef struct {
  CpMark* marks;
  int count;
  int way;       ///< 1 if `event` is for the first mark, and -1 if for the last
  int event;     ///< In the other passage
  int semitones; ///< By which the player is further above that one
} CpTwin;

/// Counts from the mark that `event` is for.
static inline CpMark* cp_twin_mark(CpTwin twin, int n) {
  return &twin.marks[twin.way > 0 ? n : twin.count - 1 - n];
}

/// Whether the two passages agree all along.
bool cp_twin_fits(const CpPath* path, CpTwin twin);

/// Moves the marks to the other passage. Neighbours may come to share an event.
void cp_twin_move(const CpPath* path, CpTwin twin);

#endif
