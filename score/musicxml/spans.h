// A sheet as stretches that are always played whole, and how its road signs link them.
#ifndef COLLAPARTE_SCORE_MUSICXML_SPANS_H
#define COLLAPARTE_SCORE_MUSICXML_SPANS_H

#include "score/musicxml/sheet.h"

enum {
  CP_NO_SPAN = -1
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
  const CpItem *backward, *jump, *to_coda, *fine;

  // What cp_spans_link() finds
  int repeat_start;   ///< Where `backward` leads
  bool closes_ending; ///< The endings, and not its count, decide whether `backward` is taken
  int jump_target;    ///< Where `jump` leads, or CP_NO_SPAN
  int ending_end;     ///< If it starts an ending, the span after that; otherwise 0
  int endings_end;    ///< If it starts a row of endings, the span after them all; otherwise 0
} CpSpan;

typedef struct {
  CpSpan* items;
  int count;
} CpSpans;

/// Divides an arranged sheet. Free `spans->items` afterwards, also on failure.
CpStatus cp_spans_cut(const CpSheet* sheet, CpSpans* spans, CpError* error);

/// Pairs repeat signs, groups endings, and finds where each D.C. and D.S. leads.
CpStatus cp_spans_link(const CpSheet* sheet, CpSpans* spans, CpError* error);

#endif
