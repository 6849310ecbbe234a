// A performance drawn by the cairo plugin: position, tempo and confidence against time.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_CHART_CAIRO_H
#define COLLAPARTE_OFFLINE_EXPORTS_CHART_CAIRO_H

#include "collaparte/follower.h"
#include "offline/pictures/axis.h"

#include <stdio.h>

typedef enum {
  CP_CURVE_BAR,
  CP_CURVE_BPM,
  CP_CURVE_CONFIDENCE,
  CP_CURVES,
} CpCurve;

typedef struct {
  float values[CP_CURVES]; ///< NAN leaves a gap
  CpState state;
  bool is_leap;             ///< From the point before
  const char *piece, *mark; ///< UTF-8 names of those that begin here, or NULL
} CpChartPoint;

typedef struct {
  const char *title, *caption; ///< UTF-8
  CpAxis time, axes[CP_CURVES];
  const CpChartPoint* points; ///< Evenly spread over the time
  size_t count;
} CpChart;

/// The plugin exports one of these, as `cp_cairo_charter`.
typedef struct {
  /// Writes a PNG file to `stream`. `path` is for messages.
  CpStatus (*draw)(const CpChart* chart, FILE* stream, const char* path, CpError* error);
} CpCharter;

#endif
