// A timeline as text. A failed write shows in ferror().
#ifndef COLLAPARTE_OFFLINE_EXPORT_TEXT_H
#define COLLAPARTE_OFFLINE_EXPORT_TEXT_H

#include "collaparte/aligner.h"
#include "offline/timeline.h"

#include <stdio.h>

/// CSV, with a row each time that a note is played. With an aligner, notes get their own attacks.
void cp_export_onsets(FILE* csv, const CpTimeline* timeline, CpFollower* follower,
                      const CpAligner* aligner);

/// Point labels, as Audacity and Sonic Visualiser import them.
void cp_export_bars(FILE* stream, const CpTimeline* timeline);
void cp_export_beats(FILE* stream, const CpTimeline* timeline);

#endif
