// A grid of values drawn in colour, with axes and a colour bar, by the cairo plugin.
#ifndef COLLAPARTE_OFFLINE_SPECTROGRAM_CAIRO_H
#define COLLAPARTE_OFFLINE_SPECTROGRAM_CAIRO_H

#include "collaparte/status.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/// In pixels: the picture, and the part of it that the grid fills.
enum {
  CP_PICTURE_WIDTH = 1600,
  CP_PICTURE_HEIGHT = 900,
  CP_PLOT_LEFT = 110,
  CP_PLOT_TOP = 60,
  CP_PLOT_WIDTH = 1340,
  CP_PLOT_HEIGHT = 760,
};

typedef struct {
  const char* label;
  double low, high;
  bool is_logarithmic;
} CpAxis;

/// The value at a share of an axis's length.
static inline double cp_axis_value(const CpAxis* axis, double share) {
  return axis->is_logarithmic ? axis->low * pow(axis->high / axis->low, share)
                              : axis->low + (axis->high - axis->low) * share;
}

static inline double cp_axis_share(const CpAxis* axis, double value) {
  return axis->is_logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                              : (value - axis->low) / (axis->high - axis->low);
}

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
