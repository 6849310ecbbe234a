// Segments: the stretches of a sheet that are always played whole, and the marks that link them.
#ifndef COLLAPARTE_SCORE_MUSICXML_SEGMENTS_H
#define COLLAPARTE_SCORE_MUSICXML_SEGMENTS_H

#include "score/musicxml/sheet.h"

enum {
  CP_NO_SEGMENT = -1
};

/// A measure, or a piece of one that a repeat sign or a segno divides.
typedef struct {
  int measure;
  int64_t from, length; ///< In the measure
  size_t first_item, end_item;

  // The signs at its start
  bool is_forward, is_ending;
  CpPasses passes;      ///< Of its ending
  uint32_t segno, coda; ///< Labels, or 0

  // The signs at its end
  bool stops_ending;
  const CpSheetItem *backward, *jump, *to_coda, *fine;

  // What cp_segments_link() finds
  int repeat_start;   ///< Where `backward` leads
  bool closes_ending; ///< The endings, and not its count, decide whether `backward` is taken
  int jump_target;    ///< Where `jump` leads, or CP_NO_SEGMENT
  int ending_end;     ///< If it starts an ending, the segment after that; otherwise 0
  int endings_end;    ///< If it starts a row of endings, the segment after them all; otherwise 0
} CpSegment;

typedef struct {
  CpSegment* items;
  int count;
} CpSegments;

/// Divides an arranged sheet. Free `segments->items` afterwards, also on failure.
CpStatus cp_segments_cut(const CpSheet* sheet, CpSegments* segments, CpError* error);

/// Pairs repeat signs, groups endings, and finds where each D.C. and D.S. leads.
CpStatus cp_segments_link(const CpSheet* sheet, CpSegments* segments, CpError* error);

#endif
