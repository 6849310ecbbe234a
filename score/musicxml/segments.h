// Segments: the stretches of a sheet that are always played whole, and the form that links them.
//
// The form has three layers, and each is settled on the page before anything is played:
// - Sections (see CpSection) bound where repeats and jumps may lead.
// - A repeat is a passage with a count of passes. Its endings say which passes play them.
// - A jump is a replay: from a target to an exit, without repeats, and then on from a resumption.
#ifndef COLLAPARTE_SCORE_MUSICXML_SEGMENTS_H
#define COLLAPARTE_SCORE_MUSICXML_SEGMENTS_H

#include "score/musicxml/sheet.h"

enum {
  CP_NO_SEGMENT = -1
};

/// What a D.C. or D.S. plays, as indices of segments.
typedef struct {
  int target;
  int exit;   ///< The last that it plays, or CP_NO_SEGMENT if it runs on past the jump
  int resume; ///< Where the music goes on from there
} CpReplay;

/// A measure, or a piece of one that a repeat sign or a segno divides.
typedef struct {
  int measure;
  int64_t from, length; ///< In the measure
  size_t first_item, end_item;

  // The signs at its start
  CpSection section;
  bool is_forward, is_ending;
  CpPasses passes;      ///< Of its ending
  uint32_t segno, coda; ///< Labels, or 0

  // The signs at its end
  CpBarLine bar_line;
  bool stops_ending;
  const CpSheetItem *backward, *jump, *to_coda, *fine;

  // What cp_link_repeats() finds
  int repeat_start;   ///< Where `backward` leads
  bool closes_ending; ///< The endings, and not its count, decide whether `backward` is taken
  int ending_end;     ///< If it starts an ending, the segment after that; otherwise 0
  int endings_end;    ///< If it starts a row of endings, the segment after them all; otherwise 0
  int n_passes;       ///< Through that row

  // What cp_link_jumps() finds
  CpReplay replay; ///< That of `jump`
  bool is_exit;    ///< Of some replay
  int coda_start;  ///< Where `to_coda` leads if it is no replay's exit
  bool opens_movement;
} CpSegment;

typedef struct {
  CpSegment* items;
  int count;
} CpSegments;

/// Divides an arranged sheet. Free `segments->items` afterwards, also on failure.
CpStatus cp_segments_cut(const CpSheet* sheet, CpSegments* segments, CpError* error);

/// Settles which jumps are meant, where each belongs and what it replays, and so the movements.
CpStatus cp_link_jumps(const CpSheet* sheet, CpSegments* segments, CpError* error);

/// Groups endings and pairs repeat signs, once the jumps are linked.
CpStatus cp_link_repeats(const CpSheet* sheet, CpSegments* segments, CpError* error);

#endif
