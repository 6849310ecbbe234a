// The way through a score with every repeat and jump taken.
#ifndef COLLAPARTE_SCORE_MUSICXML_PLAYING_ORDER_H
#define COLLAPARTE_SCORE_MUSICXML_PLAYING_ORDER_H

#include "score/musicxml/spans.h"

typedef struct {
  const CpSpan* span;
  int64_t start; ///< Along the route
  int pass;      ///< How often the span has been played, this time included
} CpStep;

typedef struct {
  CpStep* steps;
  size_t n_steps;
  CpShortcut* shortcuts; ///< In order of time
  size_t n_shortcuts;
} CpRoute;

/// Unrolls linked spans, or refuses if the route is past a limit. Free both lists even then.
CpStatus cp_route_find(const CpSpans* spans, CpRoute* route, CpError* error);

#endif
