// The unrolling of a sheet: its items, in the order of playing, added to a builder.
#ifndef COLLAPARTE_SCORE_MUSICXML_UNROLL_H
#define COLLAPARTE_SCORE_MUSICXML_UNROLL_H

#include "score/builder.h"
#include "score/musicxml/playing_order.h"

/// A sheet's part as the builder has it: the index for its pitched notes and that for its drums.
typedef struct {
  int parts[2]; ///< -1 if it has no such notes
} CpPartIndices;

/// Adds the parts that have notes, each on a channel that suits it, and says where each went.
CpStatus cp_add_parts(const CpSheet* sheet, CpPartIndices* indices, CpScoreBuilder* builder,
                      CpError* error);

/// Adds a bar for each visit, and the movements, tempos, directions and rehearsal marks.
CpStatus cp_unroll_timeline(const CpSheet* sheet, const CpPlayingOrder* order,
                            CpScoreBuilder* builder, CpError* error);

/// Adds the parts, their notes and their messages.
CpStatus cp_unroll_parts(const CpSheet* sheet, const CpPlayingOrder* order, CpScoreBuilder* builder,
                         CpError* error);

/// Moves the notes that have been added to where they are swung.
CpStatus cp_unroll_swing(const CpSheet* sheet, const CpPlayingOrder* order, CpScoreBuilder* builder,
                         CpError* error);

/// When an item is reached on a visit.
static inline int64_t cp_visit_time(const CpVisit* visit, const CpSheetItem* item) {
  return visit->start + item->at - visit->segment->from;
}

#endif
