// A time_map as text. A failed write shows in ferror().
#ifndef COLLAPARTE_OFFLINE_EXPORTS_TEXT_H
#define COLLAPARTE_OFFLINE_EXPORTS_TEXT_H

#include "collaparte/aligner.h"
#include "offline/exports/time_map.h"

#include <stdio.h>

/// CSV, with a row each time that a note is played. With an aligner, notes get their own attacks.
void cp_export_onsets(FILE* csv, const CpTimeMap* time_map, CpFollower* follower,
                      const CpAligner* aligner);

/// Point labels, as Audacity and Sonic Visualiser import them.
void cp_export_bars(FILE* stream, const CpTimeMap* time_map);
void cp_export_beats(FILE* stream, const CpTimeMap* time_map);

#endif
