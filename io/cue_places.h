// Where in a score a line of a cue file applies: once for each time that its bar or mark comes.
#ifndef COLLAPARTE_IO_CUE_PLACES_H
#define COLLAPARTE_IO_CUE_PLACES_H

#include "io/cue_line.h"

typedef CpStatus CpOnPlace(void* context, double quarter, CpError* error);

/// Calls `on_place` for the line's pass, or for each in order. A bar, beat, mark or pass that the
/// score lacks is an error that says which it has.
CpStatus cp_cue_places_find(const CpScore* score, const CpCueLine* line, CpOnPlace* on_place,
                            void* context, CpError* error);

#endif
