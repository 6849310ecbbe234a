// Where in a score a line of a cue file applies: once for each time that its bar or mark comes.
#ifndef COLLAPARTE_IO_CUES_PLACES_H
#define COLLAPARTE_IO_CUES_PLACES_H

#include "io/cues/line.h"

/// A score's bars by number and its marks by text, so that no line has to search all of them.
/// Starts as zeros, but for the score.
typedef struct {
  const CpScore* score;
  void *numbers, *texts, *names; ///< Trees for tsearch() of the first bar or mark with each
  const void** later;            ///< For each bar and then each mark, the next such, or NULL
} CpCuePlaces;

void cp_cue_places_clear(CpCuePlaces* places);

typedef CpStatus CpOnPlace(void* context, double quarter, CpError* error);

/// Calls `on_place` for the line's pass, or for each in order. A bar, beat, mark or pass that the
/// score lacks is an error that says which it has.
CpStatus cp_cue_places_find(CpCuePlaces* places, const CpCueLine* line, CpOnPlace* on_place,
                            void* context, CpError* error);

#endif
