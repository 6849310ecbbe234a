// A sheet, played along its route into a draft.
#ifndef COLLAPARTE_SCORE_MUSICXML_PERFORM_H
#define COLLAPARTE_SCORE_MUSICXML_PERFORM_H

#include "score/draft.h"
#include "score/musicxml/route.h"

/// A sheet's part as the draft has it: the index for its pitched notes and that for its drums.
typedef struct {
  int parts[2]; ///< -1 if it has no such notes
} CpRole;

/// Adds the parts that have notes, each on a channel that suits it, and fills a role for each.
CpStatus cp_cast_parts(const CpSheet* sheet, CpRole* roles, CpDraft* draft, CpError* error);

/// Adds a bar for each step, and the tempos and rehearsal marks.
CpStatus cp_perform_timeline(const CpSheet* sheet, const CpRoute* route, CpDraft* draft,
                             CpError* error);

/// Adds the parts, their notes and their messages.
CpStatus cp_perform_parts(const CpSheet* sheet, const CpRoute* route, CpDraft* draft,
                          CpError* error);

/// When an item is reached on a step.
static inline int64_t cp_step_time(const CpStep* step, const CpItem* item) {
  return step->start + item->at - step->span->from;
}

#endif
