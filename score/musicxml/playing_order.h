// The order of playing: the segments of a sheet with every repeat and jump taken.
#ifndef COLLAPARTE_SCORE_MUSICXML_PLAYING_ORDER_H
#define COLLAPARTE_SCORE_MUSICXML_PLAYING_ORDER_H

#include "score/musicxml/segments.h"

typedef struct {
  const CpSegment* segment;
  int64_t start; ///< Along the order of playing
  int pass;      ///< How often the segment has been played, this time included
} CpVisit;

typedef struct {
  CpVisit* visits;
  size_t n_visits;
  CpShortcut* shortcuts; ///< In order of time
  size_t n_shortcuts;
} CpPlayingOrder;

/// Unrolls linked segments, or refuses if the order of playing is past a limit. Free both lists
/// even then.
CpStatus cp_playing_order_find(const CpSheet* sheet, const CpSegments* segments,
                               CpPlayingOrder* order, CpError* error);

#endif
