// A sheet, played along its route into a builder.
#ifndef COLLAPARTE_SCORE_MUSICXML_UNROLL_H
#define COLLAPARTE_SCORE_MUSICXML_UNROLL_H

#include "score/builder.h"
#include "score/musicxml/playing_order.h"

/// A sheet's part as the builder has it: the index for its pitched notes and that for its drums.
typedef struct {
  int parts[2]; ///< -1 if it has no such notes
} CpRole;

/// Adds the parts that have notes, each on a channel that suits it, and fills a role for each.
CpStatus cp_cast_parts(const CpSheet* sheet, CpRole* roles, CpScoreBuilder* builder,
                       CpError* error);

/// Adds a bar for each step, and the tempos and rehearsal marks.
CpStatus cp_perform_timeline(const CpSheet* sheet, const CpRoute* route, CpScoreBuilder* builder,
                             CpError* error);

/// Adds the parts, their notes and their messages.
CpStatus cp_perform_parts(const CpSheet* sheet, const CpRoute* route, CpScoreBuilder* builder,
                          CpError* error);

/// When an item is reached on a step.
static inline int64_t cp_step_time(const CpStep* step, const CpItem* item) {
  return step->start + item->at - step->span->from;
}

#endif
