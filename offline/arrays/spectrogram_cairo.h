// A grid of values drawn in colour, with axes and a colour bar, by the cairo plugin.
#ifndef COLLAPARTE_OFFLINE_ARRAYS_SPECTROGRAM_CAIRO_H
#define COLLAPARTE_OFFLINE_ARRAYS_SPECTROGRAM_CAIRO_H

#include "collaparte/status.h"
#include "offline/pictures/axis.h"

#include <stdio.h>

typedef struct {
  const char *title, *caption; ///< UTF-8
  CpAxis x, y, colour;
  size_t n_columns;   ///< Stretched to CP_PLOT_WIDTH
  const float* cells; ///< CP_PLOT_HEIGHT rows, from the top. NaN is drawn grey
} CpPlot;

/// The plugin exports one of these, as `cp_cairo_plotter`.
typedef struct {
  /// Writes a PNG file to `stream`. `path` is for messages.
  CpStatus (*draw)(const CpPlot* plot, FILE* stream, const char* path, CpError* error);
} CpPlotter;

#endif
